"""The replay of a finding."""

from django.db.models import QuerySet

from reviewhub.models import Contract, Finding, Visit
from reviewhub.recipes.domain import sign_in
from reviewhub.recipes.queries import recipes
from reviewhub.replays.domain import building
from reviewhub.replays.domain.replay import Replay
from reviewhub.reviews.domain.recordings import Recording


def replay_of(finding: Finding) -> Replay:
    """Raises `NotReplayable`. A recipe that is switched off still supplies its sign-in."""
    recorded = {
        "steps": finding.recorded_steps,
        "page": finding.page,
        "window": finding.window,
        "element": finding.element,
    }
    visits = Visit.objects.filter(
        human_check__pull=finding.pull_id, human_check__reviewer=finding.finder_id
    )
    version = recipes.newest_version(finding.pull.repository)
    contract = contract_of(finding)
    return building.build(
        finding_id=finding.pk,
        title=finding.title,
        recording=Recording.model_validate(recorded),
        expectation=finding.stated_expectation,
        visited=visits.values_list("url", flat=True),
        sign_in=sign_in.parse(version.recipe.sign_in) if version else (),
        contract_id=contract.pk if contract else None,
    )


def contract_of(finding: Finding) -> Contract | None:
    return contracts().filter(drafted_from=finding).first()


def contracts() -> QuerySet[Contract]:
    """Those that were made from a replay, and are not retired."""
    return Contract.objects.filter(retired_at=None).exclude(drafted_test="")
