"""Who may be named in a repository, what they know, and what waits for them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from django.db.models import Count, QuerySet

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.core.queries import access, site
from reviewhub.gate.domain.stages import ReviewerState, Stage
from reviewhub.models import CodeOwnersFile, HumanCheck, Involvement, Pull, Repository, User
from reviewhub.naming.domain import choice, code_owners
from reviewhub.naming.domain.choice import Candidate, ChosenReviewer, Participation

LATELY = timedelta(days=90)
MAX_CHECKS = 200
MAX_FILES = 300


def today() -> date:
    return clock.now().astimezone(site.time_zone()).date()


def named() -> QuerySet[Involvement]:
    """On pulls that still need a check."""
    return Involvement.objects.filter(named_at__isnull=False).exclude(pull__stage=Stage.DONE)


def waiting() -> QuerySet[Involvement]:
    return named().filter(
        pull__state=PullState.OPEN, pull__stage=Stage.READY, pull__repository__removed_at=None
    )


def waiting_for(user: User) -> QuerySet[Involvement]:
    return waiting().filter(reviewer=user, pull__repository__in=access.repositories(user))


def unnamed(repository: Repository) -> QuerySet[Pull]:
    ready = repository.pulls.filter(state=PullState.OPEN, stage=Stage.READY)
    return ready.exclude(pk__in=named().values("pull"))


def names_by_pull(pulls: Collection[Pull]) -> dict[int, str]:
    return dict(named().filter(pull__in=pulls).values_list("pull", "reviewer__username"))


def may_pass_on(user: User, pull: Pull) -> bool:
    return user.is_lead or named().filter(pull=pull, reviewer=user).exists()


def others_for(pull: Pull) -> list[User]:
    """Those to whom it can be passed."""
    involved = {each.reviewer_id: each for each in pull.involvements.all()}
    eligible = Roster(pull.repository).eligible(pull, involved)
    return [user for user in eligible if not (user.pk in involved and involved[user.pk].named_at)]


def lately_checking() -> set[int]:
    checks = HumanCheck.objects.filter(submitted_at__gt=clock.now() - LATELY)
    return set(checks.values_list("reviewer", flat=True).distinct())


def is_in_pool(user: User, checking: Collection[int]) -> bool:
    return choice.is_in_pool(
        Participation(user.participation),
        is_lead=user.is_lead,
        has_checked_lately=user.pk in checking,
    )


class Roster:
    """One repository's people. Each part is read once, when first needed."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @cached_property
    def zone(self) -> ZoneInfo:
        return site.time_zone()

    @cached_property
    def available(self) -> list[User]:
        """Active, not away, and able to see the repository."""
        users = (
            User.objects.filter(is_active=True)
            .exclude(participation=Participation.NEVER)
            .exclude(away_until__gte=clock.now().astimezone(self.zone).date())
            .prefetch_related("identities")
            .order_by("username")
        )
        if not self.repository.is_restricted:
            return list(users)
        return [user for user in users if self.repository.pk in access.repository_ids(user)]

    @cached_property
    def pool(self) -> list[User]:
        checking = lately_checking()
        return [user for user in self.available if is_in_pool(user, checking)]

    @cached_property
    def loads(self) -> Counter[int]:
        """In every repository. Whoever names someone keeps it up to date."""
        return Counter(dict(waiting().values_list("reviewer").annotate(Count("pk"))))

    @property
    def has_room(self) -> bool:
        return any(self.loads[user.pk] < choice.MAX_WAITING for user in self.pool)

    def eligible(self, pull: Pull, involved: dict[int, Involvement]) -> list[User]:
        """The available people whose sign-off would count. `involved` is by reviewer id."""

        def would_count(user: User) -> bool:
            own = involved.get(user.pk)
            if own and own.state in (ReviewerState.SIGNED, ReviewerState.NOT_COUNTED):
                return False
            if not pull.needs_independence:
                return True
            declared = own is not None and own.declared_own
            return not access.independence_of(user, pull, asked_for_it=declared).is_self_check

        return list(filter(would_count, self.available))

    def choose(self, pull: Pull, users: Iterable[User]) -> ChosenReviewer | None:
        paths = [file["path"] for file in pull.current.files[:MAX_FILES]]
        owners = Counter(map(self._code_owners.of, paths))
        candidates = [
            Candidate(
                user.pk,
                waiting=self.loads[user.pk],
                owned=sum(count for each, count in owners.items() if self._is_among(each, user)),
                checked=len(self._checked_paths[user.pk].intersection(paths)),
                is_own=access.independence_of(user, pull).is_self_check,
            )
            for user in users
        ]
        return choice.choose(candidates, files=len(paths), seed=pull.pk)

    def _is_among(self, owners: frozenset[str], user: User) -> bool:
        return bool(owners) and code_owners.is_among(
            owners,
            logins=access.logins_on(user, self.repository.connection.host),
            email=user.email,
            teams=self._teams[user.pk],
        )

    @cached_property
    def _teams(self) -> defaultdict[int, list[str]]:
        teams = defaultdict(list)
        for user_id, name in User.objects.filter(teams__isnull=False).values_list(
            "pk", "teams__name"
        ):
            teams[user_id].append(name)
        return teams

    @cached_property
    def _code_owners(self) -> code_owners.CodeOwners:
        file = CodeOwnersFile.objects.filter(repository=self.repository).first()
        return code_owners.parse(
            file.text if file else "", ForgeKind(self.repository.connection.kind)
        )

    @cached_property
    def _checked_paths(self) -> defaultdict[int, set[str]]:
        checks = HumanCheck.objects.filter(
            pull__repository=self.repository, submitted_at__gt=clock.now() - LATELY
        ).order_by("-submitted_at")
        paths: defaultdict[int, set[str]] = defaultdict(set)
        for user_id, files in checks.values_list("reviewer", "revision__files")[:MAX_CHECKS]:
            paths[user_id].update(file["path"] for file in files)
        return paths
