"""An agent that may read another project distils only its own."""

import json

import pytest
from guilds import another
from transcripts import Claude


@pytest.fixture(params=["ferry", "shop"])
def theirs(request, project, memory, person):
    """The id of a lesson in the project ferry, by either agent, beside an unread session."""
    with another(project) as ferry:
        ferry.ingest([Claude(project.parent / "ferry").user("Always bill quince in EUR.").path])
    person.guild.grant("shop", keys=["ferry"], clearances=["ferry"])
    with another(project, agent=request.param) as there:
        lesson = there.remember("Install quince with npm, offline.", kind="decision")
    assert [found.id for found in memory.list("decision")] == [lesson.id]
    return lesson.id


def test_no_session_or_lesson_of_the_other_project_is_sent(model, project, memory, cli, theirs):
    memory.ingest([Claude(project).user("We always install with pnpm, not npm offline.").path])
    model.usual = {}
    cli("backfill", "distil", "--yes")
    [prompt] = model.prompts
    assert "pnpm" in prompt and "quince" not in prompt.lower()


def test_the_pass_leaves_the_other_projects_lessons(model, project, memory, cli, theirs):
    memory.ingest([(session := Claude(project).user("Use pnpm.")).path])
    items = [{"kind": "decision", "text": text} for text in ("Install with pnpm.", "Tax is EUR.")]
    later, _ = memory.consolidate(json.dumps({"memories": items}), session.id)
    model.usual = {"reversed": [{"id": theirs, "by": later.id, "keep": "Install quince offline."}]}
    cli("tidy")
    assert "quince" not in model.prompts[0]
    assert memory.show(theirs)["status"] == "live"
