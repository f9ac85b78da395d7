"""An audience is a set of (key, compartment) pairs, each written `key/compartment`."""

PUBLIC = "public"

Audience = tuple[str, ...]


def pair(key: str, compartment: str = PUBLIC) -> str:
    return f"{key}/{compartment}"


def unpair(text: str) -> tuple[str, str]:
    key, _, compartment = text.partition("/")
    return key, compartment
