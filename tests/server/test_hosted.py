import shutil
from contextlib import closing

import pytest
from serving import Server, running, serving

from quoth.server.app import LOOPBACK, address_of, bind
from quoth.server.hosted import Hosted


@pytest.mark.sqlite_only
def test_a_write_is_acknowledged_only_once_the_volume_holds_it(home, tmp_path, monkeypatch):
    volume, saves, broken = tmp_path / "volume", [], []

    def save():
        if broken:
            raise OSError("the volume is away")
        saves.append(shutil.copytree(home, volume, dirs_exist_ok=True))

    with bind(LOOPBACK, 0) as listener:
        monkeypatch.setenv("QUOTH_PUBLIC_URL", url := address_of(listener))
        hosted = Hosted(str(home), save)
        server = Server(hosted.service, url)
        with closing(hosted), closing(server), running(hosted.app, listener):
            client = server.client(secret := server.token())
            client.post("/api/memories", json={"text": "By REST"}).raise_for_status()
            with server.tools(secret) as tools:
                tools("remember", text="By MCP")
            count = len(saves)
            client.get("/api/memories").raise_for_status()
            assert len(saves) == count
            broken.append(True)
            assert client.post("/api/memories", json={"text": "Not saved"}).status_code == 503
    with serving(volume) as restarted:
        found = restarted.client(secret).get("/api/memories").json()["items"]
    assert [memory["text"] for memory in found] == ["By MCP", "By REST"]
