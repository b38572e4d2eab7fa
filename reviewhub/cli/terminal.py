"""Running a command on a terminal of its own, and keeping what it showed."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import tty
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event

# Of each end of the output.
KEPT_BYTES = 500_000
# A terminal sends this by itself, when a shell asks where the cursor is.
_REPLY = re.compile(rb"\x1b\[[0-9;]*R")


@dataclass(frozen=True, slots=True)
class TerminalRecord:
    output: str
    # Whether anything was entered but `exit`. Keys are not kept, since some are never echoed.
    was_used: bool


def record(argv: Sequence[str], *, variables: Mapping[str, str], stop: Event) -> TerminalRecord:
    """Returns when the command ends, or `stop` is set."""
    keyboard = sys.stdin.fileno()
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, termios.tcgetwinsize(keyboard))
    before = termios.tcgetattr(keyboard)
    with subprocess.Popen(
        argv, stdin=theirs, stdout=theirs, stderr=theirs, env=variables, start_new_session=True
    ) as child:
        os.close(theirs)
        try:
            tty.setraw(keyboard)
            return _relay(keyboard, ours, child, stop)
        finally:
            # Flushed, so that nothing meant for the container reaches the reviewer's own shell.
            termios.tcsetattr(keyboard, termios.TCSAFLUSH, before)
            child.kill()
            os.close(ours)


def _relay(
    keyboard: int, ours: int, child: "subprocess.Popen[bytes]", stop: Event
) -> TerminalRecord:
    shown, line, was_used, is_cut = bytearray(), b"", False, False
    while not stop.is_set():
        readable, _, _ = select.select([keyboard, ours], [], [], 0.2)
        if (size := termios.tcgetwinsize(keyboard)) != termios.tcgetwinsize(ours):
            termios.tcsetwinsize(ours, size)
            child.send_signal(signal.SIGWINCH)
        if keyboard in readable:
            if not (keys := _read(keyboard)):
                break
            os.write(ours, keys)
            *entered, line = re.split(rb"[\r\n]", line[-100:] + keys)
            was_used |= any(_REPLY.sub(b"", each).strip() not in (b"", b"exit") for each in entered)
        if ours in readable:
            if not (output := _read(ours)):
                break
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
            shown += output
            is_cut |= len(shown) > 2 * KEPT_BYTES
            del shown[KEPT_BYTES:-KEPT_BYTES]
        elif child.poll() is not None:
            break
    if is_cut:
        shown[KEPT_BYTES:KEPT_BYTES] = b"\n[Some output is left out.]\n"
    return TerminalRecord(shown.decode(errors="replace"), was_used)


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 65_536)
    except OSError:
        # How Linux says that the other end has closed.
        return b""
