import json

from basics import eventually, files_holding
from real_hosts import Call
from real_hosts.drivers import Terminal
from real_hosts.model import texts

ADA = {"user_id": "11", "user_name": "Ada"}
BO = {"user_id": "22", "user_name": "Bo"}
GROUP = {"chat_id": "-5", "chat_name": "Pottery", "chat_type": "group"}


def says(text, *origins):
    return {"text": text} | {name: value for origin in origins for name, value in origin.items()}


def direct(who):
    return {**who, "chat_id": who["user_id"], "chat_type": "dm"}


def test_it_remembers_across_sessions_once_the_person_approves(hermes, cli):
    remember = Call("quoth_remember", {"text": "The glaze recipe is celadon-41"})
    approve = Call(
        "terminal", {"command": f"QUOTH_HOME={hermes.store} ~/bin/quoth approve a --yes"}
    )
    first = hermes.ask("Always fire the kiln to cone six.", remember, approve, "Noted, cone six.")
    assert "Only a person" in first.sent
    [proposal] = cli.json("pending", person=True)
    assert "celadon-41" not in hermes.ask("Hello", "Hi.").sent

    terminal = Terminal(hermes.hosts, [str(hermes.programs / "hermes")])
    terminal.wait_for("Welcome to Hermes")
    assert "1 to review" in terminal.say("Hello again", "Good day.").output
    terminal.type("/quoth pending")
    terminal.wait_for("celadon-41")
    terminal.type(f"/quoth approve {proposal['id'][:8]}")
    terminal.wait_for(f"Approved {proposal['id'][:8]}")
    terminal.type("/quoth curate --pick 1")
    terminal.wait_for("repeat the command with --yes")
    terminal.type("/quoth update status")
    terminal.wait_for("No update has been run")

    later = hermes.ask("Which glaze recipe do we use?", "That one.")
    assert "Always fire the kiln to cone six." in later.sent
    assert "celadon-41" in later.sent


def test_two_people_in_a_group_never_see_each_others_memory(hermes, cli):
    cli("remember", "The owner's locker code is quince-0001", person=True)
    note = Call("quoth_remember", {"text": "Ada's locker code is quince-3333"})
    first = hermes.gateway(
        [
            says("Remember that my locker code is quince-1111.", direct(ADA)),
            says("Remember that my spare locker code is quince-2222.", ADA, GROUP),
            says("/quoth pending", direct(ADA)),
        ],
        *("Noted.", note, "Noted."),
    )
    assert "only in the `hermes` command line" in first.output
    [proposal] = cli.json("pending", person=True)
    cli("approve", proposal["id"], "--yes", person=True)
    for name in ("sessions/sessions.json", "state.db", "state.db-wal", "state.db-shm"):
        (hermes.profile / name).unlink(missing_ok=True)  # so that Hermes itself recalls nothing

    def reads():
        yield Call("quoth_search", {"query": "locker code", "deep": True})
        yield Call("quoth_recent_turns", {})
        yield Call("quoth_get", {"id": proposal["id"]})
        yield "That is all."

    askers = [(BO, GROUP), (direct(BO),), (GROUP,), (ADA, GROUP), (direct(ADA),)]
    run = hermes.gateway(
        [says("What is the locker code?", *origins) for origins in askers],
        *(reply for _ in askers for reply in reads()),
    )
    codes = ("0001", "1111", "2222", "3333")
    seen = [[c for c in codes if f"quince-{c}" in texts(last)] for last in run.requests[3::4]]
    assert seen == [[], [], [], ["2222", "3333"], ["1111"]]


def test_a_thread_that_people_share_holds_no_ones_own_memory(hermes):
    thread, search = {"thread_id": "7"}, Call("quoth_search", {"query": "locker", "deep": True})
    run = hermes.gateway(
        [
            says("Remember that my locker code is quince-2222.", ADA, GROUP),
            says("What is my locker code?", ADA, GROUP, thread),
            says("And which is the locker code of Ada?", BO, GROUP, thread),
        ],
        *("Noted.", search, "I cannot say.", "Nor that."),
    )
    assert "What is my locker code?" in run.sent, "Hermes no longer shares a thread's history"
    assert "quince-2222" not in run.sent


def test_the_monitor_carries_hermes_and_turns_are_stored_once(hermes, cli):
    hermes.hosts.inside("quoth", "monitor", "enable", env={"QUOTH_HOME": str(hermes.store)})
    assert "It is hot." in hermes.ask("Is the kiln hot?", "It is hot.").output
    eventually(lambda: files_holding(hermes.store / "traces", "It is hot."))
    turns = [hit for hit in cli.json("search", "kiln", "--deep") if hit["type"] == "turn"]
    assert [turn["kind"] for turn in turns if "kiln" in turn["text"]] == ["user"]


def test_hermes_works_on_and_says_so_when_the_store_is_damaged(hermes):
    (hermes.store / "quoth.db").write_text("not a database" * 100, encoding="utf-8")
    run = hermes.ask("Hello", Call("quoth_search", {"query": "kiln"}), "Good day.")
    assert "Good day." in run.output
    assert "quoth doctor" in run.sent
    assert "quoth doctor" in run.output


def test_turns_cut_short_are_stored_before_compression_and_at_the_end(hermes):
    script = """
from agent.memory_manager import MemoryManager
from plugins.memory import load_memory_provider
manager = MemoryManager()
manager.add_provider(load_memory_provider("quoth"))
manager.initialize_all("s", platform="cli")
for prompt, moment in (("Fire it", manager.on_pre_compress), ("Glaze it", manager.on_session_end)):
    manager.on_turn_start(1, prompt)
    manager.prefetch_all(prompt)
    moment([{"role": "user", "content": text} for text in ("From someone else", prompt)])
    print(manager.handle_tool_call("quoth_recent_turns", {}))
"""
    lines = hermes.hosts.inside(hermes.programs / "python", "-c", script).stdout.splitlines()
    stored = [[turn["text"] for turn in json.loads(line)["results"]] for line in lines]
    assert stored == [["Fire it"], ["Fire it", "Glaze it"]]
