"""Measures real pages over HTTP, and background work, and prints Markdown tables."""

import argparse
import os
import signal
import sys
from pathlib import Path

from benchmarks.drill.servers import MissingProgram
from benchmarks.speed.hub import DATABASES
from benchmarks.speed.run import MEASURES, Benchmark
from benchmarks.speed.tables import SIZES


def main():
    options = _options()
    if os.getloadavg()[0] > os.cpu_count():
        print("The machine is busy. That distorts the ratios.", file=sys.stderr)
    # As an exception, so that the servers are stopped and their directory is removed.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        for table in Benchmark(options).tables():
            print(table, flush=True)
    except (MissingProgram, AssertionError) as cause:
        return f"The benchmark could not go on: {cause}"
    return 0


def _options():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    add = parser.add_argument
    sizes = "usual (50,000 pulls), large (500,000) or a number; else both"
    add("--size", nargs="+", type=_size, default=list(SIZES.values()), help=sizes)
    add("--database", nargs="+", choices=DATABASES, default=list(DATABASES), help="else both")
    add("--measure", nargs="+", choices=MEASURES, default=MEASURES, help="else all")
    add("--rounds", type=_count, default=100, help="requests for each page; %(default)s")
    add("--keep", type=Path, metavar="DIRECTORY", help="keep seeded data here between runs")
    options = parser.parse_args()
    if set(options.measure) == {"workers"} and "postgresql" not in options.database:
        parser.error("Celery's workers are measured on PostgreSQL only.")
    return options


def _size(text):
    return SIZES.get(text) or _count(text)


def _count(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


if __name__ == "__main__":
    sys.exit(main())
