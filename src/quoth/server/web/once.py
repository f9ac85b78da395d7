"""A form that arrives twice, at one replica or at two, is acted on once."""

from hashlib import sha256

from starlette.datastructures import FormData

from quoth.ledger.store import local
from quoth.ledger.store.database import Database

_KEY = "forms taken"
_REMEMBERED = 200


class Repeated(Exception):
    """This very form has been taken already."""


def digest_of(path: str, form: FormData) -> str:
    """Empty for a form with no `once`, the random field that each showing of a form gets."""
    if not form.get("once"):
        return ""
    return sha256(ascii((path, form.multi_items())).encode()).hexdigest()[:16]


def take(db: Database, digest: str) -> None:
    with db:
        if digest in (taken := local.get(db, _KEY, [])):
            raise Repeated
        local.put(db, _KEY, [*taken[-_REMEMBERED:], digest])


def give_back(db: Database, digest: str) -> None:
    """The form was refused, so it may be tried again."""
    with db:
        local.put(db, _KEY, [other for other in local.get(db, _KEY, []) if other != digest])
