"""Reading a pull's environments, and the repository's preview rules and hosts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments.domain.environments import (
    READ_SOURCES,
    EnvironmentSource,
    EnvironmentState,
    Standing,
    best,
    standing,
)
from reviewhub.environments.domain.preview_rules import Rules
from reviewhub.environments.domain.previews import (
    CommentAuthor,
    Host,
    is_vercel_deployment,
    same_address,
)
from reviewhub.models import Environment, PendingJob, Pull, Repository
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment
from reviewhub.models.previews import Commenter


@dataclass(frozen=True, slots=True)
class Offer:
    environment: Environment
    standing: Standing
    # False where an admin has named the environments whose visits count, and this is not one.
    matters: bool = True

    @property
    def is_on_offer(self) -> bool:
        return self.matters and self.standing is Standing.ON_OFFER

    @property
    def may_be_confirmed(self) -> bool:
        """A reviewer may confirm a build only if neither host nor probe names a commit."""
        is_named = self.environment.sha or self.environment.probed_sha
        return self.matters and self.standing is Standing.STALE and not is_named


def offers(pull: Pull) -> list[Offer]:
    return offers_for_each([pull])[pull.pk]


def offers_for_each(pulls: Sequence[Pull]) -> dict[int, list[Offer]]:
    """By pull id, with those that matter first. The pulls are of one repository."""
    by_number = {pull.number: pull for pull in pulls}
    found: dict[int, list[Offer]] = {pull.pk: [] for pull in pulls}
    announced = Environment.objects.filter(repository=pulls[0].repository_id, number__in=by_number)
    for each in sorted(
        announced.select_related("repository__preview_rules"), key=attrgetter("name")
    ):
        # The domains may have been restricted since it was announced.
        if is_allowed(each):
            pull = by_number[each.number]
            found[pull.pk].append(offer(each, pull))
    return {pk: sorted(its, key=lambda each: not each.matters) for pk, its in found.items()}


def is_allowed(environment: Environment) -> bool:
    """An admin's rules are for what others announce, not for the recipe's own."""
    return environment.is_from_recipe or rules_of(environment.repository).allows(environment.url)


def find_offer(pull: Pull, environment_id: int) -> Offer | None:
    return next((each for each in offers(pull) if each.environment.pk == environment_id), None)


def head_shas(pull: Pull) -> tuple[str, str]:
    # Some hosts deploy the forge's test merge of the head.
    return pull.head_sha, pull.merge_sha


def offer(environment: Environment, pull: Pull) -> Offer:
    state = EnvironmentState(environment.state)
    found = standing(state, runs=environment.runs, head_shas=head_shas(pull))
    is_named = rules_of(environment.repository).matters(environment.name)
    return Offer(environment, found, is_named or environment.is_from_recipe)


def outranks(environment: Environment, *, host: str, name: str, url: str) -> bool:
    """Whether it is the same app as that status, comment or template, from a better source."""
    if environment.source in (*READ_SOURCES, EnvironmentSource.REVIEWER):
        return False
    if environment.state == EnvironmentState.GONE and not environment.url:
        return False
    if host == Host.BUNNYSHELL and environment.source == EnvironmentSource.HOST_API:
        return True
    if host == Host.VERCEL and is_vercel_deployment(
        name, name=environment.name, url=environment.url
    ):
        return True
    return environment.name == name or same_address(environment.url, url)


def overall(pull_offers: list[Offer]) -> Standing:
    return best(each.standing for each in pull_offers if each.matters)


def allow_local_run(pull_offers: list[Offer]) -> bool:
    """One that a recipe can start rules it out, until a start has failed."""
    if any(
        each.environment.is_from_recipe and each.standing is Standing.STOPPED
        for each in pull_offers
    ):
        return False
    return overall(pull_offers) not in (Standing.ON_OFFER, Standing.BUILDING)


def is_any_on_offer(pull_offers: list[Offer]) -> bool:
    return any(each.is_on_offer or each.environment.is_startable for each in pull_offers)


def rules_of(repository: Repository) -> Rules:
    stored = getattr(repository, "preview_rules", None)
    if stored is None:
        return Rules()
    return Rules(tuple(stored.names), tuple(stored.domains), stored.url_template)


def commenters(repository: Repository, *, is_trusted: bool) -> list[Commenter]:
    return list(repository.commenters.filter(is_trusted=is_trusted).order_by("login", "pk"))


def trusted_speakers(repository: Repository) -> list[CommentAuthor]:
    trusted = commenters(repository, is_trusted=True)
    return [CommentAuthor(each.login, Host(each.host), each.link_label) for each in trusted]


def recent_names(repository: Repository) -> list[str]:
    latest = repository.environments.order_by("-pk").values_list("name", flat=True)[:100]
    return sorted(set(latest))[:20]


def account() -> BunnyshellAccount | None:
    return BunnyshellAccount.objects.first()


def count_on_open_pulls() -> int:
    return BunnyshellEnvironment.objects.filter(pull__state=PullState.OPEN).count()


def latest_failure(jobs: Iterable[str]) -> str:
    failed = (
        PendingJob.objects.filter(kind__in=jobs).exclude(last_error="").order_by("due_at").last()
    )
    return failed.last_error if failed else ""
