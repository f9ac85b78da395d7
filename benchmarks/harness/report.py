"""Each figure beside its target, in one form for all benchmarks."""

import os
import platform

from harness.timing import QUICK, Timing

MISSED = 3  # an exit code, apart from those of a script that breaks off


def sized(count: int) -> int:
    """The count of something slow to make, which a quick run cuts to a hundredth."""
    return count // 100 if QUICK else count


class Report:
    def __init__(self, title: str) -> None:
        self.missed: list[str] = []
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        print(f"\n{title} ({machine}, Python {platform.python_version()})")
        if QUICK:
            print("  A quick run: sizes are smaller than they are said to be, and no target holds.")

    def figure(
        self,
        name: str,
        value: float,
        unit: str = "",
        *,
        at_most: float | None = None,
        at_least: float | None = None,
        note: str = "",
    ) -> None:
        if QUICK:
            at_most = at_least = None
        met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
        limits = (("at most", at_most), ("at least", at_least))
        target = ", ".join(f"{word} {limit:g}" for word, limit in limits if limit is not None)
        verdict = ("met" if met else "MISSED") if target else ""
        shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        print(
            f"  {name:<44}{shown:>9} {unit:<14}{target:<18}{verdict:<8}{note}".rstrip(), flush=True
        )
        if not met:
            self.missed.append(name)

    def process(
        self, name: str, timing: Timing, *, starts: float | None = None, mb: float | None = None
    ) -> None:
        """A whole process, against at most so many bare starts and megabytes."""
        note = f"{timing.ms:.1f} ms, {timing.cpu_ratio:.2f} in CPU time, {timing.peak_mb:.0f} MB"
        self.figure(name, timing.ratio, "bare starts", at_most=starts, note=note)
        if mb is not None and timing.peak_mb > mb:
            self.figure(f"{name}, peak", timing.peak_mb, "MB", at_most=mb)

    def finish(self) -> int:
        """The exit code: `MISSED`, or 0."""
        met = "No target was checked." if QUICK else "Every target was met."
        print(f"Missed: {'; '.join(self.missed)}" if self.missed else met)
        return MISSED if self.missed else 0
