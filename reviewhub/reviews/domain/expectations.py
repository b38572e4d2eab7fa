"""What a finder says that the element they pointed at should do. Nothing is read from prose."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from reviewhub.reviews.domain.recordings import LocatorPart, PointedElement
from reviewhub.reviews.domain.visits import TEXT_LIMIT


class Should(StrEnum):
    SHOW = "show"
    BE_ABSENT = "be_absent"


class Expectation(BaseModel):
    model_config = ConfigDict(frozen=True)

    should: Should
    text: str = Field("", max_length=TEXT_LIMIT, description="With `show`: its whole text")

    def in_words(self, element: PointedElement) -> str:
        if self.should is Should.BE_ABSENT:
            return f"{element.name} should not be there"
        wanted = f"exactly “{self.text}”" if self.text else "nothing"
        return f"{element.place} should show {wanted}"


def tidy(text: str) -> str:
    """As Playwright compares texts."""
    return " ".join(text.replace("\u200b", "").replace("\u00ad", "").split())


def can_show(element: PointedElement) -> bool:
    """Not if its text was cut, or names it: correcting the text would then lose the element."""
    names = (
        name
        for part in element.locator
        for name in (part.name, part.has_text, part.value if part.by in ("text", "label") else "")
    )
    is_named_by_text = bool(element.text) and element.text in names
    return element.holds != "nothing" and len(element.text) < TEXT_LIMIT and not is_named_by_text


def absent_locators(element: PointedElement) -> list[list[LocatorPart]]:
    """All must find nothing. A position is no use: the next element moves into it."""
    found = [element.locator] + [element.text_locator] * (element.text_locator != element.locator)
    return [each for each in found if each and all(part.nth is None for part in each)]


def can_be_absent(element: PointedElement) -> bool:
    return bool(element.landmark and absent_locators(element))


def fault(expectation: Expectation, element: PointedElement | None) -> str:
    if element is None:
        return "An expectation needs the element that you pointed at."
    if expectation.should is Should.BE_ABSENT:
        is_possible = can_be_absent(element)
        return "" if is_possible else "A test could not tell that this element has gone."
    if not can_show(element):
        return "A test could not read this element's text. Point at a smaller part of it."
    return "That is what it showed already." if expectation.text == tidy(element.text) else ""
