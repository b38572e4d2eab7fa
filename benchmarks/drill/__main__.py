"""Runs ReviewHub through crashes and a failing forge, and checks that nothing was lost or wrong."""

import argparse
import signal
import sys
import time
from pathlib import Path

from benchmarks.drill.run import Drill
from benchmarks.drill.scenes import Scenes
from benchmarks.drill.servers import MissingProgram

MODES = ("embedded", "celery")
MAX_BREACHES_SHOWN = 20


def main():
    options = _options()
    # As an exception, so that the servers are stopped and the directory is removed.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        held = [
            part(options, mode)
            for mode in ([options.mode] if options.mode else MODES)
            for name, part in (("storm", _storm), ("scenes", _scenes))
            if options.only in (None, name)
        ]
    except MissingProgram as cause:
        return str(cause)
    return 0 if all(held) else 1


def _storm(options, mode):
    size = f"{options.events} events over {options.pulls} pulls"
    print(f"== {mode}: {size}, seed {options.seed}", flush=True)
    return _holds(Drill(options, mode))


def _scenes(options, mode):
    print(f"== {mode}: a full disk, a slow forge and a clock set back", flush=True)
    return _holds(Scenes(options, mode))


def _holds(drill):
    began = time.monotonic()
    try:
        drill.run()
    except AssertionError as cause:
        drill.breaches.append(f"The drill could not go on: {cause}")
    for group, counts in sorted(drill.counts().items()):
        print(f"{group}: " + "; ".join(f"{name} {n}" for name, n in counts.most_common()))
    for name, value in drill.checks.items():
        print(f"{name}: {value}")
    for breach in drill.breaches[:MAX_BREACHES_SHOWN]:
        print(f"BREACH {breach}")
    print(f"Breaches: {len(drill.breaches)}, in {time.monotonic() - began:.0f} s\n", flush=True)
    return not drill.breaches


def _options():
    parser = argparse.ArgumentParser(prog="scripts/drill", description=__doc__)
    add = parser.add_argument
    add("--mode", choices=MODES, help="SQLite alone, or PostgreSQL, Redis and Celery; else both")
    add("--only", choices=("storm", "scenes"), help="random events and crashes, or lasting faults")
    add("--seed", type=int, default=1)
    add("--events", type=int, default=2000)
    add("--pulls", type=int, default=200)
    add("--poll-seconds", type=float, default=30, help="the length of a sweep")
    add("--seconds", type=float, default=80, help="what the events are spread over, at the least")
    add("--no-kills", dest="kills", action="store_false", help="only the forge and webhooks fail")
    add("--logs", type=Path, metavar="DIRECTORY", help="keep the servers' logs here")
    options = parser.parse_args()
    if not 1 <= options.pulls <= options.events:
        parser.error("Give at least one pull, and at least one event for each.")
    if not (0 < options.poll_seconds <= 60 and 0 <= options.seconds <= 3600):
        parser.error("--poll-seconds must be above 0 and at most 60, and --seconds from 0 to 3600.")
    return options


if __name__ == "__main__":
    sys.exit(main())
