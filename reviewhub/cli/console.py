"""Argument parsing and output that the commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from typing import NoReturn


class OneLineParser(ArgumentParser):
    """Names the fault without the usage text around it."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"reviewhub: {message}\n")


def filled(text: str) -> str:
    """An unset variable in CI would otherwise pass for a flag that was left out."""
    if not text.strip():
        raise ArgumentTypeError("is empty")
    return text


def say(line: str) -> None:
    # A runner's locale may lack a letter of a name, and the rest must still be sent.
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))
