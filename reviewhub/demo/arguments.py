"""The command's arguments. Free of Django, so that they are checked before anything is written."""

from argparse import ArgumentParser, ArgumentTypeError
from functools import partial

SUMMARY = "Serve a sample team's pulls and a small shop to check, on loopback only."
MAX_PULLS = 5_000_000


def add_to(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=partial(_up_to, 65535), default=8000, help="default: %(default)s"
    )
    parser.add_argument(
        "--pulls",
        type=partial(_up_to, MAX_PULLS),
        default=0,
        metavar="N",
        help="add copies, up to N pulls in all",
    )
    parser.add_argument("--reset", action="store_true", help="start from fresh sample data")


def _up_to(most: int, text: str) -> int:
    if not (text.isdecimal() and int(text) <= most):
        raise ArgumentTypeError(f"must be a whole number from 0 to {most}, not {text!r}.")
    return int(text)
