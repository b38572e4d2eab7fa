"""Detecting agent work, scoring pulls and assigning tiers. The caller locks and saves them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from pydantic import ValidationError

from reviewhub.core.actions import audit
from reviewhub.evidence.domain.terms import strength_of
from reviewhub.models import Pull
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.queries import changes, policies

logger = logging.getLogger(__name__)


def score(pulls: Sequence[Pull], *, version_id: int) -> None:
    patterns: frozenset[str] = frozenset()
    # A policy that cannot be read fails each pull below.
    with suppress(ValidationError):
        patterns = policies.of_version(version_id).line_patterns
    subjects = changes.subjects([(pull, pull.current) for pull in pulls], patterns)
    for pull, subject in zip(pulls, subjects, strict=True):
        _score(pull, subject, version_id)


def _score(pull: Pull, subject: Subject, version_id: int) -> None:
    pull.policy_version_id = version_id
    was_marked = bool(pull.agent)
    try:
        policy = policies.of_version(version_id).for_repository(pull.repository.full_name)
        placed = place(subject, policy)
    except Exception:
        # Whatever went wrong, the pull must get an `error` status and not keep an old success.
        logger.exception("The policy failed on pull %s", pull.pk)
        pull.scoring_failure = "The policy failed on this pull; an admin can see why in the log"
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
    pull.reasons = [asdict(reason) for reason in assessment.reasons]
    pull.rule_questions = [asdict(question) for question in assessment.checklist]
