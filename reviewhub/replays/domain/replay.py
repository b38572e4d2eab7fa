"""One replay: all that the player and the exported tests need, as JSON. It holds no password."""

import hashlib
import re
from enum import StrEnum
from typing import Annotated, Literal, Self
from urllib.parse import unquote

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from reviewhub.reviews.domain.recordings import Action, LocatorPart, WindowSize

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_PAGE_ACTIONS = (Action.OPEN, Action.ARRIVE, Action.RELOAD)


class ReplayResult(StrEnum):
    STILL_WRONG = "still_wrong"
    NOW_RIGHT = "now_right"
    COULD_NOT_REPLAY = "could_not_replay"


def _plain_selectors(locator: list[LocatorPart]) -> list[LocatorPart]:
    """Playwright reads these values as part of a selector."""
    for part in locator:
        if part.by in ("role", "tag", "id", "next") and not _WORD.fullmatch(part.value):
            raise ValueError("an element has a name that Playwright cannot use")
    return locator


def _inside(path: str) -> str:
    segments = re.split(r"[/\\?#]", unquote(path))
    if not path.startswith("./") or ".." in map(str.strip, segments) or not path.isprintable():
        raise ValueError("a page is outside the app's address")
    return path


ReplayLocator = Annotated[list[LocatorPart], AfterValidator(_plain_selectors)]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class ReplayStep(_Frozen):
    action: Action
    words: str
    locator: ReplayLocator = []
    value: str = Field(
        "",
        description="The typed text, the option's label or the key. With `open`, a path from the "
        "app's address; with `arrive`, a pattern for it; with `fill_secret`, a variable's name",
    )

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if self.action is Action.UPLOAD:
            raise ValueError("a step chooses a file, which was not recorded")
        if self.action is Action.OPEN:
            _inside(self.value)
        if not self.locator and self.action not in (*_PAGE_ACTIONS, Action.PRESS):
            raise ValueError("a step names no element")
        return self


class ReplayExpectation(_Frozen):
    kind: Literal["text", "value", "absent"]
    words: str
    page: str = Field("", description="A pattern for the address where it holds")
    locator: ReplayLocator = Field(
        min_length=1, description="The element. With `absent`, a neighbour that must be there"
    )
    text: str = Field("", description="The element's whole text or value")
    absent: list[ReplayLocator] = Field([], description="None of these may find anything")


class Replay(_Frozen):
    finding_id: int
    title: str
    window: WindowSize
    sign_in: list[ReplayStep] = []
    steps: list[ReplayStep] = Field(min_length=1, description="The first opens the start page")
    expectation: ReplayExpectation
    contract_id: int | None = Field(None, description="The contract that it became")

    @property
    def secret_names(self) -> list[str]:
        steps = (*self.sign_in, *self.steps)
        return sorted({step.value for step in steps if step.action is Action.FILL_SECRET})

    @property
    def digest(self) -> str:
        """Changes with what is played, so that earlier results can be told from later ones."""
        played = self.model_dump_json(exclude={"title", "contract_id"})
        return hashlib.sha256(played.encode()).hexdigest()
