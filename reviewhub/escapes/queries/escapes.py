"""Reading escapes, and resolving references to the pull that caused one."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet

from reviewhub.config import clock
from reviewhub.core.domain import pull_names
from reviewhub.core.domain.forge_facts import BranchCommit, ForgeKind, PullState
from reviewhub.core.domain.pull_names import NotAPullsName, UnknownPull
from reviewhub.core.queries import access, repositories, site
from reviewhub.escapes.domain import clues as clues_rules
from reviewhub.escapes.domain.clues import is_revert
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState
from reviewhub.intent.domain.references import MAX_REFERENCES
from reviewhub.models import Escape, Pull, Repository, User

# A commit inside a pull has no column, so finding one reads every pull's list of them.
COMMITS_SEARCHED_FOR = timedelta(days=90)
MAX_SEARCHED_BY_SUBJECT = 200


def visible(viewer: access.Viewer) -> QuerySet[Escape]:
    """In every state, newest first."""
    escapes = Escape.objects.filter(
        access.not_hidden(viewer), pull__repository__in=access.repositories(viewer)
    )
    return escapes.select_related("pull__repository", "named_by").order_by("-found_on", "-pk")


def count_suggested(user: User, repository_id: int | None = None) -> int:
    suggested = visible(user).filter(state=EscapeState.SUGGESTED)
    if repository_id:
        suggested = suggested.filter(pull__repository=repository_id)
    return suggested.count()


def today() -> date:
    return clock.now().astimezone(site.time_zone()).date()


def merge_day(pull: Pull) -> date:
    assert pull.ended_at is not None
    return pull.ended_at.astimezone(site.time_zone()).date()


def pull_named(viewer: access.Viewer | None, text: str) -> Pull:
    found = pulls_named(viewer, [text])[text]
    if isinstance(found, LookupError):
        raise found
    return found


def pulls_named(
    viewer: access.Viewer | None, texts: Iterable[str]
) -> dict[str, Pull | LookupError]:
    """By address or as [HOST/]PATH#12. With no viewer, as for a command, nothing is hidden.

    A hidden pull is reported just like one that does not exist.
    """
    among = Repository.objects.all() if viewer is None else access.repositories(viewer)
    pulls = Pull.objects.filter(repository__in=among).prefetch_related("repository__connection")
    found: dict[str, Pull | LookupError] = {}
    keys: dict[str, int] = {}
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    for text in texts:
        if (key := pull_names.own_page(text.strip(), base_url=settings.BASE_URL)) is not None:
            keys[text] = key
        elif name := pull_names.parse(text.strip()):
            numbers[name.repository][text] = name.number
        else:
            cause = f"{text.strip()[:200]!r} names no pull. Give its address, or owner/name#12."
            found[text] = NotAPullsName(cause)
    by_key = pulls.in_bulk(keys.values())
    for text, key in keys.items():
        found[text] = by_key.get(key) or UnknownPull(f"There is no pull at {text.strip()[:200]}.")
    for repository_name, wanted in numbers.items():
        try:
            repository = repositories.named(_without_forge_folder(repository_name, among), among)
            found |= _numbered(pulls, repository, wanted)
        except LookupError as unknown:
            found |= dict.fromkeys(wanted, unknown)
    return found


def named_by(later: Pull) -> dict[Pull, EscapeSource]:
    repository, commits = later.repository, later.current.commit_infos
    kind = ForgeKind(repository.connection.kind)
    clues = clues_rules.read(
        title=later.title,
        body=later.body,
        messages=[commit.message for commit in commits],
        home=clues_rules.Home(kind, repository.path, repository.web_url),
    )
    merged = repository.pulls.filter(state=PullState.MERGED, ended_at__lte=later.ended_at)
    earlier = merged.exclude(pk=later.pk).order_by("-ended_at", "-pk")
    reverted = list(earlier.filter(number__in=clues.reverted_numbers))
    for sha in clues.reverted_shas:
        if not any(commit.sha.startswith(sha) for commit in commits):
            reverted += _that_merged(sha, earlier, before=later.ended_at or clock.now())
    if clues.reverted_title and not (reverted or clues.reverted_numbers):
        reverted += earlier.filter(title=clues.reverted_title)[:1]
    blamed = dict.fromkeys(earlier.filter(number__in=clues.blamed_numbers), EscapeSource.FIX)
    # Reverting a revert restores the work, and is no sign of a bug in the revert.
    return blamed | {pull: EscapeSource.REVERT for pull in reverted if not is_revert(pull.title)}


def reverted_by_commit(repository: Repository, commit: BranchCommit) -> list[Pull]:
    if clues_rules.puts_back(commit.message):
        return []
    merged = repository.pulls.filter(state=PullState.MERGED).order_by("-ended_at", "-pk")
    shas = clues_rules.reverted_shas(commit.message)[:MAX_REFERENCES]
    found = [pull for sha in shas for pull in _that_merged(sha, merged, before=clock.now())]
    if shas and not found:
        found = _that_held(commit, merged)
    return [pull for pull in found if not is_revert(pull.title) and not _came_with(pull, commit)]


def _that_held(revert: BranchCommit, merged: QuerySet[Pull]) -> list[Pull]:
    """A rebase merge gives a pull's commits new ids, so the quoted subject has to do."""
    subject = clues_rules.reverted_subject(revert.message)
    if not subject or not revert.committed_at:
        return []
    earlier = merged.filter(
        ended_at__range=(revert.committed_at - COMMITS_SEARCHED_FOR, revert.committed_at)
    )
    for key, commits in earlier.values_list("pk", "revision__commits")[:MAX_SEARCHED_BY_SUBJECT]:
        if any(commit["message"].partition("\n")[0] == subject for commit in commits):
            return [merged.get(pk=key)]
    return []


