"""Install this checkout into an environment of its own, then run `quoth setup`.

Arguments go to `quoth setup`. Running it again upgrades in place, and the hooks keep working.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

# pip would compile every module of every library, and quoth imports a quarter of them.
COMPILE_WHAT_IS_USED = """
import compileall, contextlib, importlib, pkgutil, quoth
compileall.compile_dir(quoth.__path__[0], quiet=2)
for module in pkgutil.walk_packages(quoth.__path__, "quoth.", onerror=lambda name: None):
    if not module.name.endswith("__main__"):
        with contextlib.suppress(Exception):  # it is for an extra, a host or another system
            importlib.import_module(module.name)
"""
# NumPy's tests of itself, and pip's bytecode, which an update makes again as it needs it.
UNUSED = ("numpy/**/tests", "pip/**/__pycache__")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"quoth needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    source = Path(__file__).resolve().parent
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(source / "src"))
    from quoth.system.home import data_folder

    # Beside the store and not in it, so that removing either leaves the other.
    folder = Path(data_folder(), "quoth-program")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    print(f"Installing quoth into {folder}", flush=True)
    if not shutil.which("pip", path=programs):
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = shutil.which("python", path=programs) or sys.exit(f"{folder} has no Python.")
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    # An earlier pip writes a command that imports `re`, which slows every hook. It works, though.
    subprocess.call([*pip, "install", "--retries", "0", "pip>=25.2"], stderr=subprocess.DEVNULL)
    if subprocess.call([*pip, "install", "--no-compile", str(source)]):
        sys.exit("pip could not install quoth; its message is above. No host was changed.")
    # Before Python 3.12 a new environment has setuptools, whose start-up file slows every hook.
    subprocess.call([*pip, "uninstall", "--yes", "setuptools"], stderr=subprocess.DEVNULL)
    remove_c_library(folder, python)
    for unused in [path for name in UNUSED for path in folder.glob(f"**/site-packages/{name}")]:
        shutil.rmtree(unused, ignore_errors=True)
    subprocess.call([python, "-I", "-c", COMPILE_WHAT_IS_USED], stderr=subprocess.DEVNULL)
    quoth = Path(shutil.which("quoth", path=programs) or sys.exit("pip installed no command."))
    put_on_path(quoth)
    return subprocess.call([quoth, "setup", *sys.argv[1:]])


def remove_c_library(folder: Path, python: str) -> None:
    """ONNX Runtime's wheel has all of its code a second time, as a library for C programs."""
    for library in list(folder.glob("lib/*/site-packages/onnxruntime/capi/libonnxruntime.*")):
        aside = library.rename(library.with_name("unused"))
        check = [python, "-I", "-c", "import quoth.recall.models.local"]
        if subprocess.call(check, stderr=subprocess.DEVNULL):
            aside.rename(library)  # this version does need it
        else:
            aside.unlink()


def put_on_path(quoth: Path) -> None:
    link = Path.home() / ".local" / "bin" / quoth.name
    if os.name != "nt" and not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(quoth)
    found = shutil.which("quoth")
    if not found or Path(found).resolve() != quoth.resolve():
        folder = link.parent if link.resolve() == quoth.resolve() else quoth.parent
        print(f"To type `quoth`, put {folder} first on your PATH.", flush=True)


if __name__ == "__main__":
    sys.exit(main())
