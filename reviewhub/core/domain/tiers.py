"""What a tier asks for before a pull may merge."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Grade(StrEnum):
    """How strong the evidence is that a reviewer tried the change."""

    NONE = "none"
    OPENED = "opened"
    STAYED = "stayed"
    INTERACTED = "interacted"
    # Self-reported, so it stands outside the order of the others.
    RAN = "ran"

    @property
    def strength(self) -> int:
        return _STRENGTH[self]


_STRENGTH = {Grade.NONE: 0, Grade.RAN: 1, Grade.OPENED: 2, Grade.STAYED: 3, Grade.INTERACTED: 4}


class Required(StrEnum):
    """A kind of evidence that a tier can ask for."""

    TESTS = "tests"
    MUTATION = "mutation"
    ANALYSIS = "analysis"
    CONTRACTS = "contracts"
    BEHAVIOUR = "behaviour"
    SELF_TEST = "self_test"


class Tier(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,29}$")
    min_score: float = Field(ge=0, le=100)
    # Once enough pulls are known, this tier and those above it take this share of them, the
    # riskiest, and min_score gives way.
    top_share: float | None = Field(default=None, gt=0, lt=1)
    sign_offs: int = Field(default=0, ge=0, le=5)
    independent: bool = False
    # The lowest grade of visit that a sign-off needs.
    visit: Grade = Grade.NONE
    accept_ran: bool = True
    # Where no sign-off is needed, the share of pulls held to the next tier that needs one.
    sample_rate: float = Field(default=0, ge=0, le=1)
    # The mutation score, in percent, from which a suite counts as strong.
    mutation_threshold: float = Field(default=80, ge=0, le=100)
    evidence: tuple[Required, ...] = ()

    @field_validator("evidence")
    @classmethod
    def _once_each_in_order(cls, kinds: tuple[Required, ...]) -> tuple[Required, ...]:
        return tuple(kind for kind in Required if kind in kinds)

    def accepts(self, grade: Grade) -> bool:
        if self.visit is Grade.NONE:
            return True
        if grade is Grade.RAN:
            return self.accept_ran
        return grade.strength >= self.visit.strength
