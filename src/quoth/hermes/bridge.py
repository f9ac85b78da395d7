"""quoth's end of the Hermes plugin: one request on stdin, its answer on stdout."""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from quoth.access.context import Context, open_home
from quoth.access.identity import identify, inside_host
from quoth.hermes.seats import is_known, seat
from quoth.model.errors import Forbidden, QuothError
from quoth.model.redaction import redact
from quoth.system.faults import note_fault
from quoth.system.hermes import prepare_store, store_of
from quoth.system.tables import load
from quoth.worker.drain import explain

Json = dict[str, Any]

# action: function(ctx, request). Each is imported only when asked for.
_ACTIONS = {
    "start": "quoth.hermes.turns:start",
    "brief": "quoth.hermes.turns:briefing",
    "recall": "quoth.hermes.turns:recall",
    "capture": "quoth.hermes.exchanges:capture",
    "call": "quoth.hermes.tools:call",
}


def answer(profile: str, request: Json) -> Any:
    if inside_host():  # a model could name any sender, and put words in their mouth
        raise Forbidden("This Hermes was started by an agent, so it runs without memory.")
    if request["action"] == "tools":
        return load("quoth.hermes.tools:schemas")()
    if request["action"] != "call" and not is_known(request["origin"]):
        return ""
    action: Callable[[Context, Json], Any] = load(_ACTIONS[request["action"]])
    with open_home(prepare_store(profile), role=identify("hook")) as base:
        only_stores = request["action"] == "capture" or request.get("name") == "quoth_remember"
        ctx = seat(
            base.again(session=request["session"]), request["origin"], only_stores=only_stores
        )
        return action(ctx, request)


def main() -> None:
    profile, request = os.environ["HERMES_HOME"], json.load(sys.stdin.buffer)
    try:
        reply = {"result": answer(profile, request)}
    except Exception as error:
        reply = {"error": redact(explain(error))}
        if request["action"] != "call" or not isinstance(error, QuothError):
            note_fault(store_of(profile), f"hermes {request['action']}", reply["error"])
    json.dump(reply, sys.stdout)