def _came_with(pull: Pull, commit: BranchCommit) -> bool:
    """A pull may undo one of its own commits. Merging by rebase or squash keeps only messages."""
    own = {each.message.strip() for each in pull.current.commit_infos}
    return commit.sha == pull.merge_sha or commit.message.strip() in own


def _numbered(
    pulls: QuerySet[Pull], repository: Repository, wanted: dict[str, int]
) -> dict[str, Pull | LookupError]:
    # A repository that was removed and connected again may have left the pull in its old row.
    alike = pulls.filter(
        repository__path=repository.path,
        repository__connection__host=repository.connection.host,
        number__in=set(wanted.values()),
    )
    newest = {pull.number: pull for pull in alike.order_by("repository_id")}
    return {
        text: newest.get(number)
        or UnknownPull(
            f"ReviewHub has not read a pull {number} in {repository.path}. "
            "It holds none that ended before the repository was connected."
        )
        for text, number in wanted.items()
    }


def _without_forge_folder(name: str, among: QuerySet[Repository]) -> str:
    """A forge may be served from a folder of its host, which is no part of a repository's name."""
    for host, web_url in among.values_list("connection__host", "connection__web_url").distinct():
        start = web_url.partition("://")[2].rstrip("/").lower() + "/"
        if name.lower().startswith(start):
            return f"{host}/{name[len(start) :]}"
    return name


def _that_merged(sha: str, earlier: QuerySet[Pull], *, before: datetime) -> list[Pull]:
    if pull := earlier.filter(Q(merge_sha__startswith=sha) | Q(head_sha__startswith=sha)).last():
        return [pull]
    recent = earlier.filter(ended_at__gte=before - COMMITS_SEARCHED_FOR)
    naming_it = recent.filter(revision__commits__icontains=sha).select_related("revision")
    return [
        pull
        for pull in naming_it
        if any(commit.sha.startswith(sha) for commit in pull.current.commit_infos)
    ][-1:]
