"""What a finder says that the element they pointed at should do. Nothing is read from prose."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from reviewhub.reviews.domain.recordings import PointedElement
from reviewhub.reviews.domain.visits import TEXT_LIMIT


class ExpectationKind(StrEnum):
    SHOW = "show"
    BE_ABSENT = "be_absent"


class Expectation(BaseModel):
    model_config = ConfigDict(frozen=True)

    should: ExpectationKind
    text: str = Field("", max_length=TEXT_LIMIT, description="With `show`: its whole text")

    def in_words(self, element: PointedElement) -> str:
        if self.should is ExpectationKind.BE_ABSENT:
            return f"{element.name} should not be there"
        wanted = f"exactly “{self.text}”" if self.text else "nothing"
        return f"{element.place} should show {wanted}"


def tidy(text: str) -> str:
    """As Playwright compares texts."""
    return " ".join(text.replace("\u200b", "").replace("\u00ad", "").split())


def fault(expectation: Expectation, element: PointedElement | None) -> str:
    if element is None:
        return "An expectation needs the element that you pointed at."
    if expectation.should is ExpectationKind.BE_ABSENT:
        return "" if element.can_be_absent else "A test could not tell that this element has gone."
    if not element.can_show:
        return "A test could not read this element's text. Point at a smaller part of it."
    return "That is what it showed already." if expectation.text == tidy(element.text) else ""
