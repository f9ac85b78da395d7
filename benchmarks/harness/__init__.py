"""What every benchmark shares: an installed wheel, filled stores, timing and the report.

QUOTHTEST_DATA is the folder of public data, and QUOTHTEST_CACHE is where the installation and
the stores are kept between runs.
"""

from harness.install import cache_folder, installed
from harness.report import Report
from harness.stores import Bench, data_folder, filled, texts
from harness.timing import Command, Timing, interleave
from harness.vectors import embed_quickly

__all__ = [
    "Bench",
    "Command",
    "Report",
    "Timing",
    "cache_folder",
    "data_folder",
    "embed_quickly",
    "filled",
    "installed",
    "interleave",
    "texts",
]
