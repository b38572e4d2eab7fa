"""Recording a pull's environments."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.text import is_web_link
from reviewhub.environments import queries
from reviewhub.environments.domain.deployments import is_app_link, is_dashboard
from reviewhub.environments.domain.environments import (
    READ_SOURCES,
    RECIPE_ENVIRONMENT,
    EnvironmentSource,
    EnvironmentState,
    is_commit_id,
)
from reviewhub.environments.domain.previews import same_address
from reviewhub.environments.queries import rules_of
from reviewhub.gate.actions import gate
from reviewhub.models import Environment, Pull, Repository, User


@transaction.atomic
def announce_environment(
    *,
    repository: Repository,
    number: int,
    name: str,
    url: str,
    state: EnvironmentState,
    source: EnvironmentSource,
    sha: str = "",
    actor: User | None = None,
) -> Environment:
    """An empty `url` keeps the address already known."""
    name = " ".join(cleaned(name, name="The name", limit=100, if_empty="Give it a name.").split())
    url, sha = url.strip(), sha.strip().lower()
    if name == RECIPE_ENVIRONMENT:
        raise Refused(f"The name “{name}” is kept for a recipe's environment. Choose another.")
    if url and not is_web_link(url):
        raise Refused("The url must be a whole http:// or https:// address.")
    if sha and not is_commit_id(sha):
        raise Refused("The sha must be a commit id: 7 to 64 hexadecimal digits.")
    if url and is_dashboard(url):
        raise Refused("The url leads to a host's dashboard. Give the running app's address.")

    repository = locks.repository(repository.pk)
    rules = rules_of(repository)
    if not rules.allows(url):
        raise Refused(f"The url is outside the allowed domains: {', '.join(rules.domains)}.")
    pull = repository.pulls.filter(number=number).first()
    environment = repository.environments.filter(number=number, name=name).first()
    environment = environment or Environment(repository=repository, number=number, name=name)
    before = (environment.url, environment.state, environment.runs)
    environment.url = url or environment.url
    if state is EnvironmentState.READY and not environment.url:
        raise Refused("A ready environment needs a url.")
    environment.state, environment.source, environment.sha = state, source, sha
    environment.assumed_sha = pull.head_sha if pull and not sha else ""
    environment.probed_sha, environment.is_confirmed = "", False
    environment.announced_at = clock.now()
    environment.host = environment.announcement = ""
    environment.added_by = actor if source is EnvironmentSource.REVIEWER else None
    environment.save()
    had_twins = retire_twins(environment)

    if pull and (had_twins or before != (environment.url, environment.state, environment.runs)):
        summary = (
            f"set the environment {name} to {environment.url}"
            if actor
            else f"Environment {name} is {state}" + (f", at {sha[:8]}" if sha else "")
        )
        audit.record("environment.announced", summary, actor=actor, pull=pull)
        gate.refresh(pull)
    return environment


def retire_twins(environment: Environment) -> bool:
    """Removes duplicates of the app from a status, comment or template, and says if there were any.

    The caller holds the lock.
    """
    read = environment.repository.environments.filter(
        number=environment.number, source__in=READ_SOURCES
    ).exclude(state=EnvironmentState.GONE)
    twins = [
        each.pk
        for each in read
        if queries.outranks(environment, host=each.host, name=each.name, url=each.url)
    ]
    return bool(read.filter(pk__in=twins).update(state=EnvironmentState.GONE))


@transaction.atomic
def add_environment(*, pull: Pull, reviewer: User, revision_id: int, name: str, url: str) -> None:
    name = " ".join(cleaned(name, name="The name", limit=100).split()) or "preview"
    url = cleaned(url, name="The address", if_empty="Give the running app's address.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    if is_web_link(url) and not is_app_link(url, forge_url=pull.repository.connection.web_url):
        raise Refused("That is a dashboard or the forge. Give the running app's address.")
    for each in (offer.environment for offer in queries.offers(pull)):
        if each.source == EnvironmentSource.REVIEWER or each.state == EnvironmentState.GONE:
            continue
        # Otherwise a stale build could be passed off as fresh by typing its address again.
        if each.name == name or same_address(each.url, url):
            raise Refused(f"The environment {each.name} already has this name or address.")
    announce_environment(
        repository=pull.repository,
        number=pull.number,
        name=name,
        url=url,
        state=EnvironmentState.READY,
        source=EnvironmentSource.REVIEWER,
        actor=reviewer,
    )


@transaction.atomic
def remove_environment(*, pull: Pull, actor: User, environment_id: int) -> None:
    """Visits already made stay on record."""
    pull = locks.open_pull(pull)
    offer = queries.find_offer(pull, environment_id)
    if offer is None or offer.environment.source != EnvironmentSource.REVIEWER:
        raise Refused("Only an environment that a reviewer typed in can be removed.")
    environment = offer.environment
    if environment.state == EnvironmentState.GONE:
        return
    summary = f"removed the environment {environment.name}, at {environment.url}"
    environment.state, environment.url = EnvironmentState.GONE, ""
    environment.save(update_fields=["state", "url"])
    audit.record("environment.removed", summary, actor=actor, pull=pull)
    gate.refresh(pull)


@transaction.atomic
def confirm_build(*, pull: Pull, reviewer: User, revision_id: int, environment_id: int) -> None:
    """Records a reviewer's confirmation that an environment with no known commit runs the head."""
    pull = locks.open_pull(pull, revision_id=revision_id)
    offer = queries.find_offer(pull, environment_id)
    if offer and offer.is_on_offer:
        return
    if offer is None or not offer.may_be_confirmed:
        raise Refused("Only a stale environment that names no commit can be confirmed.")
    environment = offer.environment
    environment.assumed_sha, environment.is_confirmed = pull.head_sha, True
    environment.save(update_fields=["assumed_sha", "is_confirmed"])
    summary = f"confirmed that {environment.name} runs {pull.head_sha[:8]}"
    audit.record("environment.confirmed", summary, actor=reviewer, pull=pull)
    gate.refresh(pull)
