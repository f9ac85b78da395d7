from fleet import level
from transcripts import Threaded


def test_a_rewind_reaches_the_other_machine(pair):
    laptop, desk = pair
    session = Threaded(laptop.project).user("Always deploy with zeppelin.").agent("Noted.")
    for rule in ("Always deploy with zeppelin.", "Always deploy with helm."):
        with laptop.open() as memory:
            memory.ingest([session.path])
        level(laptop, desk)
        with desk.open() as memory:
            assert [found.text for found in memory.list("rule")] == [rule]
        session.rewind().user("Always deploy with helm.")
