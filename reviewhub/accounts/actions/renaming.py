"""Every column where ReviewHub writes a person's name as text. The caller holds the locks."""

from collections.abc import Callable, Collection
from functools import partial, reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from reviewhub.accounts.domain.pseudonyms import Renaming
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import AuditEntry, Commit, PastPull, Repository, Revision, Ruling, User

_BATCH = 500


def in_repository(repository: Repository, new: Renaming, logins: Collection[str]) -> set[int]:
    """Returns the ids of the open pulls whose verdict named the person."""
    names = {new.username, *new.emails, *logins}
    sentence, login = partial(new.sentence, logins=logins), partial(new.login, logins=logins)

    def commits(stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [new.commit(each, logins) for each in stored]

    def authors(stored: list[str]) -> list[str]:
        return [new.pseudonym if name in new.emails else login(name) for name in stored]

    def change(stored: dict[str, Any]) -> dict[str, Any]:
        return stored | {
            "author_login": login(stored["author_login"]),
            "commits": commits(stored["commits"]),
        }

    def weighed(stored: dict[str, Any]) -> dict[str, Any]:
        if not (results := (stored.get("contracts") or {}).get("results")):
            return stored
        renamed = [
            each | {"signed_by": new.pseudonym} if each.get("signed_by") == new.username else each
            for each in results
        ]
        return stored | {"contracts": stored["contracts"] | {"results": renamed}}

    pulls, revisions = repository.pulls.all(), Revision.objects.filter(pull__repository=repository)
    named = pulls.filter(state=PullState.OPEN, verdict_reason__contains=new.username)
    named_ids = set(named.values_list("pk", flat=True))
    columns: list[tuple[QuerySet[Any], str, Callable[[Any], Any]]] = [
        (pulls, "author_login", login),
        (pulls, "requester", login),
        (pulls, "commit_authors", authors),
        (pulls, "agent_signal", sentence),
        (pulls, "requester_source", new.sentence),
        (pulls, "verdict_reason", new.sentence),
        (Ruling.objects.filter(pull__repository=repository), "reason", new.sentence),
        (Commit.objects.filter(repository=repository), "status_description", new.sentence),
        (revisions, "commits", commits),
        (revisions, "weighed", weighed),
        (PastPull.objects.filter(repository=repository), "change", change),
    ]
    for rows, column, renamed in columns:
        _rewrite(rows.filter(_holding(column, names)), column, renamed)
    entries = AuditEntry.objects.filter(_holding("summary", names), repository=repository)
    _rewrite(entries, "summary", partial(_summary, None, new, logins), also=("event", "actor"))
    return named_ids


def in_site_audit(user: User, new: Renaming, logins: Collection[str]) -> None:
    entries = AuditEntry.objects.filter(repository=None)
    _rewrite(entries, "summary", partial(_summary, user, new, logins), also=("event", "actor"))


def _summary(
    user: User | None,
    new: Renaming,
    logins: Collection[str],
    text: str,
    event: str,
    actor_id: int | None,
) -> str:
    is_actor = user is not None and actor_id == user.pk
    return new.audit_summary(event, text, logins, is_actor=is_actor)


def _holding(column: str, names: Collection[str]) -> Q:
    """Narrows the search. SQLite neither folds nor, in JSON, stores letters beyond ASCII."""
    if not all(map(str.isascii, names)):
        return Q(**{f"{column}__isnull": False})
    return reduce(or_, (Q(**{f"{column}__icontains": name}) for name in names))


def _rewrite(
    rows: QuerySet[Any],
    column: str,
    renamed: Callable[..., Any],
    also: tuple[str, ...] = (),
) -> None:
    ids = list(rows.values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        batch = rows.model.objects.filter(pk__in=ids[start : start + _BATCH])
        for pk, before, *others in batch.values_list("pk", column, *also):
            if (after := renamed(before, *others)) != before:
                rows.model.objects.filter(pk=pk).update(**{column: after})
