"""Updating a pull's environments from its statuses, comments and URL template."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.core.actions.enqueue import PreviewCause
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments.domain.environments import (
    READ_SOURCES,
    EnvironmentSource,
    EnvironmentState,
)
from reviewhub.environments.domain.preview_rules import Rules, filled, names_the_commit
from reviewhub.environments.domain.previews import (
    CommentAuthor,
    Host,
    Preview,
    paired,
    same_address,
)
from reviewhub.environments.queries import outranks, rules_of
from reviewhub.gate.actions import gate
from reviewhub.models import Commenter, Commit, Environment, PreviewReading, Pull, Repository

MAX_CANDIDATES = 20
# An environment's `announcement` is a digest of the comment's version, then one of its content.
_HALF = 32
# Some bots edit their comment at every step of a build.
BETWEEN_EDITS = timedelta(seconds=10)


@transaction.atomic
def record_comments(
    *, pull: Pull, found: Sequence[Preview], others: Collection[CommentAuthor]
) -> None:
    repository = locks.repository(pull.repository_id)
    previews = [asdict(each) for each in found]
    held = PreviewReading.objects.filter(pull=pull).first()
    if previews != (held.previews if held else []):
        PreviewReading.objects.update_or_create(pull=pull, defaults={"previews": previews})
    for speaker in others:
        known = Commenter.objects.filter(repository=repository)
        if not known.filter(login=speaker.login[:255], host=speaker.host).exists():
            known.create(
                repository=repository,
                login=speaker.login[:255],
                host=speaker.host,
                seen_on=pull.number,
            )
            newest_first = known.filter(is_trusted=False).order_by("-pk")
            known.filter(pk__in=[each.pk for each in newest_first[MAX_CANDIDATES:]]).delete()


@transaction.atomic
def record_previews(*, pull: Pull, statuses: Sequence[Preview]) -> None:
    """`statuses` were read from the head that `pull` holds."""
    seen = pull.current.commit
    pull = locks.pull(pull)
    commit = pull.current.commit
    if not pull.is_open or (commit.pk, commit.runs) != (seen.pk, seen.runs):
        # Whatever changed them has enqueued another read.
        return
    rows = {each.name: each for each in pull.repository.environments.filter(number=pull.number)}
    before = {name: _shown(each) for name, each in rows.items()}
    announced = set()
    for preview in _offered(pull, statuses, rows.values()):
        name = _name(preview, rows)
        if name not in rows:
            rows[name] = Environment(repository=pull.repository, number=pull.number, name=name)
        announced.add(name)
        _apply(rows[name], preview, pull)
    for name, environment in rows.items():
        if name not in announced and environment.source in READ_SOURCES:
            _withdraw(environment)

    changed = [each for name, each in rows.items() if before.get(name) != _shown(each)]
    for each in changed:
        at = f", at {each.sha[:8]}" if each.sha and each.state == EnvironmentState.READY else ""
        summary = f"Environment {each.name} is {each.state}{at}"
        audit.record("environment.announced", summary, pull=pull)
    if changed:
        gate.refresh(pull)


def note_runs(repository: Repository, commit: Commit) -> None:
    for pull in repository.pulls.filter(head_sha=commit.sha, state=PullState.OPEN):
        enqueue.preview_read(pull, PreviewCause.RUNS)


def note_edit(pull: Pull) -> None:
    enqueue.preview_read(pull, PreviewCause.EDIT, delay_seconds=seconds_until_next_edit(pull))


def seconds_until_next_edit(pull: Pull) -> float:
    held = PreviewReading.objects.filter(pull=pull).first()
    if held is None or held.read_at is None:
        return 0
    return max((BETWEEN_EDITS - clock.age(held.read_at)).total_seconds(), 0)


def begin_reading_edit(*, pull: Pull) -> None:
    PreviewReading.objects.update_or_create(pull=pull, defaults={"read_at": clock.now()})


def _shown(environment: Environment) -> tuple[str, str, str]:
    return environment.url, environment.state, environment.runs


def _offered(
    pull: Pull, statuses: Sequence[Preview], rows: Collection[Environment]
) -> list[Preview]:
    rules = rules_of(pull.repository)
    kept: list[Preview] = []
    for each in [*paired(_from_comments(pull), statuses), *_from_template(pull, rules)]:
        if each.is_skipped and not each.url:
            served = (row.url for row in rows if (row.host, row.name) == (each.host, each.name))
            each = replace(each, url=next(served, ""))
        is_empty = each.state is EnvironmentState.READY and not each.url
        if is_empty or each.state is EnvironmentState.GONE or not rules.allows(each.url):
            continue
        is_repeated = any(
            same_address(each.url, other.url) or (each.host, each.name) == (other.host, other.name)
            for other in kept
        )
        if not is_repeated and not any(
            outranks(row, host=each.host, name=each.name, url=each.url) for row in rows
        ):
            kept.append(each)
    return kept


def _from_comments(pull: Pull) -> list[Preview]:
    held = PreviewReading.objects.filter(pull=pull).first()
    return [
        replace(
            Preview(**each),
            host=Host(each["host"]),
            state=EnvironmentState(each["state"]),
            source=EnvironmentSource.COMMENT,
        )
        for each in (held.previews if held else [])
    ]


def _from_template(pull: Pull, rules: Rules) -> list[Preview]:
    # Hosts rarely build a fork, whose branch can bear the name of one of ours.
    if not rules.url_template or pull.is_fork:
        return []
    url = filled(rules.url_template, number=pull.number, branch=pull.branch, sha=pull.head_sha)
    sha = pull.head_sha if names_the_commit(rules.url_template) else ""
    preview = Preview(Host.TEMPLATE, "preview", EnvironmentState.READY, url, sha, edition=url)
    return [replace(preview, source=EnvironmentSource.TEMPLATE)]


def _name(preview: Preview, rows: dict[str, Environment]) -> str:
    """Two hosts can each have an app of one name."""
    longer, held = f"{preview.name} ({preview.host})", rows.get(preview.name)
    is_taken = held and held.host != preview.host and held.state != EnvironmentState.GONE
    return longer if is_taken or longer in rows else preview.name


def _apply(environment: Environment, preview: Preview, pull: Pull) -> None:
    said = f"{preview.state} {preview.url} {preview.sha} {preview.is_skipped}"
    announcement = _digest(preview.edition) + _digest(said)
    is_edited = environment.announcement[:_HALF] != announcement[:_HALF]
    is_repeated = environment.announcement == announcement or not (is_edited or preview.sha)
    if is_repeated and environment.state != EnvironmentState.GONE:
        return
    if preview.state is EnvironmentState.READY and not (is_repeated or preview.is_skipped):
        _settle_commit(environment, preview, pull, is_edited=is_edited)
    environment.url, environment.state = preview.url or environment.url, preview.state
    environment.source, environment.host, environment.added_by = preview.source, preview.host, None
    environment.announcement, environment.announced_at = announcement, clock.now()
    environment.save()


def _settle_commit(
    environment: Environment, preview: Preview, pull: Pull, *, is_edited: bool
) -> None:
    was_ready = environment.state == EnvironmentState.READY
    if not is_edited and was_ready and same_address(environment.url, preview.url):
        if environment.sha.startswith(preview.sha):
            return
        if preview.sha == pull.head_sha and _was_pushed_back(pull):
            # Its old status says nothing of what is there now.
            environment.sha, environment.assumed_sha = "", environment.runs
            return
    environment.sha, environment.assumed_sha = preview.sha, "" if preview.sha else pull.head_sha
    environment.probed_sha, environment.is_confirmed = "", False


def _was_pushed_back(pull: Pull) -> bool:
    return pull.revisions.filter(pk__gt=pull.current.pk).exclude(sha=pull.head_sha).exists()


def _withdraw(environment: Environment) -> None:
    """A status stays behind on its commit, so its address still serves that build."""
    serves = environment.source == EnvironmentSource.STATUS and environment.url and environment.runs
    state = EnvironmentState.READY if serves else EnvironmentState.GONE
    if environment.state not in (state, EnvironmentState.GONE):
        environment.state, environment.announcement = state, environment.announcement[:_HALF]
        environment.save(update_fields=["state", "announcement"])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_HALF]
