"""The project files that a memory may speak of: inside the project, and never a secret one."""

from __future__ import annotations

import os
import re

from quoth.errors import Invalid
from quoth.system.git import run_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context

MAX_BYTES = 2_000_000
_SECRET = r"""(?ix) (?:^|/) (?:
    (?:\.git|\.ssh|\.aws|\.azure|\.gnupg|\.kube|\.docker|\.?secrets?|\.?credentials)/
  | (?: \.env(?!\.(?:example|sample|template|dist)$)(?:[._-][^/]*|rc)? | [^/]*\.env | \.dev\.vars
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials | auth\.json
      | kubeconfig | id_(?:rsa|dsa|ecdsa|ed25519)[^/]*
      | [^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|kdbx|gpg|tfvars|tfstate)(?:\.json|\.backup)?
      | [^/]*(?:secret|credential|password|service.?account)[^/.]*
        (?:(?:\.[^/.]+)?\.(?:json|ya?ml|toml|ini|cfg|conf|txt|xml|properties))?
    )$ )"""


def project_root(ctx: Context) -> str:
    if not ctx.place or not os.path.isdir(ctx.place.root):
        raise Invalid("There are no project files here. Run this in the project's folder.")
    return ctx.place.root


def resolve(ctx: Context, given: str) -> str:
    """The path from the project's root of a file named from the working folder, or the root."""
    root = project_root(ctx)
    given = os.path.expanduser(given.strip())
    near = os.path.join(ctx.place.folder if ctx.place else root, given)
    path = inside(root, near if os.path.lexists(near) else given)
    if not os.path.isfile(os.path.join(root, path)):
        raise Invalid(f"There is no file {given} in {root}. {_advice(root, path)}")
    return path


def _advice(root: str, path: str) -> str:
    if os.path.isdir(os.path.join(root, path)):
        return "That is a folder: name a file in it."
    file = path.replace("\\", "/").partition(":")[0]
    if file != path and os.path.isfile(os.path.join(root, file)):
        return f"Write {file}, or {file}::SYMBOL for a part of it."
    glob = f":(icase,glob)**/{file.rpartition('/')[2]}"
    if alike := (run_git(root, "ls-files", "-z", "--", glob) or "").split("\0")[:-1]:
        return f"Did you mean {' or '.join(alike[:3])}?"
    return "Only a file that exists can be checked later: name one, or leave the file out."


def inside(root: str, path: str) -> str:
    """`path` from the root, with links followed. Raises Invalid if it must not be read."""
    real = os.path.realpath(os.path.join(root, path.replace("\0", "")))
    if not real.startswith(os.path.join(root, "")):
        raise Invalid(f"{path} is not a file inside the project, {root}. Name one that is.")
    relative = os.path.relpath(real, root).replace(os.sep, "/")
    if re.search(_SECRET, relative):
        raise Invalid(f"{relative} may hold secrets, so quoth does not read it. Name another file.")
    return relative


def read(root: str, path: str) -> bytes | None:
    """A file's content, or None if there is no such file."""
    full = os.path.join(root, inside(root, path))
    if not os.path.isfile(full):
        return None
    try:
        with open(full, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if len(content) > MAX_BYTES:
        raise Invalid(f"{path} is over {MAX_BYTES:,} bytes. Name a smaller file.")
    return content
