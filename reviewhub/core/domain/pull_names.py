"""Parsing references to a pull: URLs and [HOST/]PATH#12."""

import re
from dataclasses import dataclass

_NUMBER = r"([1-9]\d{0,8})"
_PATH = r"(\w[\w.:-]*(?:/[\w.-]+)+?)"
_SHORT = re.compile(rf"{_PATH} ?[#!]{_NUMBER}", re.ASCII)
# As GitHub, Gitea and GitLab spell it, perhaps with a tab or a comment's anchor after it.
_ADDRESS = re.compile(
    rf"(?:https?://)?{_PATH}(?:/-)?/(?:pulls?|merge_requests)/{_NUMBER}(?:[/?#]\S*)?",
    re.ASCII | re.IGNORECASE,
)
_OWN_PAGE = re.compile(rf"/pulls/{_NUMBER}/?(?:[?#]\S*)?", re.ASCII)
_LONGEST = 2000


@dataclass(frozen=True, slots=True)
class PullName:
    # [HOST/]PATH
    repository: str
    number: int


def parse(text: str) -> PullName | None:
    if len(text) > _LONGEST:
        return None
    match = _ADDRESS.fullmatch(text) or _SHORT.fullmatch(text)
    return PullName(match[1], int(match[2])) if match else None


def own_page(text: str, *, base_url: str) -> int | None:
    """The id in the address of a pull's page in ReviewHub."""
    match = _OWN_PAGE.fullmatch(text.removeprefix(base_url)) if text.startswith(base_url) else None
    return int(match[1]) if match else None


class UnknownPull(LookupError):
    pass


class NotAPullsName(LookupError):
    pass
