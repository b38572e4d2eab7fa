"""The open pulls that saving a draft policy would move."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from reviewhub.core.domain.forge_facts import PullState, StatusState
from reviewhub.core.domain.tiers import Tier
from reviewhub.gate.domain.gate import Verdict, decide
from reviewhub.gate.queries import gate
from reviewhub.models import Pull
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.scale import basis_of
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.policy.queries import changes

logger = logging.getLogger(__name__)

MAX_OPEN = 500


@dataclass(frozen=True, slots=True)
class Position:
    tier: str
    verdict: Verdict
    agent: str

    @property
    def is_held(self) -> bool:
        return self.verdict.status is not StatusState.SUCCESS


@dataclass(frozen=True, slots=True)
class Move:
    pull: Pull
    before: Position
    after: Position
    reason: str

    @property
    def changes_tier(self) -> bool:
        return self.before.tier != self.after.tier

    @property
    def changes_verdict(self) -> bool:
        return self.before.verdict != self.after.verdict

    @property
    def becomes_held(self) -> bool:
        return self.after.is_held and not self.before.is_held

    @property
    def is_released(self) -> bool:
        return self.before.is_held and not self.after.is_held

    @property
    def new_agent(self) -> str:
        return "" if self.before.agent else self.after.agent


@dataclass(frozen=True, slots=True)
class Moves:
    moves: tuple[Move, ...] = ()
    scored: int = 0
    total: int = 0

    @property
    def is_capped(self) -> bool:
        return self.scored < self.total

    @property
    def held(self) -> int:
        return sum(move.becomes_held for move in self.moves)

    @property
    def released(self) -> int:
        return sum(move.is_released for move in self.moves)


def under(draft: Policy, cut_offs: Mapping[str, CutOffs]) -> Moves:
    """Those that would stop or start being held come first. `cut_offs` are by repository."""
    still_open = Pull.objects.filter(state=PullState.OPEN, repository__removed_at=None)
    keys = list(still_open.order_by("-is_queued", "-pk").values_list("pk", flat=True)[:MAX_OPEN])
    chosen = Pull.objects.filter(pk__in=keys).order_by("-pk").defer("reasons", "rule_questions")
    pulls = list(chosen.select_related("revision").prefetch_related("repository__connection"))
    before = [Position(pull.tier, Verdict(pull.verdict), pull.agent) for pull in pulls]
    narrowed = {
        name: draft.for_repository(name) for name in {p.repository.full_name for p in pulls}
    }
    subjects = changes.subjects([(pull, pull.current) for pull in pulls], draft.line_patterns)
    bases = {name: basis_of(policy) for name, policy in narrowed.items()}
    terms = []
    for pull, subject in zip(pulls, subjects, strict=True):
        name, revision = subject.change.repository, pull.current
        starts = revision.cut_offs if revision.cut_offs_basis == bases[name] else cut_offs.get(name)
        terms.append(_score_in_memory(pull, subject, narrowed[name], starts))
    decisions = map(decide, gate.facts_for_each(pulls, terms), terms)
    every = (
        Move(pull, was, Position(pull.tier, decision.verdict, pull.agent), decision.reason)
        for pull, was, decision in zip(pulls, before, decisions, strict=True)
    )
    moves = sorted(
        (move for move in every if move.changes_tier or move.changes_verdict),
        key=lambda move: (not move.is_released, not move.becomes_held, not move.changes_verdict),
    )
    return Moves(tuple(moves), scored=len(pulls), total=still_open.count())


def _score_in_memory(
    pull: Pull, subject: Subject, policy: Policy, cut_offs: CutOffs | None
) -> Tier:
    """Sets what the gate reads, on a copy that is never saved, and returns the pull's terms."""
    try:
        placed = place(subject, policy, cut_offs)
    except Exception:
        # Saving would give this pull an `error` status, so the preview says the same.
        logger.exception("The draft policy failed on pull %s", pull.pk)
        pull.scoring_failure = "The policy fails on this pull"
        return policy.tiers[-1]
    changes.set_origin(pull, placed.origin)
    pull.scoring_failure = ""
    pull.tier, pull.is_drawn = placed.tier.name, placed.is_drawn(pull.draw)
    return policy.terms(pull.tier, is_drawn=pull.is_drawn)
