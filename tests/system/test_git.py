"""The branch of a repository whose refs are in reftables, which older gits cannot make."""

import pytest

from quoth.system.git import find_checkout

_HEADER = b"REFT\x01\x00\x10\x00" + bytes(16) + b"r\x00\x00\x93"
_OTHER_REF = b"\x00\x79refs/heads/main\x00" + bytes(range(20))


def head_at(branch):
    target = f"refs/heads/{branch}".encode()
    size = len(target)
    length = bytes([size] if size < 128 else [0x80 | (size >> 7) - 1, size & 0x7F])
    return b"\x00\x23HEAD\x03" + length + target


@pytest.mark.parametrize(
    ("tables", "branch"),
    [
        ([head_at("main")], "main"),
        ([head_at("main"), head_at("feature/größe"), b""], "feature/größe"),
        ([head_at("x" * 200)], "x" * 200),
        ([head_at("main"), b"\x00\x21HEAD\x00" + bytes(range(20))], None),
        ([], None),
    ],
)
def test_the_newest_table_that_holds_head_names_the_branch(tmp_path, tables, branch):
    (folder := tmp_path / ".git" / "reftable").mkdir(parents=True)
    (folder.parent / "HEAD").write_bytes(b"ref: refs/heads/.invalid\n")
    for number, head in enumerate(tables):
        (folder / f"{number}.ref").write_bytes(_HEADER + head + _OTHER_REF)
    (folder / "tables.list").write_bytes(b"".join(b"%d.ref\n" % n for n in range(len(tables))))
    assert find_checkout(str(tmp_path)).branch == branch
