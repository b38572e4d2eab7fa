"""Ended pulls as scoring would have seen them: those that were gated, and those only read."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import repositories
from reviewhub.models import PastPull, Pull, Revision
from reviewhub.policy.domain import backtest
from reviewhub.policy.domain.change import Change, FileHistory
from reviewhub.policy.domain.file_history import is_fix
from reviewhub.policy.domain.line_patterns import with_matching_lines_only
from reviewhub.policy.domain.placement import Origin, Subject
from reviewhub.policy.queries import changes
from reviewhub.policy.queries.bugs import had_a_bug

CHANGE = TypeAdapter(Change)


def as_they_were(
    revisions: Sequence[tuple[Pull, Revision]], patterns: Collection[str]
) -> list[Subject]:
    """With each pull's own merge and bug taken back out of its files' record."""
    # Both enter the record when the pull ends, for the files of its last revision.
    ended = [pull.pk for pull, _ in revisions if not pull.is_open]
    had_bug = set(Pull.objects.filter(had_a_bug(), pk__in=ended).values_list("pk", flat=True))
    found = []
    for (pull, _), subject in zip(revisions, changes.subjects(revisions, patterns), strict=True):
        merges = int(pull.state == PullState.MERGED)
        own = FileHistory(merges, merges * is_fix(pull.title), int(pull.pk in had_bug))
        history = backtest.without(
            subject.history, (f.path for f in pull.current.file_changes), own
        )
        found.append(replace(subject, history=history))
    return found


def only_read(keys: Collection[int], patterns: Collection[str]) -> list[tuple[PastPull, Subject]]:
    """The past pulls with these ids, which must have been read."""
    names = {each.pk: each.full_name for each in repositories.connected()}
    pulls, found = [], []
    for pull in PastPull.objects.filter(pk__in=keys).iterator(20):
        # Its lines may be large, so only those that matter stay in memory.
        change, pull.change = CHANGE.validate_python(pull.change), None
        files = with_matching_lines_only(change.files, patterns)
        name = names.get(pull.repository_id, "")
        pulls.append(pull)
        found.append((pull.repository_id, replace(change, files=files, repository=name)))
    histories = changes.file_histories(found)
    return [
        (pull, Subject(change, history, Origin()))
        for pull, (_, change), history in zip(pulls, found, histories, strict=True)
    ]
