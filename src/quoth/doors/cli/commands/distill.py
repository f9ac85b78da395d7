"""Commands on distillation."""

import os
import sys
from dataclasses import asdict, replace

from quoth.access.context import Context, open_home
from quoth.access.gate import AGENT, refuse_agent
from quoth.access.identity import identify
from quoth.capture import ingest as capture_backfill
from quoth.capture.store_turns import as_recorder
from quoth.doors.cli.command import YES, Args, command, flag, opened, option
from quoth.doors.cli.commands.capture import BACKFILL, may_read
from quoth.doors.cli.output import accepts, confirm, say, say_memories, warn
from quoth.doors.cli.terminal import progress
from quoth.errors import Invalid
from quoth.learning.distill import configure as distill_configure
from quoth.learning.distill import consolidate as distill_consolidate
from quoth.learning.distill import estimate, queue, run
from quoth.learning.distill.backends import BACKENDS, CREDENTIALS, Backend
from quoth.learning.distill.configure import payer
from quoth.learning.distill.run import tidy_lessons
from quoth.ledger.text import counted

_CHOICES = ("backend", "model", "url", "command", "prompt_by", "key_env", "env")
_DECLINED = (
    "Distillation is off, so no tokens are spent in the background. `quoth configure` turns it on. "
    "Or run `quoth skill install`, and type `/quoth learn` in your host when it suits you."
)


@command(
    option("--backend", choices=BACKENDS, help="by default, the first that this machine has"),
    option("--model", default="", help="if not the back end's usual one"),
    option("--url", default="", help="an API's address, such as http://localhost:8080/v1"),
    option("--key-env", metavar="NAME", help="the variable that holds an API's key"),
    option("--command", default="", help="a program and its arguments, as one word"),
    option("--prompt-by", metavar="HOW", help="to a command: stdin, argument or file:FLAG"),
    option("--env", action="append", default=[], metavar="NAME", help="a variable it needs"),
    option("--daily-tokens", type=int, metavar="N", help="the most to spend in a day"),
    flag("--test", "prove that it works; a new choice is saved only if it does"),
    flag("--off", "stop distilling, and delete the saved key"),
    YES,
)
def configure(args: Args) -> None:
    """Redacted excerpts of your sessions then go to that model, which spends your tokens."""
    with _as_owner() as ctx:
        if args.off:
            distill_configure.switch_off(ctx)
            return say(args, {"backend": "off"}, "Distillation is off.")
        cap = ctx.config["distil.daily_tokens"] if args.daily_tokens is None else args.daily_tokens
        if cap < 0:
            raise Invalid("The daily cap cannot be negative.")
        is_on = ctx.config["distil.backend"] != "off"
        is_new = any(getattr(args, name) for name in _CHOICES) or not is_on
        backend = _chosen(ctx, args) if is_new else Backend.configured(ctx.home, ctx.config)
        if is_new and not confirm(args, _question(backend, cap)):
            return say(args, {"backend": ctx.config["distil.backend"]}, "Nothing was changed.")
        if args.test:
            distill_configure.prove(ctx, backend)
        if is_new:
            distill_configure.save(backend)
        if args.daily_tokens is not None:
            distill_configure.set_cap(ctx, cap)
    lines = [f"Sessions are distilled through {backend.name}, with up to {cap:,} tokens a day."]
    if is_new:
        lines.append(f"What it needs to sign in is in {os.path.join(ctx.home, CREDENTIALS)}.")
    lines += ["It works." if args.test else "`quoth configure --test` tries it."]
    found = backend.settings() | {"daily_tokens": cap, "tested": args.test}
    return say(args, found, "\n".join(lines))


def offer(args: Args) -> None:
    """For `setup`. It asks once, and only at a terminal."""
    if identify("cli") == AGENT:
        return None
    name = distill_configure.detect()
    with opened(args) as ctx:
        if ctx.config["distil.backend"] != "off" or distill_configure.was_offered(ctx):
            return None
        if not name or name == "openai" or args.yes or not sys.stdin.isatty():
            return print(_DECLINED)
        timeout = ctx.config["distil.timeout_seconds"]
        backend = distill_configure.complete(Backend(ctx.home, name, timeout_seconds=timeout))
        sessions = estimate.waiting(ctx)
        first = estimate.first_batch(ctx, sessions)
        print(_estimate(sessions, first))
        if not accepts(args, _question(backend, ctx.config["distil.daily_tokens"]), usual=False):
            distill_configure.note_offered(ctx)
            return print(_DECLINED)
        distill_configure.prove(ctx, backend)
        distill_configure.save(backend)
        distill_configure.note_offered(ctx)
        run.queue_in_background(first)
    print(f"Sessions are distilled through {name}. `quoth configure --off` stops that.")
    if older := len(sessions) - len(first):
        print(f"`quoth backfill distil` also reads {counted(older, 'older session')}.")
    return None


