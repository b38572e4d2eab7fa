"""Python runs this in each process of the drill's installation. Monotonic time stays as it is."""

import os
import threading
import time
from pathlib import Path

import time_machine

_SIGNAL = Path(os.environ["DRILL_CLOCK_FILE"])


def _set_back():
    time_machine.travel(time.time() - 3600, tick=True).start()


def _await_signal():
    while not _SIGNAL.exists():
        time.sleep(0.1)
    _set_back()


def _watch():
    # A process forked after the signal has its parent's clock.
    if not _SIGNAL.exists():
        threading.Thread(target=_await_signal, daemon=True).start()


if _SIGNAL.exists():
    _set_back()
_watch()
os.register_at_fork(after_in_child=_watch)
