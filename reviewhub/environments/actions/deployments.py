"""Recording a forge's deployments as a pull's environments."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments.actions.environments import retire_twins
from reviewhub.environments.domain.deployments import Deployment
from reviewhub.environments.domain.environments import (
    READ_SOURCES,
    EnvironmentSource,
    EnvironmentState,
)
from reviewhub.environments.queries import rules_of
from reviewhub.gate.actions import gate
from reviewhub.models import Environment, Pull


@transaction.atomic
def record_deployments(*, pull: Pull, found: Sequence[Deployment]) -> None:
    """`found` are of the head that `pull` holds, or of its test merge, which counts as it."""
    head_sha = pull.head_sha
    pull = locks.pull(pull)
    rules = rules_of(pull.repository)
    found = [each if rules.allows(each.url) else replace(each, url="") for each in found]
    newest = {_name(each): each for each in sorted(found, key=lambda each: each.external_id)}
    changed = [_record(pull, name, each, head_sha) for name, each in newest.items()]
    if any(changed):
        gate.refresh(pull)


def _name(deployment: Deployment) -> str:
    return " ".join(deployment.name.split())[:100] or "preview"


def _record(pull: Pull, name: str, deployment: Deployment, head_sha: str) -> bool:
    """Returns whether anything that a reviewer sees has changed."""
    environment = pull.repository.environments.filter(number=pull.number, name=name).first()
    if deployment.is_waiting:
        return environment is not None and _stop_building(environment)
    if environment and not _is_news(deployment, environment):
        return False
    environment = environment or Environment(
        repository=pull.repository, number=pull.number, name=name
    )
    before = (environment.url, environment.state, environment.runs)
    _apply(environment, deployment, head_sha)
    if environment.pk is None and environment.state == EnvironmentState.GONE:
        return False
    if deployment.state is EnvironmentState.READY and environment.url:
        _settle_shared_address(environment)
    environment.save()
    had_twins = retire_twins(environment)
    if not had_twins and before == (environment.url, environment.state, environment.runs):
        return False
    summary = f"Environment {name} is {deployment.state}, at {head_sha[:8]}"
    audit.record("environment.announced", summary, pull=pull)
    return True


def _stop_building(environment: Environment) -> bool:
    is_ours = environment.source == EnvironmentSource.DEPLOYMENT
    if not is_ours or environment.state != EnvironmentState.BUILDING:
        return False
    environment.state = EnvironmentState.READY if environment.runs else EnvironmentState.GONE
    environment.save(update_fields=["state"])
    return True


def _is_news(deployment: Deployment, environment: Environment) -> bool:
    """Reading an old report again must not undo what was learned since."""
    recorded = (environment.deployment_id, environment.deployment_report_id)
    if (deployment.external_id, deployment.report_id) <= recorded:
        return False
    is_ours = environment.source == EnvironmentSource.DEPLOYMENT
    if not is_ours and not deployment.url:
        return False
    if is_ours or environment.source in READ_SOURCES:
        return True
    return deployment.reported_at >= environment.announced_at.replace(microsecond=0)


def _apply(environment: Environment, deployment: Deployment, head_sha: str) -> None:
    """The address and commit stay those of the last build that succeeded, until another does."""
    state = deployment.state
    serves_older_build = environment.runs and not head_sha.startswith(environment.runs)
    if state is EnvironmentState.READY and not deployment.url:
        # Workflows also deploy to an environment only to get at its secrets.
        state = EnvironmentState.GONE
    elif state is EnvironmentState.READY:
        environment.url, environment.sha, environment.assumed_sha = deployment.url, head_sha, ""
        environment.probed_sha, environment.is_confirmed = "", False
    elif state is EnvironmentState.FAILED and serves_older_build and environment.url:
        state = EnvironmentState.READY
    if state is EnvironmentState.GONE:
        environment.sha = environment.assumed_sha = environment.probed_sha = ""
    environment.url = environment.url or deployment.url
    environment.state, environment.source = state, EnvironmentSource.DEPLOYMENT
    environment.deployment_id = deployment.external_id
    environment.deployment_report_id = deployment.report_id
    environment.host, environment.announcement, environment.added_by = "", "", None
    environment.announced_at = clock.now()


def _settle_shared_address(environment: Environment) -> None:
    """Where several pulls deploy to one URL, it runs the commit that was deployed last."""
    repository = environment.repository
    others = repository.environments.exclude(number=environment.number).filter(
        url=environment.url, source=EnvironmentSource.DEPLOYMENT, state=EnvironmentState.READY
    )
    if later := others.filter(deployment_report_id__gt=environment.deployment_report_id).first():
        environment.sha = later.sha
        return
    open_pulls = repository.pulls.filter(state=PullState.OPEN)
    replaced = others.exclude(sha=environment.sha).filter(number__in=open_pulls.values("number"))
    numbers = list(replaced.values_list("number", flat=True))
    replaced.update(sha=environment.sha, assumed_sha="", probed_sha="")
    for pull in open_pulls.filter(number__in=numbers):
        summary = f"Pull {environment.number} was deployed to {environment.url}"
        audit.record("environment.announced", summary, pull=pull)
        gate.refresh(pull)
