"""Anonymising an account. Its rows stay under a pseudonym, so the report does not change."""

from collections.abc import Callable, Collection
from functools import partial, reduce
from itertools import count
from operator import or_
from typing import Any

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import Q, QuerySet

from reviewhub.accounts.actions import people
from reviewhub.accounts.domain.pseudonyms import Renaming
from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import (
    AuditEntry,
    ChatChannel,
    Commit,
    ForgeIdentity,
    Invitation,
    PastPull,
    Pull,
    Repository,
    Revision,
    User,
    VerdictHistory,
)

_BATCH = 500


@transaction.atomic
def anonymise(*, user: User, actor: User | None) -> User:
    people.deactivate(user=user, actor=actor)
    # A verdict reached meanwhile would be written with the old name.
    ids = Repository.objects.order_by("pk").values_list("pk", flat=True)
    repositories = [locks.repository(pk) for pk in ids]
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if user.anonymised_at:
        raise Refused(f"{user.username} is already anonymised.")
    identities = list(user.identities.order_by("pk"))
    new = Renaming(_free_pseudonym(user), user.username, frozenset({user.email.lower()} - {""}))

    renamed_open = set()
    for repository in repositories:
        # The same login on another forge may be somebody else.
        hosts = ("", repository.connection.host)
        logins = {each.login for each in identities if each.host in hosts}
        renamed_open |= in_repository(repository, new, logins)
    in_site_audit(user, new, {each.login for each in identities})
    _rename_identities(user, identities, new.pseudonym)
    _forget_account(user, new.pseudonym)
    for pull in Pull.objects.filter(pk__in=renamed_open).select_related("revision__commit"):
        hooks.person_renamed(pull)
    audit.record("user.anonymised", f"anonymised {user.username}", actor=actor)
    return user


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

    def evidence_summary(stored: dict[str, Any]) -> dict[str, Any]:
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
        (VerdictHistory.objects.filter(pull__repository=repository), "reason", new.sentence),
        (Commit.objects.filter(repository=repository), "status_description", new.sentence),
        (revisions, "commits", commits),
        (revisions, "evidence_summary", evidence_summary),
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


def _free_pseudonym(user: User) -> str:
    names = (f"former-person-{user.pk}" + (f"-{n}" if n > 1 else "") for n in count(1))
    return next(
        name
        for name in names
        if not User.objects.filter(username__iexact=name).exists()
        and not ForgeIdentity.objects.filter(login=name).exists()
    )


def _rename_identities(user: User, identities: list[ForgeIdentity], pseudonym: str) -> None:
    """They must match the renamed requesters, or a self-check would start to look independent."""
    for identity in identities:
        invited = Invitation.objects.filter(forge_login=identity.login)
        invited = invited.filter(forge_host__in=("", identity.host)) if identity.host else invited
        invited.filter(used_at=None, revoked_at=None).update(revoked_at=clock.now())
        invited.update(forge_login=pseudonym)
    user.identities.all().delete()
    for host in sorted({each.host for each in identities}):
        user.identities.create(host=host, login=pseudonym)


def _forget_account(user: User, pseudonym: str) -> None:
    user.linked_accounts.all().delete()
    Authenticator.objects.filter(user=user).delete()
    user.notices.all().delete()
    user.opt_outs.all().delete()
    ChatChannel.objects.filter(owner=user).delete()
    user.username, user.email, user.last_login = pseudonym, "", None
    user.anonymised_at, user.away_until = clock.now(), None
    user.set_unusable_password()
    user.save()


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
    """A cheap pre-filter. SQLite cannot case-fold non-ASCII letters, and escapes them in JSON."""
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
