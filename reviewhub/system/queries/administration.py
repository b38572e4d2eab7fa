"""What the settings pages list. For admins only, who see everything."""

from django.db.models import Count, F, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Lower

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import ApiToken, AuditEntry, Connection, PendingJob, Repository, Team, User

RECENT_COMMITS = 30
MAX_WORDS = 12
_SEARCHED = ("summary", "event", "actor__username", "repository__path", "pull__title")


def repositories() -> QuerySet[Repository]:
    """Removed ones last. Each has `open_pulls`, and `trouble`: why work there is failing."""
    failing = PendingJob.objects.filter(repository=OuterRef("pk")).exclude(last_error="")
    return (
        Repository.objects.select_related("connection")
        .prefetch_related(Prefetch("teams", teams()))
        .annotate(
            open_pulls=Count("pulls", filter=Q(pulls__state=PullState.OPEN)),
            trouble=Subquery(failing.order_by("-failures").values("last_error")[:1]),
        )
        .order_by(F("removed_at").desc(nulls_first=True), Lower("path"))
    )


def sharing_a_webhook_with(repository: Repository) -> QuerySet[Repository]:
    connected = repository.connection.repositories.filter(removed_at=None)
    return connected.exclude(pk=repository.pk).order_by(Lower("path"))


def encrypted_webhook_secrets() -> dict[int, str]:
    """By repository id, still encrypted."""
    return dict(Repository.objects.values_list("pk", "connection__encrypted_webhook_secret"))


def recent_status_names(repository: Repository) -> list[str]:
    recent = repository.commits.order_by("-pk").values_list("runs", flat=True)[:RECENT_COMMITS]
    return sorted({run["name"] for runs in recent for run in runs})


def forge_hosts() -> list[str]:
    return sorted(set(Connection.objects.values_list("host", flat=True)))


def people() -> QuerySet[User]:
    return User.objects.order_by("-is_active", Lower("username"))


def people_in_full() -> QuerySet[User]:
    return people().prefetch_related("identities", Prefetch("teams", teams()))


def teams() -> QuerySet[Team]:
    return Team.objects.order_by(Lower("name"))


def teams_in_full() -> QuerySet[Team]:
    return teams().prefetch_related(Prefetch("members", people()), "repositories")


def tokens() -> QuerySet[ApiToken]:
    """Revoked ones last."""
    newest_first = (F("revoked_at").desc(nulls_first=True), "-pk")
    return ApiToken.objects.select_related("repository__connection").order_by(*newest_first)


def unconfirmed_tokens() -> QuerySet[ApiToken]:
    return tokens().filter(is_reach_confirmed=False, revoked_at=None)


def unconfirmed_repositories() -> list[Repository]:
    """Removed ones too, since their history can still be read."""
    unconfirmed = Repository.objects.filter(is_access_confirmed=False).select_related("connection")
    return [each for each in unconfirmed.order_by(Lower("path")) if each.needs_access_confirmed]


def search_audit_log(text: str) -> QuerySet[AuditEntry]:
    """Newest first. Every word must appear somewhere in an entry; `#12` is a pull's number."""
    entries = AuditEntry.objects.select_related("actor", "repository", "pull").order_by("-pk")
    for word in text.replace("\0", "").split()[:MAX_WORDS]:
        entries = entries.filter(_mentions(word[:200]))
    return entries


def _mentions(word: str) -> Q:
    if word.startswith("#") and word[1:].isdecimal() and len(word) <= 10:
        return Q(pull__number=int(word[1:]))
    return Q(*((f"{column}__icontains", word) for column in _SEARCHED), _connector=Q.OR)
