"""Making a replay from what the probe recorded, free of the address where that was."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from pydantic import ValidationError

from reviewhub.recipes.domain.sign_in import SignInLine
from reviewhub.replays.domain.replay import Replay, ReplayExpectation, ReplayStep
from reviewhub.reviews.domain import expectations
from reviewhub.reviews.domain.expectations import Expectation, ExpectationKind
from reviewhub.reviews.domain.recordings import (
    Action,
    LocatorPart,
    PointedElement,
    RecordedStep,
    Recording,
    WindowSize,
)

# For a secret field outside the recipe's sign-in. The recipe's password is not used there, since
# the pull's code can say what was recorded.
OTHER_SECRET = "REPLAY_SECRET"
_USUAL_WINDOW = WindowSize(width=1280, height=720)
_SIDES = range(200, 4001)
_PAGES = (Action.OPEN, Action.ARRIVE, Action.RELOAD)


class NotReplayable(ValueError):
    """Says why, in a sentence."""


def build(
    *,
    finding_id: int,
    title: str,
    recording: Recording,
    expectation: Expectation | None,
    visited: Iterable[str] = (),
    sign_in: Sequence[SignInLine] = (),
    contract_id: int | None = None,
) -> Replay:
    """`visited` are the addresses of the environments that the finder opened."""
    if expectation is None or recording.element is None:
        raise NotReplayable(
            "Its finder has not pointed at an element and said what it should show."
        )
    paths = [step.value for step in recording.steps if step.action in _PAGES and step.value]
    last_page = recording.page or (paths[-1] if paths else "")
    if not last_page:
        raise NotReplayable("Its finder kept neither a page nor the steps to one.")
    root = root_of([*paths, last_page], visited)
    recorded = recording.steps or [RecordedStep(action=Action.OPEN, value=last_page)]
    if sign_in:
        recorded = _after_sign_in(recorded, root + sign_in[0].target.removeprefix("/"))
    window = recording.window or _USUAL_WINDOW
    try:
        return Replay(
            finding_id=finding_id,
            title=title,
            window=window if window.width in _SIDES and window.height in _SIDES else _USUAL_WINDOW,
            sign_in=[_sign_in_step(line) for line in sign_in],
            steps=list(_steps(recorded, root)),
            expectation=_expected(expectation, recording.element, _pattern(last_page, root)),
            contract_id=contract_id,
        )
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise NotReplayable(f"It cannot be replayed: {cause}.") from None


def root_of(paths: Sequence[str], visited: Iterable[str]) -> str:
    """The longest folder of a visited address that holds every page."""
    folders = {"/"}
    for path in (urlsplit(address).path for address in visited):
        folders |= {path.rstrip("/") + "/", path[: path.rfind("/") + 1]}
    holding = (folder for folder in folders if all(path.startswith(folder) for path in paths))
    return max(holding, key=len)


def _after_sign_in(steps: list[RecordedStep], sign_in_page: str) -> list[RecordedStep]:
    """The recipe signs in instead, so the finder's own sign-in and user name are left out."""
    page, has_signed_in = "", False
    for index, step in enumerate(steps):
        if step.action in _PAGES:
            page = step.value
        is_there = page.rstrip("/") == sign_in_page.partition("?")[0].rstrip("/")
        if has_signed_in and not is_there:
            return steps[index:]
        has_signed_in |= is_there and step.action is Action.FILL_SECRET
    return steps


def _steps(recorded: list[RecordedStep], root: str) -> Iterator[ReplayStep]:
    first, *rest = recorded
    if first.action not in _PAGES:
        first, rest = RecordedStep(action=Action.OPEN, value=root), recorded
    yield _step(RecordedStep(action=Action.OPEN, value=first.value), root)
    for step, following in zip(rest, [*rest[1:], None], strict=False):
        # A page that sent the browser straight on may be gone before it is looked for.
        if not (step.action is Action.ARRIVE and following and following.action is Action.ARRIVE):
            yield _step(step, root)


def _step(step: RecordedStep, root: str) -> ReplayStep:
    if step.action not in _PAGES:
        is_secret = step.action is Action.FILL_SECRET
        value = OTHER_SECRET if is_secret else step.value
        return ReplayStep(action=step.action, words=str(step), locator=step.locator, value=value)
    path = step.value.removeprefix(root)
    values = {Action.OPEN: f"./{path}", Action.ARRIVE: _pattern(step.value, root)}
    words = str(step.model_copy(update={"value": f"/{path}"}))
    return ReplayStep(action=step.action, words=words, value=values.get(step.action, ""))


def _pattern(page: str, root: str) -> str:
    """For the end of an address, in Python and JavaScript alike.

    A part with a digit is taken for an id, which differs in a fresh environment. Queries are not
    recorded. The root's own page has no path to look for.
    """
    path, _, route = page.removeprefix(root).partition("#")

    def loosely(text: str) -> str:
        return "/".join(
            "[^/?#]+" if re.search(r"\d", part) else re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", part)
            for part in text.rstrip("/").split("/")
        )

    if route:
        return f"#{loosely(route)}/?([?&]|$)"
    return f"^[^?#]*/{loosely(path)}/?([?#;]|$)" if path else ""


def _sign_in_step(line: SignInLine) -> ReplayStep:
    if line.verb == "open":
        return ReplayStep(action=Action.OPEN, words=f"Open {line.target}", value=f".{line.target}")
    if line.verb == "click":
        button = LocatorPart(by="role", value="button", name=line.target)
        return ReplayStep(action=Action.CLICK, words=f"Click {button}", locator=[button])
    field = LocatorPart(by="label", value=line.target)
    return ReplayStep(
        action=Action.FILL_SECRET if line.secret else Action.FILL,
        words=f"Fill {field} with " + (f"${line.secret}" if line.secret else f"“{line.text}”"),
        locator=[field],
        value=line.secret or line.text,
    )


def _expected(expectation: Expectation, element: PointedElement, page: str) -> ReplayExpectation:
    if fault := expectations.fault(expectation, element):
        raise NotReplayable(fault)
    words = expectation.in_words(element)
    if expectation.should is ExpectationKind.BE_ABSENT:
        absent = element.absent_locators
        return ReplayExpectation(
            kind="absent", words=words, page=page, locator=element.landmark, absent=absent
        )
    return ReplayExpectation(
        kind="value" if element.holds == "value" else "text",
        words=words,
        page=page,
        locator=element.locator,
        text=expectation.text,
    )
