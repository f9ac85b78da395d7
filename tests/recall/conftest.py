import pytest
from embeddings import serving_embeddings

from quoth.access.context import open_context
from quoth.recall import manage_profiles


@pytest.fixture
def ctx(project):
    with open_context("python", session="session-1") as opened:
        yield opened


@pytest.fixture
def endpoint(project):
    """An embeddings endpoint, as the profile `remote`, which is in use."""
    with serving_embeddings() as served:
        with open_context("python") as ctx:
            manage_profiles.add_profile(ctx, "remote", "stand-in", url=served.url)
            manage_profiles.use_profile(ctx, "remote")
        served.requests.clear()
        yield served
