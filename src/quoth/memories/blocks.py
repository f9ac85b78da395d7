"""Core blocks: short texts that every briefing loads. Each edit is a memory of kind `block`."""

from __future__ import annotations

from quoth.access.scopes import scope_pair
from quoth.errors import Invalid, NotFound
from quoth.ledger.records import unpair
from quoth.ledger.redaction import redact
from quoth.ledger.store import memories, reads, roster
from quoth.memories.write import draft, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.records import Memory

CONTEXT = "context"  # the one block that belongs to the project
# label: most characters
LIMITS = {"user": 5000, "projects": 10_000, "patterns": 10_000, "learnings": 10_000, CONTEXT: 5000}
CUSTOM_LIMIT = 5000
_MAX_LABEL = 40


class Block:
    """A block as it stands. `versions` has several memories after concurrent edits."""

    def __init__(self, label: str, text: str, versions: Sequence[Memory]) -> None:
        self.label = label
        self.text = text
        self.versions = list(versions)
        self.limit = LIMITS.get(label, CUSTOM_LIMIT)
        self.id = versions[-1].id if versions else None
        trusts = {version.stored_trust for version in versions}
        self.trust = "approved" if trusts == {"approved"} else "inferred"

    def to_json(self) -> dict[str, object]:
        latest = self.versions[-1].to_json() if self.versions else {"id": None, "time": None}
        return latest | {name: vars(self)[name] for name in ("label", "text", "limit", "trust")}


def list_blocks(ctx: Context, view: list[int] | None = None) -> list[Block]:
    """The five usual blocks, empty or not, and then the custom ones."""
    view = ctx.searchable if view is None else view
    found: dict[str, list[Memory]] = {label: [] for label in LIMITS}
    for version in reversed(_versions(ctx, view, "live")):
        found.setdefault(version.data["label"], []).append(version)
    return [Block(label, _joined(ctx, view, heads), heads) for label, heads in found.items()]


def get_block(ctx: Context, label: str) -> Block:
    block = _block(ctx, label)
    if not block.versions and block.label not in LIMITS:
        raise NotFound(f"There is no block {block.label!r}. `quoth block list` names them.")
    return block


def block_history(ctx: Context, label: str) -> list[Memory]:
    """Every version, newest first."""
    label, view = normal_label(label), ctx.searchable
    found = [m for status in ("live", "superseded", "closed") for m in _versions(ctx, view, status)]
    versions = [version for version in found if version.data["label"] == label]
    return sorted(versions, key=lambda version: (version.time, version.seq), reverse=True)


def set_block(
    ctx: Context, label: str, text: str, *, base: str | None = None, **fields: Any
) -> Memory:
    """Replace a block's text. Returns the new version, which is pending if it is a proposal.

    `base` is the id of the version that the editor read: edits made since are then kept too.
    `fields` are any of a record's.
    """
    with ctx.db:
        block = _block(ctx, label)
        check_size(block.label, text)
        if block.versions and redact(text).strip() == block.text:
            return block.versions[-1]
        replaced = [version.id for version in block.versions]
        if base and not (block.id or "").startswith(base):
            history = block_history(ctx, label)
            if not (replaced := [old.id for old in history if old.id.startswith(base)][:1]):
                raise NotFound(f"{base!r} is no version of this block. See `quoth block history`.")
        owner = ctx.private if block.label == CONTEXT else scope_pair(ctx, "person")
        others = {"also_replaces": replaced[:-1]} if replaced[1:] else {}
        fields["meta"] = fields.get("meta", {}) | others
        fields["data"] = fields.get("data", {}) | {"label": block.label}
        subject = replaced[-1] if replaced else None
        version = draft(ctx, text, "block", audience=[owner], subject=subject, **fields)
        return store_memories(ctx, [version])[0]


def append_block(ctx: Context, label: str, text: str) -> Memory:
    """Add lines to the end of a block."""
    if not text.strip():
        raise Invalid("There is nothing to append: give some text.")
    with ctx.db:
        return set_block(ctx, label, f"{_block(ctx, label).text}\n{text.strip()}")


def clear_block(ctx: Context, label: str) -> list[Memory]:
    """Empty a block. Its history stays."""
    with ctx.db:
        from quoth.memories.lifecycle import close  # the briefing does without its imports

        return [close(ctx, version.id) for version in get_block(ctx, label).versions]


def check_size(label: str, text: str) -> None:
    limit, size = LIMITS.get(label, CUSTOM_LIMIT), len(text.strip())
    if size > limit:
        raise Invalid(
            f"The block {label!r} holds up to {limit:,} characters, and this makes {size:,}. "
            "Shorten it, or keep the details with `quoth remember`."
        )


def normal_label(label: str) -> str:
    label = label.strip().lower()
    if len(label) > _MAX_LABEL or not label.replace("-", "").replace("_", "").isalnum():
        raise Invalid(f"A block's label is up to {_MAX_LABEL} letters, digits, - and _.")
    return label


def _block(ctx: Context, label: str) -> Block:
    label = normal_label(label)
    if label == CONTEXT and not ctx.agent:
        raise Invalid("The context block belongs to a project. Name one, or its agent.")
    return next((b for b in list_blocks(ctx) if b.label == label), Block(label, "", []))


def _versions(ctx: Context, view: list[int], status: str) -> list[Memory]:
    """This project's and this person's: a key may also open those of others."""
    found = memories.listed(ctx.db, view, kinds=["block"], status=status)
    if not found:
        return []
    person = roster.aliases(ctx.db, [ctx.person or ""])
    project = roster.aliases(ctx.db, [ctx.project]) if ctx.project else {None}

    def belongs(version: Memory) -> bool:
        if version.data["label"] == CONTEXT:
            return version.project in project and ctx.owns(version.readers)
        return any(unpair(pair)[0] in person for pair in version.readers)

    return [version for version in found if "label" in version.data and belongs(version)]


def _joined(ctx: Context, view: list[int], heads: Sequence[Memory]) -> str:
    """Concurrent versions as one text: every line of each, but for those that one took out."""
    if len(heads) < 2:
        return heads[0].text if heads else ""
    parents = reads.by_ids(ctx.db, view, [head.subject for head in heads if head.subject])
    before = {parent.id: set(parent.text.splitlines()) for parent in parents}
    lines: list[str] = []
    removed: set[str] = set()
    for head in heads:
        own, present = head.text.splitlines(), set(lines)
        lines += [line for line in own if line not in present]
        removed |= before.get(head.subject or "", set()) - set(own)
    return "\n".join(line for line in lines if line not in removed)
