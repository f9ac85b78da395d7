"""Real commits, made at the moments that invented sessions say."""

import os
import subprocess

from basics import git


def commit(folder, message, at, author="test", *options, **files):
    """Write the files, whose names get `.py`, and commit at that time. Returns the hash."""
    for name, content in files.items():
        (folder / f"{name}.py").write_text(content, encoding="utf-8")
    git(folder, "add", "-A")
    return git_at(folder, at, "commit", "-q", "--allow-empty", "-m", message, *options, by=author)


def git_at(folder, at, *arguments, by="test"):
    """Run git with its clock set. Returns the hash of HEAD afterwards."""
    stamp = f"{int(at)} +0000"
    env = os.environ | {"GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp}
    identity = ["-c", f"user.name={by}", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", str(folder), *arguments]
    subprocess.run(command, env=env, check=True, capture_output=True)
    return git(folder, "rev-parse", "HEAD")


def caught_up(client, *sessions):
    client.ingest([session.path for session in sessions])
    client.index()
    return client
