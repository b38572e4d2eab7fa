"""A reviewer's draft of a finding on one pull.

Drafts hold what was typed in a preview. They are kept in the database's cache table, where they
expire by themselves and no backup, export or API reaches them.
"""

from django.core.cache import cache
from pydantic import BaseModel

from reviewhub.reviews.domain.recordings import Recording


class Draft(BaseModel):
    id: str
    revision_id: int
    recording: Recording


def cache_key(*, reviewer_id: int, pull_id: int) -> str:
    return f"finding-draft:{reviewer_id}:{pull_id}"


def own(*, reviewer_id: int, pull_id: int) -> Draft | None:
    stored = cache.get(cache_key(reviewer_id=reviewer_id, pull_id=pull_id))
    return Draft.model_validate_json(stored) if stored else None
