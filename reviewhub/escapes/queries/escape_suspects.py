"""The merged pulls that a later merge undoes or blames."""

from datetime import timedelta

from django.db.models import Q, QuerySet

from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.escapes.domain import escape_clues
from reviewhub.escapes.domain.escapes import EscapeSource
from reviewhub.escapes.domain.reverts import is_revert
from reviewhub.models import Pull

# A commit inside a pull has no column, so finding one reads every pull's list of them.
COMMITS_SEARCHED_FOR = timedelta(days=90)


def named_by(later: Pull) -> dict[Pull, EscapeSource]:
    repository, commits = later.repository, later.current.commit_infos
    kind = ForgeKind(repository.connection.kind)
    clues = escape_clues.read(
        title=later.title,
        body=later.body,
        messages=[commit.message for commit in commits],
        home=escape_clues.Home(kind, repository.path, repository.web_url),
    )
    merged = repository.pulls.filter(state=PullState.MERGED, ended_at__lte=later.ended_at)
    earlier = merged.exclude(pk=later.pk).order_by("-ended_at", "-pk")
    reverted = list(earlier.filter(number__in=clues.reverted_numbers))
    for sha in clues.reverted_shas:
        if not any(commit.sha.startswith(sha) for commit in commits):
            reverted += _that_merged(sha, earlier, later)
    if clues.reverted_title and not (reverted or clues.reverted_numbers):
        reverted += earlier.filter(title=clues.reverted_title)[:1]
    blamed = dict.fromkeys(earlier.filter(number__in=clues.blamed_numbers), EscapeSource.FIX)
    # Undoing a revert puts the work back; it finds no fault with the revert.
    return blamed | {pull: EscapeSource.REVERT for pull in reverted if not is_revert(pull.title)}


def _that_merged(sha: str, earlier: QuerySet[Pull], later: Pull) -> list[Pull]:
    if pull := earlier.filter(Q(merge_sha__startswith=sha) | Q(head_sha__startswith=sha)).last():
        return [pull]
    assert later.ended_at is not None
    recent = earlier.filter(ended_at__gte=later.ended_at - COMMITS_SEARCHED_FOR)
    naming_it = recent.filter(revision__commits__icontains=sha).select_related("revision")
    return [
        pull
        for pull in naming_it
        if any(commit.sha.startswith(sha) for commit in pull.current.commit_infos)
    ][-1:]
