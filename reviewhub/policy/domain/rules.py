"""A risk rule: when it applies, and what it does then."""

from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from reviewhub.core.domain.file_kinds import FileKind, path_matcher
from reviewhub.policy.domain.line_patterns import line_matcher
from reviewhub.policy.domain.risk_signals import RiskSignal

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
MAX_PATTERNS = 20


class Condition(BaseModel):
    """Every key that is given must hold. Within a list, one entry is enough."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, serialize_by_alias=True
    )

    # These three pick files, and must hold of the same file.
    paths: tuple[Text, ...] = ()
    kinds: tuple[FileKind, ...] = ()
    except_kinds: tuple[FileKind, ...] = ()
    # Sought in the picked files; where none are picked, in all written ones but docs and tests.
    changed_lines: tuple[Text, ...] = Field(default=(), max_length=MAX_PATTERNS)
    # Sizes count the picked files; where none are picked, the written ones.
    min_lines: int | None = Field(default=None, ge=0)
    max_lines: int | None = Field(default=None, ge=0)
    min_files: int | None = Field(default=None, ge=0)
    max_files: int | None = Field(default=None, ge=0)
    labels: tuple[Text, ...] = ()
    # "*" stands for any agent.
    agents: tuple[Text, ...] = ()
    repositories: tuple[Text, ...] = ()
    phrases: tuple[Text, ...] = ()
    signals: tuple[RiskSignal, ...] = ()
    # In percent. It never holds of a change that has no mutation score.
    mutation_below: float | None = Field(default=None, gt=0, le=100)
    all_of: tuple["Condition", ...] = Field(default=(), alias="all")
    any_of: tuple["Condition", ...] = Field(default=(), alias="any")
    none_of: tuple["Condition", ...] = Field(default=(), alias="not")

    @property
    def line_patterns(self) -> set[str]:
        """Its own, and those of the conditions within it."""
        inner = (*self.all_of, *self.any_of, *self.none_of)
        return set(self.changed_lines).union(*(each.line_patterns for each in inner))

    @field_validator("changed_lines")
    @classmethod
    def _patterns_can_run(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            line_matcher(pattern)
        return patterns

    @field_validator("paths")
    @classmethod
    def _paths_can_match(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        if paths:
            path_matcher(paths)
        return paths

    @field_validator("none_of", mode="before")
    @classmethod
    def _one_condition_needs_no_list(cls, value: object) -> object:
        return [value] if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if all(value in (None, ()) for _, value in self):
            raise ValueError("the condition is empty; give a key such as paths or signals")
        for unit, least, most in (
            ("lines", self.min_lines, self.max_lines),
            ("files", self.min_files, self.max_files),
        ):
            if least is not None and most is not None and least > most:
                raise ValueError(f"min_{unit} is above max_{unit}, so nothing matches; swap them")
        return self


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")
    # What the reviewer reads when the rule applies.
    reason: Text
    when: Condition
    points: float = Field(default=0, ge=-100, le=100)
    lowest_tier: str | None = None
    checklist: tuple[Text, ...] = ()
    enabled: bool = True

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if not (self.points or self.lowest_tier or self.checklist):
            raise ValueError("the rule does nothing; give it points, a lowest_tier or a checklist")
        return self
