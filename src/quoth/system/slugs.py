"""Finding a folder from a slug: its path, with the punctuation turned to `-` by some program."""

import os
from collections.abc import Callable, Iterator


def folders_spelled(slug: str, spell: Callable[[str], str]) -> list[str]:
    """The folders whose path `spell` turns into `slug`. `ferry/api` and `ferry-api` share one."""

    def below(folder: str) -> Iterator[str]:
        try:
            with os.scandir(folder) as entries:
                children = [entry.path for entry in entries if entry.is_dir()]
        except OSError:
            return
        for child in children:
            if spell(child) == slug:
                yield child
            elif slug.startswith(f"{spell(child)}-") and spell(child) != spell(folder):
                yield from below(child)

    return list(below(f"{slug[:1]}:\\" if os.name == "nt" else os.sep))
