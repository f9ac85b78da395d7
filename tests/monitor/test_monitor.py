import json
import os
import signal
import threading
import time

import pytest
from basics import eventually, files_holding

from quoth.monitor import recorder, traces

KEY = "an-ordinary-looking-credential"
SECRET = "glpat-" + "a1B2" * 5
CHAT = "/chat/completions"


def event(delta):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}\n\n".encode()


def whole(message):
    return json.dumps({"choices": [{"message": {"role": "assistant", **message}}]}).encode()


def chat(*messages):
    rows = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
    return {"model": "scripted", "messages": rows}


def recorded(home, count):
    files = eventually(lambda: len(f := sorted(home.glob("traces/*.json"))) >= count and f)
    return [json.loads(file.read_text("utf-8")) for file in files]


def test_disabling_deletes_traces_and_keeps_turns(client, cli, endpoint, home):
    client.post(CHAT, json=chat("Is the kiln hot?"))
    recorded(home, 1)
    assert cli.json("monitor", "status")["traces"] == 1
    assert endpoint.url in cli("monitor", "disable")
    assert not cli.json("monitor", "status")["running"]
    assert not (home / "traces").exists()
    assert cli.json("search", "kiln", "--deep")[0]["text"] == "Is the kiln hot?"


def test_requests_and_answers_pass_unchanged(client, endpoint):
    endpoint.status, endpoint.answer = 429, [b"slow \xff", b"down"]
    answer = client.post("/a%2Fb?x=%20", content=b"\x00not json", headers={"Authorization": KEY})
    assert (answer.status_code, answer.content) == (429, b"slow \xffdown")
    assert answer.headers["X-Request-Id"] == "r-1"
    [(path, headers, body)] = endpoint.seen
    assert (path, body, headers["Authorization"]) == ("/v1/a%2Fb?x=%20", b"\x00not json", KEY)
    assert client.get("/models").status_code == 429
    assert client.get("/models", headers={"Origin": "https://example.com"}).status_code == 403
    assert client.get("/models", headers={"Host": "example.com"}).status_code == 403
    assert len(endpoint.seen) == 2


def test_a_stream_is_not_held_back_and_no_secret_is_kept(client, endpoint, home, cli):
    go_on = threading.Event()
    first, rest = event({"content": f"The kiln has {SECRET[:9]}"}), event({"content": SECRET[9:]})
    endpoint.answer = [first, lambda _: go_on.wait(60), rest, b"data: [DONE]\n\n"]
    client.headers["Authorization"] = f"Bearer {KEY}"
    request = chat(f"I use {KEY} here. <private>Marzipan</private> What does it have?")
    with client.stream("POST", f"{CHAT}?api-key=in-the-query", json=request) as answer:
        pieces = answer.iter_raw()
        assert next(pieces) == first
        go_on.set()
        assert b"[DONE]" in b"".join(pieces)
    [trace] = recorded(home, 1)
    assert trace["response"][0]["content"].startswith("The kiln has [redacted")
    assert cli.json("search", "kiln", "--deep")[0]["text"] == trace["response"][0]["content"]
    for text in (KEY, SECRET[9:], "Marzipan", "in-the-query"):
        assert files_holding(home, text) == []


def test_a_client_that_leaves_ends_the_models_answer(client, endpoint):
    left = threading.Event()
    endpoint.answer = [event({"content": "Once"}), lambda it: it.rfile.read(1) or left.set()]
    with client.stream("POST", CHAT, json=chat("A long story")) as answer:
        next(answer.iter_raw())
    assert left.wait(30)


def test_a_conversation_is_one_session_and_each_turn_is_stored_once(client, endpoint, home, sql):
    history = [{"role": "system", "content": "Be brief."}, "Build it"]
    steps = [
        ("make", "make: cc: command not found", 127),
        ("apt-get install -y gcc", "Setting up gcc", 0),
        ("make", "built", 0),
    ]
    for number, (command, output, code) in enumerate(steps):
        function = {"name": "terminal", "arguments": json.dumps({"command": command})}
        reply = {"role": "assistant", "tool_calls": [{"id": f"c{number}", "function": function}]}
        endpoint.answer = [whole(reply)]
        client.post(CHAT, json=chat(*history))
        result = json.dumps({"output": output, "exit_code": code})
        history += [reply, {"role": "tool", "tool_call_id": f"c{number}", "content": result}]
    endpoint.answer = [whole({"content": "It builds."})]
    client.post(CHAT, json=chat(*history))
    recorded(home, 4)
    turns = sql("SELECT kind, session FROM records WHERE type = 'turn' ORDER BY seq")
    assert [kind for kind, _ in turns] == ["program", "tool", "tool", "tool", "assistant"]
    assert len({session for _, session in turns}) == 1
    [(experience,)] = sql("SELECT text FROM records WHERE kind = 'experience'")
    assert "apt-get install -y gcc" in experience


