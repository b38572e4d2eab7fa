"""The reports that CI has sent for a repository's commits."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.domain.evidence import CiReport, ReportKind
from reviewhub.evidence.domain.packing import unpack
from reviewhub.models import Pull, Repository, SelfTest, Upload

SHORTEST_SHA = 7
FULL_SHA = 40


def reports(
    repository_id: int, sha: str, *, kind: ReportKind | None = None, until: datetime | None = None
) -> Iterator[CiReport]:
    uploads = Upload.objects.filter(repository_id=repository_id, sha=sha).order_by("shard", "name")
    uploads = uploads.filter(received_at__lte=until) if until else uploads
    chosen = uploads.filter(kind=kind) if kind else uploads
    for stored_kind, content in chosen.values_list("kind", "content"):
        yield unpack(ReportKind(stored_kind), bytes(content))


def was_anything_sent(pull: Pull) -> bool:
    """A single query, so that repositories with no uploads or self-tests skip the rest."""
    uploads = Upload.objects.filter(repository=OuterRef("pk"))
    self_tests = SelfTest.objects.filter(repository=OuterRef("pk"), sha=pull.head_sha)
    repository = Repository.objects.filter(pk=pull.repository_id)
    return repository.filter(Exists(uploads) | Exists(self_tests)).exists()


def was_sent_after(pull: Pull, moment: datetime) -> bool:
    later = {"repository": OuterRef("pk"), "received_at__gt": moment}
    uploads = Upload.objects.filter(**later, sha__in=(pull.head_sha, pull.current.base_sha))
    self_tests = SelfTest.objects.filter(**later, sha=pull.head_sha)
    repository = Repository.objects.filter(pk=pull.repository_id)
    return repository.filter(Exists(uploads) | Exists(self_tests)).exists()


def commit_meant(repository: Repository, sha: str) -> str:
    """An open pull's test merge stands for its head, and a short id for the one commit it fits."""
    pulls = repository.pulls.filter(state=PullState.OPEN)
    fitting = set(pulls.filter(merge_sha__startswith=sha).values_list("head_sha", flat=True))
    if len(sha) < FULL_SHA:
        fitting.update(repository.commits.filter(sha__startswith=sha).values_list("sha", flat=True))
        bases = pulls.filter(revision__base_sha__startswith=sha)
        fitting.update(bases.values_list("revision__base_sha", flat=True))
    return fitting.pop() if len(fitting) == 1 else sha


def abbreviations(sha: str) -> list[str]:
    return [sha[:length] for length in range(SHORTEST_SHA, len(sha))]


def open_pulls_on(repository: Repository, sha: str) -> list[Pull]:
    """Those whose head or base it is."""
    is_on = Q(head_sha=sha) | Q(revision__base_sha=sha)
    found = repository.pulls.filter(is_on, state=PullState.OPEN)
    return list(found.select_related("revision__commit").order_by("number"))
