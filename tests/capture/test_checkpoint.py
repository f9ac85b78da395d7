from transcripts import Claude


def test_a_two_message_session_is_in_the_next_briefing(memory, project):
    session = Claude(project).user("Fix the login page. Never edit the generated client.")
    memory.ingest([session.agent("The login page is fixed.").path])
    [rule] = memory.list("rule")
    assert (rule.text, rule.trust) == ("Never edit the generated client.", "verbatim")
    briefing = memory.brief()
    assert f"{rule.id[:8]}] Never edit the generated client." in briefing
    assert "Closed with: The login page is fixed." in briefing
