"""The words by which a text is indexed and a query is looked up."""

import re

STOP_WORDS = frozenset(
    """a about all am an and any are as at be been but by can could did do does for from had has
    have he her his how i if in into is it its me my of on or our she should so than that the
    their them then there these they this to us was we were what when where which who why will
    with would you your""".split()  # noqa: SIM905
)


def index_terms(text: str) -> str:
    return text


def query_terms(query: str) -> list[str]:
    words = re.findall(r"[^\W_]+", query.lower())
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))
