"""Asking quoth what its Hermes plugin would, with no Hermes."""

from quoth.hermes.bridge import answer

FIELDS = ("user_id", "user_id_alt", "user_name", "chat_id", "chat_name", "chat_type")
FIELDS += ("thread_id", "gateway_session_key")


class Conversation:
    def __init__(self, profile, workspace, **origin):
        self.profile = str(profile)
        self.origin = dict.fromkeys(FIELDS, "") | {"platform": "cli", "primary": True}
        self.origin |= {"workspace": str(workspace), **origin}

    def ask(self, action, **details):
        return answer(
            self.profile, {"action": action, "session": "s", "origin": self.origin, **details}
        )

    def says(self, said, id="1", steps=(), reply="Noted."):
        exchange = {"id": id, "session": "s", "time": 1.7e9, "said": said, "reply": reply}
        return self.ask("capture", exchanges=[exchange | {"steps": list(steps)}], moment="idle")

    def tool(self, name, **arguments):
        return self.ask("call", name=f"quoth_{name}", arguments=arguments)

    def heard(self):
        return [(t["speaker"], t["text"]) for t in self.tool("recent_turns")["results"]]


def profile_on(home, folder):
    """A new profile in `folder` whose store is the one at `home`."""
    (profile := folder / "profile").mkdir()
    (profile / "quoth").symlink_to(home)
    return profile
