import sys

from quoth.worker.process import run

run(sys.argv[1])
