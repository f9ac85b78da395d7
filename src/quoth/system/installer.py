"""How this copy of quoth was installed, and so how to upgrade it."""

import json
import os
import shutil
import sys
from importlib import metadata
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from quoth.model.errors import Unavailable
from quoth.system.git import run_git

Command = list[str]


def upgrade_commands() -> list[Command]:
    """The commands that upgrade quoth from its own source, with its own installer."""
    try:
        package = metadata.distribution("quoth")
    except metadata.PackageNotFoundError:
        raise Unavailable("This quoth runs from a folder. Update that folder.") from None
    installer = (package.read_text("INSTALLER") or "pip").strip()
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    source = _folder(origin) if origin.get("url", "").startswith("file:") else ""
    if source and not os.path.exists(source):
        raise Unavailable(f"quoth came from {source}, which is gone. Install it anew.")
    pulls = "dir_info" in origin and _tracks(source)
    pull = [[_program("git"), "-C", source, "pull", "--ff-only"]] if pulls else []
    return [*pull, _install(installer, origin)]


def _install(installer: str, origin: dict[str, Any]) -> Command:
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        rebuild = ["--reinstall-package", "quoth"] if origin else []
        return [_program("uv"), "tool", "upgrade", "quoth", *rebuild]
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return [_program("pipx"), "upgrade", "quoth"]
    if installer == "uv" and os.path.basename(os.path.dirname(sys.prefix)).startswith("archive-"):
        raise Unavailable("This quoth runs from uv's cache. Use `uvx quoth@latest`.")
    if installer == "uv":
        uv = [_program("uv"), "pip", "install", "--python", sys.executable]
        return [
            *uv,
            "--reinstall-package" if origin else "--upgrade-package",
            "quoth",
            *_of(origin),
        ]
    if installer == "pip":
        return [sys.executable, "-P", "-m", "pip", "install", "--upgrade", *_of(origin)]
    raise Unavailable(f"quoth was installed by {installer}. Upgrade it with that.")


def _of(origin: dict[str, Any]) -> list[str]:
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
    return [f"quoth @ {url}"]


def _folder(origin: dict[str, Any]) -> str:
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
