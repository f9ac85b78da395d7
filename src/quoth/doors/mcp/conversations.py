"""Sessions and exchanges as the tools return them: short, since a model pays for every word."""

from quoth.doors.mcp.tool import Json, filled
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.ledger.text import shortened
from quoth.ledger.times import in_local_zone
from quoth.recall.sessions.conversation import Page, in_one_line
from quoth.recall.sessions.key_sentences import conclusion_of, gist
from quoth.recall.sessions.session import Session

_FILES, _COMMITS = 5, 3
_PROMPT, _ANSWER = 400, 600


def session_row(session: Session) -> Json:
    start, end = (f"{in_local_zone(time):%a %Y-%m-%d %H:%M}" for time in session.active)
    commits = [f"{hash[:8]} {subject}" for hash, subject in session.subjects.items()]
    shown = ("id", "host", "branch", "title", "outcome", "pull_request", "merged", "automated")
    return filled(
        {name: getattr(session, name) for name in shown}
        | {"from": start, "to": end, "files": session.files[-_FILES:]}
        | {"more_files": len(session.files[:-_FILES]), "commits": commits[-_COMMITS:]}
        | {"more_commits": len(commits[:-_COMMITS])}
    )


def page_of(page: Page) -> Json:
    """`before` and `after` are what to give for the pages on either side."""
    return filled(
        {"exchanges": [exchange_rows(exchange) for exchange in page.exchanges]}
        | {"first": page.first, "total": page.total, "before": page.earlier, "after": page.later}
    )


def exchange_rows(exchange: Exchange, shown: str = "") -> list[Json]:
    """The prompt, the steps in one line, and the answer. The turn `shown` is not repeated."""

    def said(turn: Turn, text: str) -> Json:
        row = {"id": turn.id, "speaker": turn.kind, "text": "" if turn.id == shown else text}
        return filled(row | {"excerpt": turn.id != shown and text != turn.text})

    rows = []
    if prompt := exchange.prompt:
        rows.append(said(prompt, shortened(prompt.text, _PROMPT)))
    if exchange.steps:
        rows.append({"steps": in_one_line(exchange.steps)})
    if answer := conclusion_of(exchange):
        rows.append(said(answer, gist(answer.text, _ANSWER)))
    return rows
