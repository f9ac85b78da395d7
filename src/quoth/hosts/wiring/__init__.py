"""One module for each host, with its `WIRING`: which files connect it to quoth, and how."""
