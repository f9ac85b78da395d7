"""A newcomer's wait: the models' download, and then a real history from nothing to hints.

python benchmarks/first_reading.py [NAME_OR_FOLDER]
"""

import sys
import tempfile
from pathlib import Path

from harness import Report, cache_folder
from harness.data import unpacked
from harness.histories import History
from sessions import bench_in, from_nothing


def main(name: str = "cli") -> int:
    report = Report("The first reading")
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        bench, hub = bench_in(Path(folder)), Path(folder, "hub")
        bench.env |= {"XDG_CACHE_HOME": folder, "HF_HUB_CACHE": str(hub)}
        from_nothing(report, bench, History(unpacked(name)))
        size = sum(file.stat().st_size for file in hub.glob("*/blobs/*")) / 1e6
        report.figure("the models' download", size, "MB", at_least=1, at_most=130)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
