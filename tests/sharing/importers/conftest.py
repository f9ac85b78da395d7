import shutil
from pathlib import Path

import pytest


@pytest.fixture
def samples(tmp_path):
    """A copy of the sample stores, which a test may change."""
    return Path(shutil.copytree(Path(__file__).parent / "samples", tmp_path / "samples"))


@pytest.fixture
def owner(project):
    """The person, having named the project."""
    import quoth

    with quoth.open(project, as_person=True) as client:
        yield client


@pytest.fixture
def texts(owner):
    return lambda status="live", kind=None: {m.text for m in owner.list(kind, status=status)}
