"""Which sentences count as copies of a paste, as a session grows and has words forgotten."""

from quoth.ledger.exchanges import exchanges
from quoth.ledger.records import Turn
from quoth.recall.hints.pastes import Pastes

LOG = "the nightly export stopped because the disk of the second replica was full"
MENDED = f"I saw that {LOG}, so I moved the old archives away"


def session(*prompts):
    envelope = {"kind": "user", "time": 0, "author": "", "audience": []}
    return exchanges(Turn(id=str(n), text=text, **envelope) for n, text in enumerate(prompts))


def test_a_copy_counts_from_its_paste_on():
    cut = session("Start here", f"Look:\n```\n{LOG}\n```", "Go on")
    for pastes in (Pastes(cut), Pastes(cut, Pastes(cut[:2])), Pastes(cut, Pastes(cut[:1]))):
        for text in (LOG, "second replica"):
            assert [pastes.are_copied(text, one) for one in cut] == [False, True, True]
        assert [pastes.are_copied(MENDED, one) for one in cut] == [False, True, False]
        assert not pastes.are_copied("Start here", cut[2])


def test_what_was_worked_out_is_not_kept_for_a_prompt_that_changed():
    earlier, cut = Pastes(session(f"Look:\n```\n{LOG}\n```")), session("Look:\n```\n███\n```")
    assert not Pastes(cut, earlier).are_copied(LOG, cut[0])
