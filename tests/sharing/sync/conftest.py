import pytest
from fleet import Machine


@pytest.fixture
def machine(tmp_path):
    return lambda name, **options: Machine(tmp_path / name, **options)


@pytest.fixture
def team(server, machine):
    """An admin and a member of a team with one project, for which only the admin is cleared."""
    admin, member = (machine(n).connect(server.url, server.token(n)) for n in ("admin", "member"))
    admin.ask("teams", name="shop team")
    admin.ask("teams/projects", name="shop", url="git@example.com:team/shop")
    admin.ask("teams/invite", member="member")
    member.ask("teams/join", name="shop team")
    return admin, member


@pytest.fixture
def pair(server, machine):
    return [machine(name).connect(server.url, server.token()) for name in ("laptop", "desk")]
