"""What every benchmark shares: an installed wheel, filled stores, timing and the report.

QUOTHTEST_DATA is the folder of public data, and QUOTHTEST_CACHE is where the installation and
the stores are kept between runs.
"""

from harness.data import data_folder, megabytes, session_rows, texts, transcripts, write_chats
from harness.install import cache_folder, installed, kept
from harness.report import Report, sized
from harness.stores import Bench, filled, kept_store, with_history
from harness.timing import Command, Timing, interleave, once

__all__ = [
    "Bench",
    "Command",
    "Report",
    "Timing",
    "cache_folder",
    "data_folder",
    "filled",
    "installed",
    "interleave",
    "kept",
    "kept_store",
    "megabytes",
    "once",
    "session_rows",
    "sized",
    "texts",
    "transcripts",
    "with_history",
    "write_chats",
]
