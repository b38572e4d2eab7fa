"""Where the tiers start in each repository, by its last merged agent pulls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Window
from django.db.models.functions import RowNumber

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import PastPull, Pull, Repository, ScoreWindow
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.scale import scale_of
from reviewhub.policy.domain.shares import FEWEST_PULLS, RECENT_PULLS, CutOffs, RecentScores
from reviewhub.policy.queries import merged

# Pulls whose files are in memory together.
_PULLS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Recent:
    """One repository's last merged agent pulls, under a policy that is narrowed to it."""

    policy: Policy
    scale: str
    # By pull number, as text. Empty while there are too few.
    scores: dict[str, float]
    is_stored: bool

    @property
    def cut_offs(self) -> CutOffs:
        return RecentScores(self.scores.values()).cut_offs(self.policy.tiers)


@dataclass(frozen=True, slots=True, order=True)
class _Merge:
    at: datetime
    number: int
    # The id of a Pull if it was gated, or else of a PastPull.
    key: int
    was_gated: bool


def by_name(repositories: Iterable[Repository], policy: Policy) -> dict[str, CutOffs]:
    repositories = set(repositories)
    found = recent(repositories, policy)
    return {each.full_name: found[each.pk].cut_offs for each in repositories}


def recent(repositories: Iterable[Repository], policy: Policy) -> dict[int, Recent]:
    """By repository id. Pulls that have no stored score on the policy's scale are scored now."""
    narrowed = {each.pk: policy.for_repository(each.full_name) for each in repositories}
    scales = {key: scale_of(each) for key, each in narrowed.items()}
    stored = {
        window.repository_id: window.scores
        for window in ScoreWindow.objects.filter(repository__in=narrowed)
        if window.scale == scales[window.repository_id]
    }
    scores: dict[int, dict[str, float]] = {key: {} for key in narrowed}
    unscored = []
    for key, merges in _last_merges(list(narrowed)).items():
        for merge in merges:
            if (number := str(merge.number)) in stored.get(key, ()):
                scores[key][number] = stored[key][number]
            else:
                unscored.append(merge)
    for start in range(0, len(unscored), _PULLS_AT_ONCE):
        for pull, subject in _subjects(unscored[start : start + _PULLS_AT_ONCE], policy):
            placed = place(subject, narrowed[pull.repository_id])
            scores[pull.repository_id][str(pull.number)] = placed.assessment.score
    return {
        key: Recent(each, scales[key], scores[key], scores[key] == stored.get(key, {}))
        for key, each in narrowed.items()
    }


def _last_merges(repository_ids: list[int]) -> dict[int, list[_Merge]]:
    """Only for repositories that have enough."""
    gated = Pull.objects.filter(state=PullState.MERGED, revision__is_read=True)
    also_gated = gated.filter(repository=OuterRef("repository"), number=OuterRef("number"))
    sources = (
        (gated.exclude(agent="").filter(scoring_failure="", ended_at__isnull=False), "ended_at"),
        (PastPull.objects.filter(~Exists(also_gated), is_agent_work=True), "merged_at"),
    )
    found = defaultdict(list)
    for pulls, time in sources:
        age = Window(RowNumber(), partition_by=F("repository"), order_by=(f"-{time}", "-number"))
        newest = pulls.filter(repository__in=repository_ids).alias(age=age)
        rows = newest.filter(age__lte=RECENT_PULLS).values_list("repository", time, "number", "pk")
        for repository_id, at, number, key in rows:
            found[repository_id].append(_Merge(at, number, key, pulls.model is Pull))
    return {
        key: sorted(merges)[-RECENT_PULLS:]
        for key, merges in found.items()
        if len(merges) >= FEWEST_PULLS
    }


def _subjects(merges: list[_Merge], policy: Policy) -> Iterator[tuple[Pull | PastPull, Subject]]:
    if keys := [each.key for each in merges if each.was_gated]:
        chosen = Pull.objects.filter(pk__in=keys).select_related("revision")
        pulls = list(chosen.prefetch_related("repository__connection"))
        revisions = [(pull, pull.current) for pull in pulls]
        yield from zip(pulls, merged.as_they_were(revisions, policy.line_patterns), strict=True)
    if keys := [each.key for each in merges if not each.was_gated]:
        yield from merged.only_read(keys, policy.line_patterns)
