"""How this copy of quoth was installed, and so how to upgrade it."""

import json
import os
import shutil
import sys
from importlib import metadata
from importlib.util import find_spec
from typing import TypedDict
from urllib.parse import urlsplit
from urllib.request import url2pathname

from quoth.errors import Unavailable
from quoth.system.git import run_git

Command = list[str]


class DirectUrl(TypedDict, total=False):
    """Where pip got the package from, as in PEP 610. It is empty for a package index."""

    url: str
    dir_info: dict[str, bool]
    vcs_info: dict[str, str]
    subdirectory: str


def require_server_extra(*modules: str) -> None:
    """The advice names this interpreter: another pip would look for quoth on a package index."""
    if not all(map(find_spec, modules)):
        raise Unavailable(
            "This needs quoth's `server` extra. In quoth's clone, run "
            f"`{sys.executable} -m pip install '.[server]'`, "
            "or install '.[server]' with the uv or pipx that installed quoth."
        )


def upgrade_commands() -> list[Command]:
    """The commands that upgrade quoth from its own source, with its own installer."""
    try:
        package = metadata.distribution("quoth")
    except metadata.PackageNotFoundError:
        raise Unavailable("This quoth runs from a folder. Update that folder.") from None
    installer = (package.read_text("INSTALLER") or "pip").strip()
    origin: DirectUrl = json.loads(package.read_text("direct_url.json") or "{}")
    source = _folder(origin) if origin.get("url", "").startswith("file:") else ""
    if source and not os.path.exists(source):
        raise Unavailable(f"quoth came from {source}, which is gone. Install it anew.")
    pulls = "dir_info" in origin and _tracks(source)
    pull = [[_program("git"), "-C", source, "pull", "--ff-only"]] if pulls else []
    return [*pull, *_install(installer, origin)]


def _install(installer: str, origin: DirectUrl) -> list[Command]:
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        rebuild = ["--reinstall-package", "quoth"] if origin else []
        return [[_program("uv"), "tool", "upgrade", "quoth", *rebuild]]
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        pipx, name = _program("pipx"), os.path.basename(sys.prefix)
        return [[pipx, "upgrade", name], *_again([pipx, "runpip", name], origin)]
    if installer == "uv" and os.path.basename(os.path.dirname(sys.prefix)).startswith("archive-"):
        raise Unavailable("This quoth runs from uv's cache. Install it with `uv tool install`.")
    if installer == "uv":
        anew = "--reinstall-package" if origin else "--upgrade-package"
        uv = [_program("uv"), "pip", "install", "--python", sys.executable]
        return [[*uv, anew, "quoth", *_of(origin)]]
    if installer == "pip":
        pip = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check"]
        return [[*pip, "install", "--upgrade", *_of(origin)], *_again(pip, origin)]
    raise Unavailable(f"quoth was installed by {installer}. Upgrade it with that.")


def _again(pip: Command, origin: DirectUrl) -> list[Command]:
    """Except from a folder, pip keeps the old code if the new has the same version number."""
    if not origin or "dir_info" in origin:
        return []
    return [[*pip, "install", "--force-reinstall", "--no-deps", *_of(origin)]]


def _of(origin: DirectUrl) -> list[str]:
    """The requirement. A copy from a repository or file never turns to a package index."""
    if not origin:
        return ["quoth"]
    if origin.get("dir_info", {}).get("editable"):
        return ["--editable", _folder(origin)]
    url = origin["url"]
    if repository := origin.get("vcs_info"):
        revision = repository.get("requested_revision")
        url = f"{repository['vcs']}+{url}" + (f"@{revision}" if revision else "")
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return [url]


def _folder(origin: DirectUrl) -> str:
    return url2pathname(urlsplit(origin["url"]).path)


def _tracks(folder: str) -> bool:
    """Whether a folder is a clone whose branch has something to pull from."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return False
    return bool(run_git(folder, "rev-parse", "--abbrev-ref", "@{upstream}"))


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise Unavailable(f"Upgrading quoth needs `{name}`, which is not on PATH. Add it, and retry.")
