"""Record ids: 64 bits in hex, unique across machines."""

import os

SHORT = 8


def new_id() -> str:
    return os.urandom(8).hex()


def derive_id(*parts: object) -> str:
    """The same id for the same parts, on any machine.

    A record's id outlives `forget`, so its parts must never include the record's text.
    """
    from hashlib import blake2b  # loads OpenSSL, which a hook that only reads can do without

    joined = "\x1f".join(map(str, parts))
    return blake2b(joined.encode("utf-8", "replace"), digest_size=8).hexdigest()


def short(record_id: str) -> str:
    return record_id[:SHORT]
