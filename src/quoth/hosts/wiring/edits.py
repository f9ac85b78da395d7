"""Putting quoth's entries into parsed settings and taking them out, leaving all else in place."""

from typing import Any

from quoth.hosts.wiring.launcher import is_our_hook

SERVER = "quoth"

Settings = dict[str, Any]


def hook_groups(handler: Settings, matchers: dict[str, str]) -> dict[str, Settings]:
    """Each event's entry, in the shape that Claude Code introduced."""
    return {
        event: {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}
        for event, matcher in matchers.items()
    }


def set_hooks(settings: Settings, entries: dict[str, Settings]) -> None:
    """Make these, by event, the only hooks of ours. One that is there keeps its place."""
    if not entries and not isinstance(settings.get("hooks"), dict):
        return
    hooks = _table(settings, "hooks")
    had_any = bool(hooks)
    for event in dict.fromkeys([*hooks, *entries]):
        before = hooks.get(event) or []
        if event not in entries and not isinstance(before, list):
            continue
        if not isinstance(before, list):
            raise TypeError(f"hooks.{event} is not a list")
        if after := _with_only(before, entries.get(event)):
            hooks[event] = after
        elif before:
            del hooks[event]
    if had_any and not hooks:
        del settings["hooks"]


def set_server(settings: Settings, entry: Settings | None, table: str = "mcpServers") -> None:
    """What the user added to our entry, such as a variable or a time-out, stays."""
    if entry:
        _merge(_table(settings, table), {SERVER: entry})
    elif isinstance(settings.get(table), dict) and SERVER in settings[table]:
        del settings[table][SERVER]
        _drop_if_empty(settings, table)


def set_allowed(settings: Settings, rule: str, *, allowed: bool) -> None:
    """A line of `permissions.allow`."""
    rules = (settings.get("permissions") or {}).get("allow") or []
    if allowed and rule not in rules:
        if not isinstance(rules, list):
            raise TypeError("permissions.allow is not a list")
        _table(settings, "permissions")["allow"] = [*rules, rule]
    elif not allowed and rule in rules:
        rules.remove(rule)
        _drop_if_empty(settings["permissions"], "allow")
        _drop_if_empty(settings, "permissions")


def _with_only(entries: list[Any], ours: Settings | None) -> list[Any]:
    kept = []
    for entry in entries:
        handlers = (entry.get("hooks") if isinstance(entry, dict) else None) or [entry]
        others = [handler for handler in handlers if not is_our_hook(handler)]
        if len(others) == len(handlers):
            kept.append(entry)
        elif others:
            kept.append({**entry, "hooks": others})
        elif ours:
            kept.append(ours)
            ours = None
    return [*kept, ours] if ours else kept


def _merge(into: Settings, values: Settings) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            _merge(into[key], value)
        elif into.get(key) != value:
            into[key] = value


def _table(settings: Settings, name: str) -> Any:
    if settings.get(name) is None:
        settings[name] = {}
    if not isinstance(settings[name], dict):
        raise TypeError(f"{name} is not a table")
    return settings[name]


def _drop_if_empty(settings: Settings, name: str) -> None:
    if name in settings and not settings[name]:
        del settings[name]
