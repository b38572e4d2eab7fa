"""The words for telling someone that it is their turn."""

from dataclasses import dataclass
from enum import StrEnum
from textwrap import shorten


class Topic(StrEnum):
    READY = "ready"
    FIX = "fix"
    DIGEST = "digest"
    TEST = "test"


class Medium(StrEnum):
    EMAIL = "email"
    CHAT = "chat"


class NoticeState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    DROPPED = "dropped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Message:
    """Plain text. Only the links are ours; the rest may hold anyone's words."""

    subject: str
    lines: tuple[str, ...]
    link: str
    opt_out_link: str


def one_line(text: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return shorten(printable, 200, placeholder="…")
