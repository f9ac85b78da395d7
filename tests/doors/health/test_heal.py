"""`heal` counts as mended only what it has read."""

import pytest
from transcripts import Claude


@pytest.fixture
def lost(project, cli):
    """A transcript that could not be read, and is now missing. Calling this puts it back."""
    path = Claude(project).user("Rework the quince refunds").agent("They are done.").path
    whole = path.read_bytes()
    path.write_bytes(b'{"neither": "a transcript"}\n' * 50)
    cli.fails("ingest", path)
    path.unlink()
    return lambda: path.write_bytes(whole)


def test_a_missing_transcript_still_fails_and_is_read_when_it_turns_up(cli, memory, lost):
    for _ in range(2):
        done = cli.run("heal")
        assert (done.returncode, "is missing" in done.stdout) == (1, True)
        assert "Mended" not in done.stdout
    lost()
    assert cli("heal").strip() == "Mended: 1."
    assert memory.search("quince", deep=True, kinds="user")


def test_force_lets_it_go(cli, lost):
    assert cli.json("heal", "--force") == {"mended": 0, "cleared": 0, "failures": []}
