"""The board folder: a file dropped there becomes a post, and a post appears as a file.

A file's name tells what it says, so files are known by inode, size and time, never by name.
"""

from __future__ import annotations

import os

from quoth.access.gate import PERSON, Caller, readable_circles
from quoth.errors import Invalid
from quoth.ledger.store import letters, local, memories, reads, roster
from quoth.memories.letters.mail import (
    ARCHIVE,
    Note,
    draft_post,
    format_note,
    is_post,
    note_stem,
    read_note,
    sender_of,
)
from quoth.memories.write import store_memories
from quoth.system.home import write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.records import Memory

_FILES = "board:files"  # a file's identity: its post
_WRITTEN = "board:written"  # the seq of the last post that has had a file


def exchange(ctx: Context) -> list[str]:
    """Bring the folder and the board into step. Returns a warning for each file left out."""
    if not (folder := _folder(ctx)):
        return []
    keeper = _keeper(ctx)
    try:
        os.makedirs(folder, exist_ok=True)
        warnings, notes = _new_notes(keeper, folder)
        if notes or _unwritten(keeper):
            with ctx.db:  # one process at a time, or each would post the other's file
                _step(keeper, folder)
    except OSError as error:
        return [f"The board folder {folder} failed: {error.strerror}. Check `board.folder`."]
    return warnings


def remove_forgotten(ctx: Context) -> None:
    """Delete the files, archived ones included, of posts that have been forgotten."""
    if not (folder := _folder(ctx)):
        return
    known, readable = local.get(ctx.db, _FILES, {}), _keeper(ctx).readable
    for place in filter(os.path.isdir, (folder, os.path.join(folder, ARCHIVE))):
        for identity, entry in _files(place).items():
            post = reads.by_ids(ctx.db, readable, [known.get(identity, "")])
            if post and post[0].forgotten:
                os.remove(entry.path)


def _folder(ctx: Context) -> str | None:
    """The folder belongs to the store's own guild, whoever else a server holds."""
    setting = ctx.config["board.folder"]
    if not setting or local.get(ctx.db, local.GUILD)["id"] != ctx.guild.id:
        return None
    return os.path.join(ctx.home, os.path.expanduser(str(setting)))


def _keeper(ctx: Context) -> Context:
    person = ctx.guild.person
    return ctx.replace(
        role=PERSON, person=person, agent=None, project=None, chat=None, session=None
    )


def _step(ctx: Context, folder: str) -> None:
    known = local.get(ctx.db, _FILES, {})
    for identity, (name, note) in _new_notes(ctx, folder)[1].items():
        known[identity] = _take_in(ctx, name, note).id
    filed = set(known.values())
    for post in _unwritten(ctx):
        if is_post(post) and "file" not in post.data and post.id not in filed:
            known[_write(ctx, folder, post)] = post.id
    local.put(ctx.db, _FILES, known)
    local.put(ctx.db, _WRITTEN, reads.last_seq(ctx.db))


def _new_notes(ctx: Context, folder: str) -> tuple[list[str], dict[str, tuple[str, Note]]]:
    known = local.get(ctx.db, _FILES, {})
    warnings, notes = [], {}
    for identity, entry in _files(folder).items():
        if identity not in known:
            try:
                note = read_note(entry.path)
            except Invalid as error:
                warnings.append(f"On the board, {error}")
                continue
            note.time = note.time or entry.stat().st_mtime
            notes[identity] = (os.fsencode(entry.name).decode("utf-8", "replace"), note)
    return warnings, notes


def _take_in(ctx: Context, name: str, note: Note) -> Memory:
    """A file that was only touched or copied is the post it was; an edited one replaces it."""
    new = draft_post(ctx, note, trust="inferred", author=ctx.guild.id, data={"file": name})
    readable = ctx.readable
    for other in memories.same_text(ctx.db, readable, new.text):
        same_note = other.data.get("file") == name or abs(other.time - new.time) < 60
        same_topic = other.data.get("topic") == new.data["topic"]
        if same_note and same_topic and other.status != "superseded":
            return other
    new.subject = letters.with_file(ctx.db, readable, name)
    return store_memories(ctx, [new], merge=False)[0]


def _unwritten(ctx: Context) -> list[Memory]:
    circles = _guild_circles(ctx)
    return letters.letters(ctx.db, circles, [], after=local.get(ctx.db, _WRITTEN, 0))


def _guild_circles(ctx: Context) -> list[int]:
    keys = roster.aliases(ctx.db, [ctx.guild.id])
    return readable_circles(ctx.db, Caller(PERSON, ctx.guild.person, keys, set()))


def _write(ctx: Context, folder: str, post: Memory) -> str:
    sender = post.data.get("from") or sender_of(ctx, post)
    note = Note(post.text, post.data["topic"], post.data["severity"], sender, post.time)
    stem = os.path.join(folder, note_stem(note))
    path, number = f"{stem}.md", 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}-{number}.md"
    write_private(path, format_note(note))
    return _identity(os.stat(path))


def _files(folder: str) -> dict[str, os.DirEntry[str]]:
    """Links are passed over: one could make a post of any file on the machine."""
    with os.scandir(folder) as entries:
        notes = [e for e in entries if e.name.lower().endswith(".md") and e.name[0] != "."]
    files = [entry for entry in notes if entry.is_file(follow_symlinks=False)]
    return {_identity(os.stat(e.path)): e for e in sorted(files, key=lambda entry: entry.name)}


def _identity(stat: os.stat_result) -> str:
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}"
