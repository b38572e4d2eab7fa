"""Why a change has the points that it has."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reason:
    text: str
    points: float
    # The rule's name; empty for the base score.
    rule: str = ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_name(path: str) -> str:
    return path.rpartition("/")[2]
