"""A pull's environments, as a reviewer finds them."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewhub.environments.domain.environments import (
    READ_SOURCES,
    EnvironmentSource,
    EnvironmentState,
    Standing,
    best,
    standing,
)
from reviewhub.environments.domain.previews import Host, is_vercel_deployment, same_address
from reviewhub.environments.queries.previews import rules_of
from reviewhub.models import Environment, Pull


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
        """A reviewer's word stands only where neither the host nor the probe names a commit."""
        is_named = self.environment.sha or self.environment.probed_sha
        return self.matters and self.standing is Standing.STALE and not is_named


def offers(pull: Pull) -> list[Offer]:
    return offers_for_each([pull])[pull.pk]


def offers_for_each(pulls: Sequence[Pull]) -> dict[int, list[Offer]]:
    """By pull id, with those that matter first. The pulls are of one repository."""
    by_number = {pull.number: pull for pull in pulls}
    found: dict[int, list[Offer]] = {pull.pk: [] for pull in pulls}
    announced = Environment.objects.filter(repository=pulls[0].repository_id, number__in=by_number)
    for each in announced.select_related("repository__preview_rules").order_by("name"):
        # The domains may have been restricted since it was announced.
        if rules_of(each.repository).allows(each.url):
            pull = by_number[each.number]
            found[pull.pk].append(offer(each, pull))
    return {pk: sorted(its, key=lambda each: not each.matters) for pk, its in found.items()}


def find_offer(pull: Pull, environment_id: int) -> Offer | None:
    return next((each for each in offers(pull) if each.environment.pk == environment_id), None)


def head_shas(pull: Pull) -> tuple[str, str]:
    # Some hosts deploy the forge's test merge of the head.
    return pull.head_sha, pull.merge_sha


def offer(environment: Environment, pull: Pull) -> Offer:
    state = EnvironmentState(environment.state)
    found = standing(state, runs=environment.runs, head_shas=head_shas(pull))
    return Offer(environment, found, rules_of(environment.repository).matters(environment.name))


def outranks(environment: Environment, *, host: str, name: str, url: str) -> bool:
    """Whether it is the app of that status, comment or template, from a source that knows more."""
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
    return overall(pull_offers) not in (Standing.ON_OFFER, Standing.BUILDING)
