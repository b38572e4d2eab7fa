"""Keeping and discarding the probe's drafts. They are private, so nothing is audited."""

import secrets
from datetime import timedelta

from django.core.cache import cache

from reviewhub.models import HumanCheck, Pull, User
from reviewhub.reviews.domain.recordings import Recording
from reviewhub.reviews.queries import drafts

DRAFT_LIFE = timedelta(hours=2)


def keep(*, check: HumanCheck, recording: Recording) -> None:
    """Replaces the reviewer's earlier draft on that pull."""
    draft = drafts.Draft(
        id=secrets.token_hex(6), revision_id=check.revision_id, recording=recording
    )
    key = drafts.cache_key(reviewer_id=check.reviewer_id, pull_id=check.pull_id)
    cache.set(key, draft.model_dump_json(), DRAFT_LIFE.total_seconds())


def discard(*, pull: Pull, reviewer: User, draft_id: str) -> None:
    """A newer draft, which the reviewer has not seen yet, stays."""
    draft = drafts.own(reviewer_id=reviewer.pk, pull_id=pull.pk)
    if draft and draft.id == draft_id:
        cache.delete(drafts.cache_key(reviewer_id=reviewer.pk, pull_id=pull.pk))
