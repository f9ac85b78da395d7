"""How fast a warm search is among 100,000 turns. `--full` adds a million.

The text is real and most vectors are synthetic. `hooks.py` times the prompt hook, and `peers.py`
whole searches and embedding.
"""

import gzip
import json
import sys
from statistics import median, quantiles

from harness import Report, data_folder, filled
from harness.doors import Python

# A note means that meaning was not searched, and then the time says nothing.
_SEARCH = "(note := agent.search({!r}, deep=True, rerank={}).note) and sys.exit(note)"


def questions() -> list[str]:
    """Sixty of each conversational set's."""
    found = []
    for name in ("locomo", "longmemeval"):
        with gzip.open(data_folder() / f"recall/{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            asked = (q["text"] for line in file for q in json.loads(line)["questions"])
            found += [next(asked) for _ in range(60)]
    return found


def warm_search(report: Report, asked: list[str], count: int) -> None:
    with filled(0, turns=count, embedded=True) as bench:
        bench.warm()
        with Python.of(bench) as python:
            plain, reranked = (
                [python.call(_SEARCH.format(q, on)) for q in some]
                for on, some in ((False, asked[::2]), (True, asked[1::2]))
            )
    name = f"search, {count:,} turns"
    if count > 100_000:
        slow, note = quantiles(reranked, n=20)[-1], f"median {median(reranked):.0f} ms"
        report.figure(f"{name}, 95th percentile", slow, "ms", at_most=300, note=note)
    else:
        report.figure(f"{name}, before reranking", median(plain), "ms", at_most=20)
        report.figure(f"{name}, with it", median(reranked), "ms", at_most=120)


def main() -> int:
    report, asked = Report("Recall's speed"), questions()
    for count in (100_000, *[1_000_000] * ("--full" in sys.argv)):
        warm_search(report, asked, count)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