def _estimate(sessions: list[run.Waiting], first: list[run.Waiting]) -> str:
    text = "\nWith a model, quoth also learns your preferences, decisions and gotchas."
    if not sessions:
        return f"{text} A session takes a few thousand tokens."
    usual = sum(each.tokens for each in sessions) // len(sessions)
    daily = estimate.daily_tokens(sessions)
    text += (
        f" Going by {counted(len(sessions), 'session')} of this project, that takes about "
        f"{round(usual, -2):,} tokens a session, and {round(daily, -2):,} on a working day."
    )
    if first:
        text += (
            f" It would start now with {counted(len(first), 'past session')}, newest first, for "
            f"about {round(sum(each.tokens for each in first), -2):,} tokens."
        )
    return text


@command(
    option("--submit", metavar="FILE", help="the JSON that the digest asks for; - for stdin"),
    option("--session", metavar="ID", help="by default this one, or else the last"),
    flag("--past", "the sessions that no model has read, newest first"),
)
def consolidate(args: Args) -> None:
    """Prints a digest; what the agent hands back passes the evidence check. No back end is used."""
    with opened(args) as ctx:
        if not args.submit:
            found = distill_consolidate.digest(ctx, args.session, past=args.past)
            return say(args, found, found["digest"] or "Nothing new has been said.")
        with open(0 if args.submit == "-" else args.submit, "rb") as file:
            answer = file.read().decode("utf-8-sig", "replace")
        kept = distill_consolidate.submit(ctx, answer, args.session, past=args.past)
        return say_memories(args, kept, "Nothing new was kept.")


@command()
def tidy(args: Args) -> None:
    """The back end merges duplicates and retires what was reversed, as it does by itself now and
    then. It spends tokens. What it would do to your own words waits for your review."""
    with opened(args) as ctx:
        refuse_agent(ctx.role, "spend your tokens")
        Backend.configured(ctx.home, ctx.config)
        say_memories(args, tidy_lessons(as_recorder(ctx), now=True), "Nothing needed tidying.")


def _as_owner() -> Context:
    role = identify("cli")
    refuse_agent(role, "spend your tokens")
    return open_home(None, role=role)


def _chosen(ctx: Context, args: Args) -> Backend:
    is_on = ctx.config["distil.backend"] != "off"
    implied = "command" if args.command else "openai" if args.url else None
    name = (
        args.backend
        or implied
        or (ctx.config["distil.backend"] if is_on else distill_configure.detect())
    )
    if not name:
        raise Invalid("Found no claude, codex or API key. Give a server's --url, or a --command.")
    if args.key_env and not os.environ.get(args.key_env):
        raise Invalid("--key-env takes the name of a variable that is set, such as MY_API_KEY.")
    # With no back end named, what is not given stays as it is.
    stays = is_on and not (args.backend or implied)
    now = Backend.configured(ctx.home, ctx.config) if stays else Backend(ctx.home, name)
    changes = {n: getattr(args, n) for n in ("model", "url", "command", "prompt_by")}
    changes["key"] = os.environ.get(args.key_env or "", "").strip()
    changes["timeout_seconds"] = ctx.config["distil.timeout_seconds"]
    return distill_configure.complete(
        replace(now, **{n: v for n, v in changes.items() if v}), args.env
    )


def _question(backend: Backend, cap: int) -> str:
    return (
        f"Have {backend.name} distil lessons from your sessions? It is sent redacted excerpts, and "
        f"spends up to {cap:,} tokens a day, paid by {payer(backend)}."
    )


@command(*BACKFILL, flag("--estimate", "store the turns and give the cost, but spend nothing"))
def distil(args: Args) -> int:
    """It gives the cost before spending, keeps to the daily cap, and goes on where it stopped."""
    with opened(args) as ctx:
        refuse_agent(ctx.role, "spend your tokens")
        if not args.estimate:  # the cost can be had before there is a back end
            Backend.configured(ctx.home, ctx.config)
        if paths := capture_backfill.find_past(ctx, args.everywhere, unread=True):
            if not may_read(args, paths):
                return 1
            with progress("Reading") as update:
                report = capture_backfill.backfill(ctx, paths, progress=update)
            for path, reason in report.failed.items():
                warn(f"Cannot read {path}: {reason}")
        sessions = estimate.waiting(ctx, everywhere=args.everywhere)
        tokens = sum(each.tokens for each in sessions)
        is_sampled = not all(each.is_read for each in sessions)
        found = {"waiting": len(sessions), "estimate": tokens, "sampled": is_sampled}
        cost = f"{len(sessions):,}, at about {tokens:,} tokens"
        if is_sampled:
            cost = f"up to {cost}, going by a sample"
        left = max(queue.left_today(ctx), 0)
        cost = f"Sessions to distil: {cost}. Today's cap leaves {left:,}."
        if args.estimate or not sessions:
            say(args, found, cost)
            return 0
        warn(cost)
        if not confirm(args, f"Spend them through {ctx.config['distil.backend']}?"):
            return 1
        with progress("Distilling") as update:
            done = run.distil_past(sessions, update)
    text = f"Sessions distilled: {done.sessions:,}. Memories kept: {done.memories:,}."
    if done.left:
        text += f"\nSessions left for the next run: {done.left:,}. {done.why}"
    elif done.why:
        text += f"\nThe lessons were not tidied. {done.why}"
    say(args, asdict(done) | found, text)
    return int(bool(done.why))
