"""What health parts and checks give back."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OK, NOTE, FAULT = "ok", "note", "fault"


class Finding:
    """One line of `doctor`. Any FAULT makes it exit 1; a NOTE is only worth knowing."""

    def __init__(self, level: str, subject: str, message: str, fix: str = "") -> None:
        self.level = level
        self.subject = subject
        self.message = message
        self.fix = fix

    def to_json(self) -> dict[str, str]:
        return dict(vars(self))


class Report:
    """`status` or `stats`: the same facts as JSON and as labelled lines."""

    def __init__(self) -> None:
        self.data: dict[str, Any] = {}
        self.lines: list[tuple[str, str]] = []
        self.problems: list[Finding] = []

    def add(self, key: str, value: Any, line: str = "") -> None:
        """`value` goes in the JSON under `key`. With no `line`, the text leaves it out."""
        self.data[key] = value
        if line:
            self.lines.append((key.replace("_", " "), line))

    def problem(self, subject: str, message: str, fix: str = "", level: str = FAULT) -> None:
        """Something is failing. `doctor` reports it too."""
        self.problems.append(Finding(level, subject, message, fix))

    def to_json(self) -> dict[str, Any]:
        failures = [problem.to_json() for problem in self.problems]
        return {**self.data, "ok": not failures, "failures": failures}
