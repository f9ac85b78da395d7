"""Every error quoth raises on purpose. Each message says what to do next.

QuothError
  Invalid       the input is wrong or past a limit
  NotFound      no such thing, or none that the caller may read
  Ambiguous     a prefix or name matches several things
  Unauthorized  a server does not accept the credential
  Forbidden     the caller may not do this
  StoreError    the store is locked, damaged, unwritable or too new
  Unavailable   a model, back end or server cannot be reached
"""


class QuothError(Exception):
    pass


class Invalid(QuothError):
    pass


class NotFound(QuothError):
    pass


class Ambiguous(QuothError):
    pass


class Unauthorized(QuothError):
    pass


class Forbidden(QuothError):
    pass


class StoreError(QuothError):
    busy = False  # another process held a lock for too long; the store itself is sound
    unwritable = False


class Unavailable(QuothError):
    pass


class OutOfTime(BaseException):
    """Raised by a hook's alarm, past any `except Exception` in a step."""


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, QuothError) else f"{type(error).__name__}: {error}"
