"""Whether search finds as much on PostgreSQL as on SQLite.

Each set of `recall_quality.py` is stored and asked on SQLite, moved to PostgreSQL, and asked again.
QUOTHTEST_POSTGRES is PostgreSQL's bin folder, and QUOTHTEST_DATA the folder of public data.
"""

import argparse
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import mean

from harness import Report
from recall_quality import SETS, haystacks, measures, search_quality

sys.path.append(str(Path(__file__).parent.parent / "tests" / "support"))

from cluster import PROGRAMS, running_cluster, schema_url

from quoth.access.identity import HOST_MARKERS
from quoth.access.projects import Place
from quoth.doors.api.client import Client
from quoth.ledger.store.move import move_to_postgres
from quoth.server.service import Service


def on_postgres(name, scratch, sliced, url):
    headline, found = SETS[name][0], []
    move_to_postgres(str(scratch / "store"), url)
    with closing(Service(str(scratch / "store"), url)) as service, service.connection() as db:
        for number, haystack in enumerate(haystacks(name, sliced)):
            memory = Client(service.own_context(db).at(Place(scratch / name / str(number))))
            asked = [measures(memory, question) for question in haystack["questions"]]
            found += [result[headline] for result in asked if headline in result]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--full", action="store_true", help="every haystack and question")
    args = parser.parse_args()
    if not PROGRAMS:
        sys.exit("Set QUOTHTEST_POSTGRES to the bin folder of a PostgreSQL with pgvector.")
    for marker in HOST_MARKERS:  # as a program of the user's, wherever this is started
        os.environ.pop(marker, None)
    report = Report("Recall on PostgreSQL against SQLite")
    with running_cluster() as cluster:
        for name in args.sets or ["locomo", "devmembench"]:
            with tempfile.TemporaryDirectory() as folder:
                (home := Path(folder, "store")).mkdir()
                (home / "config.toml").write_text("worker.enabled = false", encoding="utf-8")
                first = search_quality(name, home.parent, not args.full)[SETS[name][0]]
                url = schema_url(cluster.url, name)
                second = on_postgres(name, home.parent, not args.full, url)
            note = f"SQLite {mean(first):.3f}, PostgreSQL {mean(second):.3f}, of {len(first)}"
            apart = abs(mean(first) - mean(second))
            report.figure(f"{name}, {SETS[name][0]}", apart, "apart", at_most=0.02, note=note)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
