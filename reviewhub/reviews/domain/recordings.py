"""What the probe recorded for a finding. The pull's own code can send one, so all is untrusted."""

import re
from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from reviewhub.reviews.domain.visits import TEXT_LIMIT, add_errors, add_pages

MAX_STEPS = 50
MAX_PROBLEMS = 10
LONGEST_NAME = 100
# Control characters, and those that reorder text. Joiners stay: names in some scripts need them.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_Item = TypeVar("_Item")


def _plain(text: str) -> str:
    return _UNSAFE.sub(" ", text.replace("\r\n", "\n"))


def _line(text: str) -> str:
    return _plain(text).replace("\n", " ")


def _path(text: str) -> str:
    return "".join(add_pages([], [text]))


_Name = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(_line)]
_Text = Annotated[str, Field(max_length=TEXT_LIMIT), AfterValidator(_plain)]
_Problems = Annotated[
    list[_Text], Field(max_length=MAX_PROBLEMS), AfterValidator(lambda sent: add_errors([], sent))
]


class _Value(BaseModel):
    model_config = ConfigDict(extra="ignore")


class LocatorPart(_Value):
    """One call of Playwright's, made on the part before it. Texts match exactly."""

    # `next` is the element straight after the part before, if it has this tag.
    by: Literal["test_id", "role", "label", "placeholder", "text", "tag", "id", "next"]
    value: _Name = Field(min_length=1)
    name: _Name = Field("", description="With a role: the accessible name")
    has_text: _Name = Field("", description="Keeps the matches that contain this text")
    nth: int | None = Field(None, ge=0, le=100_000, description="Which match, counting from 0")
    among: int | None = Field(None, ge=1, le=100_001, description="With `nth`: how many matched")

    def __str__(self) -> str:
        words = {
            "test_id": f"test id “{self.value}”",
            "role": self.value + (f" “{self.name}”" if self.name else ""),
            "tag": f"<{self.value}>",
            "id": f"#{self.value}",
        }.get(self.by, f"“{self.value}”")
        words += f" with “{self.has_text}”" if self.has_text else ""
        return words if self.nth is None else f"{words} (number {self.nth + 1})"


# Outermost first.
_Locator = Annotated[list[LocatorPart], Field(max_length=3)]


def _in_words(locator: list[LocatorPart]) -> str:
    if locator and locator[-1].by == "next":
        return f"the value after {_in_words(locator[:-1])}"
    return " in ".join(map(str, reversed(locator)))


class Action(StrEnum):
    OPEN = "open"
    # The step before led to another page.
    ARRIVE = "arrive"
    RELOAD = "reload"
    CLICK = "click"
    FILL = "fill"
    FILL_SECRET = "fill_secret"
    SELECT = "select"
    CHECK = "check"
    UNCHECK = "uncheck"
    PRESS = "press"
    UPLOAD = "upload"


_WORDING = {
    Action.OPEN: "Open {value}",
    Action.ARRIVE: "Arrive at {value}",
    Action.RELOAD: "Reload {value}",
    Action.CLICK: "Click {target}",
    Action.FILL: "Fill {target} with",
    Action.FILL_SECRET: "Fill {target} with a secret, which was not recorded",
    Action.SELECT: "Choose “{value}” in {target}",
    Action.CHECK: "Tick {target}",
    Action.UNCHECK: "Untick {target}",
    Action.PRESS: "Press {value} in {target}",
    Action.UPLOAD: "Choose a file for {target}",
}


class RecordedStep(_Value):
    action: Action
    locator: _Locator = []
    value: _Text = Field("", description="The path, the typed text, the option's label or the key")

    @model_validator(mode="after")
    def _keep_what_the_action_takes(self) -> Self:
        if self.action in (Action.OPEN, Action.ARRIVE, Action.RELOAD):
            self.value = _path(self.value)
        elif self.action not in (Action.FILL, Action.SELECT, Action.PRESS):
            self.value = ""
        return self

    @property
    def typed(self) -> str | None:
        return self.value if self.action is Action.FILL else None

    @property
    def lead(self) -> str:
        """The step in words, up to what was typed."""
        target = _in_words(self.locator) or "the page"
        return _WORDING[self.action].format(target=target, value=_line(self.value))

    def __str__(self) -> str:
        return self.lead if self.typed is None else f"{self.lead} “{_line(self.typed)}”"


class PointedElement(_Value):
    locator: _Locator = Field(min_length=1)
    text: _Text = Field("", description="What it showed")
    holds: Literal["text", "value", "nothing"] = Field("text", description="Where `text` is read")
    text_locator: _Locator = Field([], description="Finds it by its text, if nothing else has it")
    landmark: _Locator = Field([], description="Something near it, which stays if it is removed")

    @property
    def place(self) -> str:
        return _in_words(self.locator)

    @property
    def name(self) -> str:
        return _in_words(self.text_locator or self.locator)

    @property
    def landmark_in_words(self) -> str:
        return _in_words(self.landmark)

    @property
    def can_show(self) -> bool:
        """Not if its text was cut, or names it: correcting the text would lose the element."""
        names = {name for part in self.locator for name in (part.name, part.has_text)}
        names |= {part.value for part in self.locator if part.by in ("text", "label")}
        is_named_by_text = bool(self.text) and self.text in names
        return self.holds != "nothing" and len(self.text) < TEXT_LIMIT and not is_named_by_text

    @property
    def absent_locators(self) -> list[list[LocatorPart]]:
        """All must find nothing. A position is no use: the next element moves into it."""
        found = [self.locator] + [self.text_locator] * (self.text_locator != self.locator)
        return [each for each in found if each and all(part.nth is None for part in each)]

    @property
    def can_be_absent(self) -> bool:
        return bool(self.landmark and self.absent_locators)

    def __str__(self) -> str:
        is_control = bool(self.text_locator and self.text_locator[-1].name)
        place = self.name if is_control else self.place
        is_said = not self.text or f"“{self.text}”" in place
        return place if is_said else f"“{_line(self.text)}”, {place}"


class WindowSize(_Value):
    width: int = Field(ge=0, le=100_000)
    height: int = Field(ge=0, le=100_000)

    def __str__(self) -> str:
        return f"{self.width} by {self.height} pixels"


class Recording(_Value):
    steps: list[RecordedStep] = Field([], max_length=MAX_STEPS)
    # There were earlier steps, which the probe let go.
    is_cut: bool = False
    page: Annotated[_Text, AfterValidator(_path)] = ""
    window: WindowSize | None = None
    element: PointedElement | None = None
    errors: _Problems = []
    failed_requests: _Problems = []

    @property
    def steps_in_words(self) -> str:
        return "\n".join(f"{number}. {step}" for number, step in enumerate(self.steps, start=1))

    def edited(self, kept: Collection[str], values: Mapping[str, str]) -> "Recording":
        """Parts go by their field's name, and a list's items by that and a position: `steps-0`."""

        def among(name: str, items: list[_Item]) -> list[_Item]:
            return [item for index, item in enumerate(items) if f"{name}-{index}" in kept]

        steps = [
            step
            if step.typed is None
            else RecordedStep(
                action=step.action,
                locator=step.locator,
                value=values.get(f"steps-{index}", step.value).replace("\r\n", "\n"),
            )
            for index, step in enumerate(self.steps)
        ]
        return Recording(
            steps=among("steps", steps),
            page=self.page if "page" in kept else "",
            window=self.window if "window" in kept else None,
            element=self.element if "element" in kept else None,
            errors=among("errors", self.errors),
            failed_requests=among("failed_requests", self.failed_requests),
        )