def test_a_recording_fault_never_fails_the_call(client, home, cli):
    (home / "traces").write_text("in the way", encoding="utf-8")
    assert client.post(CHAT, json=chat("Hello")).status_code == 200
    assert "could not record" in eventually(lambda: cli.json("monitor", "status")["failure"])
    (home / "traces").unlink()
    client.post(CHAT, json=chat("Hello again"))
    eventually(lambda: not cli.json("monitor", "status")["failure"])


def test_an_endpoint_that_is_down_is_named(client, endpoint):
    endpoint.shutdown()
    endpoint.server_close()
    answer = client.post(CHAT, json=chat("Hello"))
    assert (answer.status_code, endpoint.url in answer.json()["error"]["message"]) == (502, True)


def test_a_killed_monitor_says_so_and_comes_back_on_its_port(client, home, cli):
    os.kill(int((home / "monitor.pid").read_text("utf-8")), signal.SIGKILL)
    assert "not running" in cli("monitor", "status")
    assert "quoth monitor enable" in cli.run("status").stdout
    cli("monitor", "enable")
    assert client.get("/models").status_code == 200


def test_traces_end_at_their_age_and_size(home, monkeypatch):
    for number in range(4):
        size = traces.write(str(home), {"number": number})
    for days, file in zip((7.01, 3, 2, 1), sorted(home.glob("traces/*")), strict=True):
        os.utime(file, (then := time.time() - days * 86_400, then))
    assert len(traces.prune(str(home))) == 3
    monkeypatch.setattr(traces, "MAX_BYTES", 2 * size)
    traces.prune(str(home))
    assert [trace["number"] for trace in recorded(home, 1)] == [2, 3]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "base URL"),
        (["127.0.0.1/v1"], "base URL"),
        (["http://me:pw@127.0.0.1/v1"], "without a key"),
        (["http://localhost:7471/v1", "--port", "7471"], "monitor itself"),
        (["http://127.0.0.1/v1", "--port", "70000"], "65535"),
    ],
)
def test_a_wrong_endpoint_is_refused_and_it_stays_off(cli, words, message):
    assert message in cli.fails("monitor", "enable", *words)
    assert not cli.json("monitor", "status")["enabled"]


def test_a_taken_port_and_an_agent_are_refused(cli, endpoint):
    words = ["monitor", "enable", "http://127.0.0.1/v1"]
    assert "--port" in cli.fails(*words, "--port", endpoint.server_address[1])
    assert "An agent cannot" in cli.fails(*words, env={"CLAUDECODE": "1"})


def test_the_responses_api_reads_like_chat():
    call = {"type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "a.txt"}
    asked = recorder.request_messages(
        {"input": [{"role": "user", "content": "List"}, call, result]}
    )
    assert [message["role"] for message in asked] == ["user", "assistant", "tool"]
    done = json.dumps({"type": "response.output_item.done", "item": call})
    assert recorder.answered(f"event: done\r\ndata: {done}\r\n\r\n") == [asked[1]]
    assert recorder.answered(json.dumps({"output": [call]})) == [asked[1]]


def test_forgetting_reaches_the_traces(client, home, cli):
    client.post(CHAT, json=chat("The safe opens with quince-4471"))
    recorded(home, 1)
    cli("forget", "--text", "quince-4471", "--yes", person=True)
    assert files_holding(home, "quince-4471") == []


def test_a_refused_call_is_traced_without_its_secrets_and_not_captured(client, endpoint, home, sql):
    endpoint.status, endpoint.answer = 401, [json.dumps({"error": f"Wrong: {KEY}"}).encode()]
    request = chat("<private>Marzipan</private>") | {"tools": [{"headers": {"X": "plum-77"}}]}
    escaped = json.dumps(request).replace("<", "\\u003c")
    client.post(CHAT, content=escaped, headers={"api-key": KEY})
    assert recorded(home, 1)[0]["error"]["error"].startswith("Wrong: [redacted")
    assert [files_holding(home, text) for text in (KEY, "Marzipan", "plum-77")] == [[], [], []]
    assert sql("SELECT id FROM records WHERE type = 'turn'") == []
