"""Argument parsing and output that the commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from typing import NoReturn


class OneLineParser(ArgumentParser):
    """Reports an error in one line, without the usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"reviewhub: {message}\n")


def filled(text: str) -> str:
    """Rejects an empty value, which an unset CI variable would otherwise pass silently."""
    if not text.strip():
        raise ArgumentTypeError("is empty")
    return text


def say(line: str) -> None:
    # A CI runner's locale may be unable to encode a name, which must not stop the upload.
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))
