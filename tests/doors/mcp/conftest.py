import pytest
from mcp_support import connected

from quoth.doors.mcp.stdio import local_server


@pytest.fixture
def tools(project):
    with connected(local_server()) as tools:
        yield tools
