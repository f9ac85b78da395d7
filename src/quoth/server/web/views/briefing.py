"""What a project's next session will be told."""

import re
from typing import Any

from fastapi import Response

from quoth.delivery.briefing.brief import brief
from quoth.memories.browsing import get_memories
from quoth.server.web.guard import Visit, new_router

router = new_router()

# A line as `delivery.briefing.lines.marked` writes it. Remembered text cannot hold such a mark.
_LINE = re.compile(r"( *)- \[([^\];]*), ([^,\];]+), ([0-9a-f]{8})(?:; ([^\]]*))?\] (.*)")
_LEAD = re.compile(r"([A-Z][a-z]+(?: [a-z]+)?): (.*)")  # "Began with: ", before a quoted turn
_LEFT_OUT_SHOWN = 12


@router.get("/briefing")
def briefing(page: Visit, project: str = "") -> Response:
    ctx, chosen = page.in_project(project)
    if not ctx:
        return page.show("briefing", briefing=None, **chosen)
    told = brief(ctx)
    left_out = get_memories(ctx, list(told.left_out)[:_LEFT_OUT_SHOWN])
    return page.show(
        "briefing",
        briefing=told,
        remembering=ctx.remembering,
        sections=[section | {"lines": _lines(section["items"])} for section in told.sections],
        left_out=[memory for memory in left_out if memory.id not in told.ids],
        **chosen,
    )


def _lines(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The briefing's own lines, taken apart so that each part can be set in its own type."""
    lines: list[dict[str, Any]] = []
    for item in items:
        for line in item["text"].split("\n"):
            if found := _LINE.fullmatch(line):
                lines.append(_marked(*found.groups("")))
            elif lines and line.startswith("  |"):  # a block's text, under its label
                block = lines[-1]
                if not block.get("lead"):
                    block["lead"], block["text"] = block["text"].rstrip(":"), ""
                block["text"] = f"{block['text']}\n{line[4:]}".lstrip()
            else:
                lines.append({"text": line.removeprefix("- ")})
    return lines


def _marked(indent: str, mark: str, age: str, id: str, labels: str, text: str) -> dict[str, Any]:
    *words, last = mark.split(", ")
    trust, _, speaker = last.partition(" ")
    led = None if words or not speaker else _LEAD.fullmatch(text)
    return {
        "id": id,
        "nested": bool(indent),
        "lead": led[1] if led else "",
        "text": led[2] if led else text,
        "words": words,
        "trust": trust,
        "speaker": speaker,
        "age": age,
        "labels": labels.split("; ") if labels else [],
    }
