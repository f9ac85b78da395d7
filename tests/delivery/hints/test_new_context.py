"""What a context holds already, and what a command shows it."""

from basics import git
from hooks import context, hook
from transcripts import Claude

ASKED = "Why do the invoice totals drift by a cent when the VAT is rounded?"
CAUSE = "The root cause is that `round_vat` rounded each invoice line, not the totals."


def test_a_session_gets_its_own_words_only_after_a_compaction(project, learn):
    own = Claude(project, 1)  # by its host's clock, all of it came before the start
    hook("SessionStart", source="startup", session_id=own.id)
    learn(own.user(ASKED).agent(CAUSE).user("Tidy the imports").agent("Tidied."))

    def prompt():
        return context(hook("UserPromptSubmit", prompt=ASKED, session_id=own.id))

    assert CAUSE not in prompt()
    briefing = context(hook("SessionStart", source="compact", session_id=own.id))
    assert CAUSE in briefing + prompt()


def test_a_file_that_a_command_prints_brings_its_anchored_memories(project, person):
    (project / "lib").mkdir()
    (project / "lib/tax.py").write_text("RATE = 19\n", encoding="utf-8")
    git(project, "add", ".")
    note = person.remember("The rate is in whole percent", "gotcha", files=["lib/tax.py"]).text

    def after(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": "19"}
        return context(hook("PostToolUse", "codex", **call))

    assert after("ls lib/tax.py") == after("cat tax.py") == ""
    assert note in after("cd lib && nl -ba tax.py | sed -n '1,40p'")
    assert after("cat lib/tax.py") == ""
