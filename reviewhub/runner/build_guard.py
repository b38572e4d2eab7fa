"""Runs a build, and ends it cleanly once standard input closes, as when the runner is killed.

A signalled `podman build` leaves its step running and its working containers behind. If the step
is killed instead, Podman sees a failed build and cleans up.

Usage: build_guard.py GRACE_SECONDS COMMAND...
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _descendants(child)


def _is_a_step(pid: int) -> bool:
    """A step is process 1 of a namespace of its own."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return any(line.startswith("NSpid:") and line.endswith("\t1") for line in lines)


def _end_when_input_closes(build: subprocess.Popen[bytes], grace_seconds: float) -> None:
    os.read(0, 1)
    deadline = time.monotonic() + grace_seconds
    while time.monotonic() < deadline and build.returncode is None:
        for pid in _descendants(build.pid):
            with suppress(OSError):
                if _is_a_step(pid):
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.1)
    build.terminate()


def main(grace_seconds: str, *command: str) -> int:
    build = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    threading.Thread(
        target=_end_when_input_closes, args=(build, float(grace_seconds)), daemon=True
    ).start()
    assert build.stdout
    # Passed on from here, since a closed pipe would kill the build too.
    while output := os.read(build.stdout.fileno(), 65536):
        with suppress(OSError):
            os.write(1, output)
    return build.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
