"""Record ids: 64 bits in hex, unique across machines."""

import os
from _blake2 import blake2b  # hashlib's own, without the OpenSSL that it loads

SHORT = 8


def new_id() -> str:
    return os.urandom(8).hex()


def derive_id(*parts: object) -> str:
    """The same id for the same parts, on any machine.

    A record's id outlives `forget`, so its parts must never include the record's text.
    """
    joined = "\x1f".join(map(str, parts))
    return blake2b(joined.encode("utf-8", "replace"), digest_size=8).hexdigest()


def short(record_id: str) -> str:
    return record_id[:SHORT]
