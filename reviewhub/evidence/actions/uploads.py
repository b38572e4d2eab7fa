"""Storing the reports that CI uploads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.db import transaction

from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.environments.domain.environments import is_commit_id
from reviewhub.evidence.actions import evidence
from reviewhub.evidence.domain.packing import PackedReport, free_name, name_as_sent
from reviewhub.evidence.queries.evidence import commit_meant
from reviewhub.models import Pull, Repository, Upload

_NAMED_IN_TIMELINE = 3


@dataclass(frozen=True, slots=True)
class Receipt:
    sha: str
    shard: str
    # Each with whether it replaced an earlier one.
    reports: list[tuple[PackedReport, bool]]
    pulls: list[Pull]


def commit_id(text: str) -> str:
    sha = text.strip().lower()
    if not is_commit_id(sha):
        raise Refused("The sha must be a commit id: 7 to 64 hexadecimal digits.")
    return sha


@transaction.atomic
def add_reports(
    *,
    repository: Repository,
    sha: str,
    shard: str,
    reports: Sequence[PackedReport],
    sent_by: str,
    run: str = "",
    attempt: int = 1,
) -> Receipt:
    run = cleaned(run, name="The run", limit=100)
    shard = cleaned(shard, name="The shard", limit=200)
    reports = [
        replace(each, name=cleaned(each.name, name="A file's name", limit=400)) for each in reports
    ]
    repository = locks.repository(repository.pk)
    sha = commit_meant(repository, commit_id(sha))
    place = {"repository": repository, "sha": sha, "shard": shard}

    held = list(Upload.objects.filter(**place).defer("content").order_by("pk"))
    outdated = _outdated(held, reports, run, attempt)
    kept = [each for each in held if each not in outdated]
    Upload.objects.filter(pk__in=[each.pk for each in outdated]).delete()
    reports = _numbered(reports, kept)
    Upload.objects.bulk_create(
        Upload(
            **place,
            run=run,
            attempt=attempt,
            name=each.name,
            kind=each.kind,
            figures=each.figures,
            shortfall=each.shortfall,
            content=each.content,
            sent_by=sent_by,
        )
        for each in reports
    )

    pulls = evidence.summarise_commit(repository, sha)
    for pull in pulls:
        if pull.head_sha == sha:
            audit.record("evidence.uploaded", _summary(reports, sha, sent_by), pull=pull)
    if not pulls and not repository.commits.filter(sha=sha).exists():
        # It may be a push or a test merge made since the pulls were read.
        enqueue.poll(repository)
    replaced = {(each.name, each.kind) for each in outdated}
    return Receipt(sha, shard, [(r, (r.name, r.kind) in replaced) for r in reports], pulls)


def _outdated(
    held: Sequence[Upload], reports: Sequence[PackedReport], run: str, attempt: int
) -> set[Upload]:
    by_name = defaultdict(list)
    for upload in held:
        by_name[name_as_sent(upload.name), upload.kind].append(upload)
    outdated: set[Upload] = set()
    for report in reports:
        twins = by_name[name_as_sent(report.name), report.kind]
        outdated.update(each for each in twins if _replaces(run, each.run))
        # A later attempt may repeat only some of the jobs, so each report replaces at most one.
        own = [each for each in twins if each.run == run and each not in outdated]
        if earlier := [each for each in own if each.attempt < attempt]:
            outdated.add(max(earlier, key=partial(_likeness, report)))
    return outdated


def _replaces(run: str, held: str) -> bool:
    """A push and its pull start two runs at once, which must not delete each other's reports."""
    if run.isdecimal() and held.isdecimal():
        return int(run) > int(held)
    return not run or run != held


def _likeness(rerun: PackedReport, earlier: Upload) -> tuple[bool, bool]:
    """A job that is run again has as many tests as before, and had most likely failed."""
    figures = earlier.figures
    has_failed = figures.get("failed") or figures.get("error") or earlier.shortfall
    return figures.get("tests") == rerun.figures.get("tests"), bool(has_failed)


def _numbered(reports: Sequence[PackedReport], kept: Sequence[Upload]) -> list[PackedReport]:
    taken: defaultdict[str, set[str]] = defaultdict(set)
    for upload in kept:
        taken[upload.kind].add(upload.name)
    numbered = []
    for report in reports:
        name = free_name(report.name, taken[report.kind])
        taken[report.kind].add(name)
        numbered.append(replace(report, name=name))
    return numbered


def _summary(reports: Sequence[PackedReport], sha: str, sent_by: str) -> str:
    names = ", ".join(each.name for each in reports[:_NAMED_IN_TIMELINE])
    more = len(reports) - _NAMED_IN_TIMELINE
    return f"{sent_by} uploaded {names}{f' and {more} more' if more > 0 else ''}, for {sha[:8]}"
