"""Asking a forge many things while someone waits."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from reviewhub.core.adapters.errors import ForgeError

AT_ONCE = 6
PATIENCE_SECONDS = 20

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")


def ask_about_each(
    subjects: Sequence[Subject], ask: Callable[[Subject], Answer]
) -> list[Answer | ForgeError]:
    """In the subjects' order. `ask` runs in other threads, so it must not use the database."""

    def answer(subject: Subject) -> Answer | ForgeError:
        try:
            return ask(subject)
        except ForgeError as error:
            return error

    pool = ThreadPoolExecutor(AT_ONCE)
    futures = [pool.submit(answer, subject) for subject in subjects]
    done, _ = wait(futures, timeout=PATIENCE_SECONDS)
    pool.shutdown(wait=False, cancel_futures=True)
    late = ForgeError("The forge did not get to it in time. Try again.")
    return [future.result() if future in done else late for future in futures]
