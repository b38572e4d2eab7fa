"""What a tier asks for before a pull may merge."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Grade(StrEnum):
    """How strong the evidence is that a reviewer tried the change."""

    NONE = "none"
    OPENED = "opened"
    STAYED = "stayed"
    INTERACTED = "interacted"
    # A local run stands outside the order of the others. It is self-reported, or has a transcript.
    RAN = "ran"
    RAN_RECORDED = "ran_recorded"

    @property
    def strength(self) -> int:
        return _WEAKEST_FIRST.index(self)


LOCAL_RUNS = (Grade.RAN, Grade.RAN_RECORDED)
_WEAKEST_FIRST = (Grade.NONE, *LOCAL_RUNS, Grade.OPENED, Grade.STAYED, Grade.INTERACTED)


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
    require_recorded: bool = False
    # Where no sign-off is needed, the share of pulls held to the next tier that needs one.
    sample_rate: float = Field(default=0, ge=0, le=1)
    # The mutation score, in percent, from which a suite counts as strong.
    mutation_threshold: float = Field(default=80, ge=0, le=100)
    evidence: tuple[Required, ...] = ()

    @field_validator("evidence")
    @classmethod
    def _once_each_in_order(cls, kinds: tuple[Required, ...]) -> tuple[Required, ...]:
        return tuple(kind for kind in Required if kind in kinds)

    @field_validator("visit")
    @classmethod
    def _not_a_label(cls, grade: Grade) -> Grade:
        if grade is Grade.RAN_RECORDED:
            raise ValueError("choose another grade, and set require_recorded = true")
        return grade

    def accepts(self, grade: Grade) -> bool:
        if self.visit is Grade.NONE:
            return True
        if grade in LOCAL_RUNS:
            return self.accept_ran and (grade is Grade.RAN_RECORDED or not self.require_recorded)
        return grade.strength >= self.visit.strength
