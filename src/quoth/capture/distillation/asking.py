"""One call to a back end: within the day's cap, paid for, and read."""

import time

from quoth.access.context import Context
from quoth.capture.backends.backend import Backend, BackendFailure, Question
from quoth.capture.distillation import spending
from quoth.capture.distillation.answers import Item, read_answer
from quoth.evidence.quotes import words_of
from quoth.model.errors import Invalid, Unavailable

ANSWER_TOKENS = 800  # what an answer is expected to cost
_REFUSED_WITHIN = 10  # seconds: a call that failed sooner was turned away, and cost nothing


class CapReached(Unavailable):
    pass


def ask(ctx: Context, backend: Backend, question: Question, *, capped: bool = True) -> Item:
    """Raises CapReached or BackendFailure."""
    if capped and spending.tokens_in(question.whole) + ANSWER_TOKENS > spending.left_today(ctx):
        raise CapReached(
            f"Distillation has reached its daily cap of {ctx.config['distil.daily_tokens']:,} "
            "tokens, and goes on tomorrow. `quoth configure --daily-tokens N` raises it."
        )
    try:
        text = _paid_for(ctx, backend, question)
        try:
            return read_answer(text)
        except Invalid as error:
            raise backend.failure(f"gave {error}", "" if "{" in text else text) from None
    except BackendFailure as failure:
        # A failure is kept where `forget` does not reach, so it must not repeat the session.
        said, sent = words_of(failure.said), " ".join(words_of(question.text))
        if any(" ".join(said[at : at + 3]) in sent for at in range(len(said) - 2)):
            raise backend.failure(failure.what) from None
        raise


def _paid_for(ctx: Context, backend: Backend, question: Question) -> str:
    sent, day, began = spending.tokens_in(question.whole), spending.today(), time.monotonic()
    spending.spend(ctx, day, sent)  # first, so that a call that is killed is counted too
    try:
        answer = backend.ask(question)
    except BackendFailure:
        if time.monotonic() - began < min(_REFUSED_WITHIN, backend.timeout_seconds):
            spending.spend(ctx, day, -sent)
        raise
    spending.spend(ctx, day, (answer.tokens or sent + spending.tokens_in(answer.text)) - sent)
    return answer.text
