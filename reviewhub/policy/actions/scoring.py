"""Detecting agent work, scoring pulls and assigning tiers. The caller locks and saves them."""

import logging
from collections.abc import Sequence
from dataclasses import asdict

from reviewhub.core.actions import audit
from reviewhub.evidence.domain.terms import strength_of
from reviewhub.models import Pull
from reviewhub.policy.actions import cut_offs
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.queries import changes, policies

logger = logging.getLogger(__name__)


def score(pulls: Sequence[Pull], *, version_id: int) -> None:
    """The pulls are of one repository."""
    for pull in pulls:
        pull.policy_version_id = version_id
    repository = pulls[0].repository
    try:
        policy = policies.of_version(version_id)
        cut_offs.assign([pull.current for pull in pulls], repository, policy)
    except Exception:
        for pull in pulls:
            _fail(pull)
        return
    subjects = changes.subjects([(pull, pull.current) for pull in pulls], policy.line_patterns)
    narrowed = policy.for_repository(repository.full_name)
    for pull, subject in zip(pulls, subjects, strict=True):
        _score(pull, subject, narrowed)


def _fail(pull: Pull) -> None:
    """Whatever went wrong, the pull must get an `error` status and not keep an old success."""
    logger.exception("The policy failed on pull %s", pull.pk)
    pull.scoring_failure = "The policy failed on this pull; an admin can see why in the log"


def _score(pull: Pull, subject: Subject, policy: Policy) -> None:
    was_marked = bool(pull.agent)
    try:
        placed = place(subject, policy, pull.current.cut_offs)
    except Exception:
        _fail(pull)
        return
    changes.set_origin(pull, placed.origin)
    if pull.agent and not was_marked:
        audit.record("agent.detected", f"Agent work ({pull.agent}): {pull.agent_signal}", pull=pull)
    assessment, tier = placed.assessment, placed.tier
    pull.scoring_failure = ""
    pull.score = assessment.score
    pull.priority = assessment.priority
    pull.effort_minutes = assessment.effort_minutes
    pull.tier = tier.name
    pull.tier_rank = policy.tiers.index(tier)
    pull.is_drawn = placed.is_drawn(pull.draw)
    terms = policy.terms(tier.name, is_drawn=pull.is_drawn)
    pull.mutation = strength_of(subject.change.evidence.mutation, terms) or ""
    # A list, as JSON gives it back: a tuple would look like a change, and be saved every time.
    pull.reasons = [
        asdict(reason) | {"quotes": [asdict(quote) for quote in reason.quotes]}
        for reason in assessment.reasons
    ]
    pull.rule_questions = [asdict(question) for question in assessment.checklist]
