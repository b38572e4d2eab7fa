"""The pulls that are open when the demo starts: one for each state that the queue can show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from django.db.models import QuerySet

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import ForgeKind, RunState
from reviewhub.core.domain.tiers import Grade
from reviewhub.demo import events, evidence
from reviewhub.demo.events import Proposal
from reviewhub.demo.scene import Scene
from reviewhub.demo.shop.features import BRIEFS, ShopFeature
from reviewhub.demo.team import DEVELOPERS, SampleProject, SampleTeam
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.models import Pull, Repository, User
from reviewhub.naming import queries as naming
from reviewhub.naming.actions import reviewers
from reviewhub.reviews.actions.findings import FindingDraft
from reviewhub.reviews.domain.findings import FindingKind

FIRST_NUMBER = 201
BUGGY = (ShopFeature.BULK_DISCOUNT, ShopFeature.REFUNDS, ShopFeature.CARD_ERRORS)


def _ready(scene: Scene, colleague: User) -> None:
    scene.build()


def _building(scene: Scene, colleague: User) -> None:
    scene.build(RunState.RUNNING, EnvironmentState.BUILDING)


def _red(scene: Scene, colleague: User) -> None:
    scene.build(RunState.FAILED, EnvironmentState.FAILED)


def _stale(scene: Scene, colleague: User) -> None:
    scene.build()
    scene.wait(30)
    scene.push_fix()
    scene.build(environment=None)


def _passed(scene: Scene, colleague: User) -> None:
    scene.build()
    scene.wait(45)
    scene.look(colleague, Grade.STAYED, 190)
    scene.sign_off(colleague)


def _blocked(scene: Scene, colleague: User, flaw: str = "A second run doubles the stock") -> None:
    scene.build()
    scene.wait(50)
    scene.look(colleague, Grade.STAYED if scene.feature else Grade.RAN, 260)
    scene.report(colleague, FindingDraft(flaw, kind=FindingKind.EDGE_CASE))
    scene.request_changes(colleague)


def _back_with_a_fix(scene: Scene, colleague: User) -> None:
    _blocked(scene, colleague, "Search finds nothing when the word has a capital letter")
    scene.wait(20)
    scene.push_fix()
    scene.build()


@dataclass(frozen=True, slots=True)
class Script:
    proposal: Proposal
    hours_old: float
    story: Callable[[Scene, User], None] = _ready
    feature: ShopFeature | None = None


def _in_shop(
    feature: ShopFeature,
    module: str,
    lines: int,
    agent: str,
    hours_old: float,
    story: Callable[[Scene, User], None] = _ready,
    *,
    has_ticket: bool = True,
) -> Script:
    brief = BRIEFS[feature]
    files = {
        f"src/{module}.py": lines // 2,
        f"templates/{module}.html": lines // 6,
        f"tests/test_{module}.py": lines // 3,
    }
    ticket = brief.ticket if has_ticket else ""
    proposal = Proposal(brief.title, files, brief.description, ticket, agent=agent)
    return Script(proposal, hours_old, story, feature)


def _small(
    title: str, module: str, lines: int, project: SampleProject, agent: str, *, draft: bool = False
) -> Proposal:
    files = {f"src/{module}.py": lines, f"tests/test_{module}.py": lines // 2}
    description = f"{title}. I added tests for the new behaviour."
    return Proposal(title, files, description, project=project, agent=agent, is_draft=draft)


SCRIPTS = dict(
    enumerate(
        (
            _in_shop(ShopFeature.BULK_DISCOUNT, "checkout", 186, "claude", 2),
            _in_shop(ShopFeature.REFUNDS, "refunds", 96, "copilot", 5),
            _in_shop(ShopFeature.CARD_ERRORS, "payments", 168, "codex", 3),
            _in_shop(ShopFeature.GIFT_NOTE, "gifts", 24, "cursor", 7, has_ticket=False),
            _in_shop(ShopFeature.SEARCH, "search", 36, "claude", 26, _back_with_a_fix),
            _in_shop(ShopFeature.FREE_SHIPPING, "shipping", 30, "copilot", 4, _passed),
            _in_shop(ShopFeature.SORT_BY_PRICE, "catalogue", 18, "codex", 6, _stale),
            Script(
                _small(
                    "Add a dry run to the price import", "prices", 12, SampleProject.TOOLS, "codex"
                ),
                9,
            ),
            Script(
                _small("Import stock from a CSV file", "stock", 24, SampleProject.TOOLS, "claude"),
                22,
                _blocked,
            ),
            Script(
                _small("Cache the product list", "products", 14, SampleProject.SHOP, "cursor"),
                0.2,
                _building,
                ShopFeature.PLAIN,
            ),
            Script(
                _small("Store prices as whole cents", "money", 21, SampleProject.SHOP, "copilot"),
                1,
                _red,
                ShopFeature.PLAIN,
            ),
            Script(
                _small(
                    "Pick orders by aisle",
                    "picking",
                    17,
                    SampleProject.WAREHOUSE,
                    "claude",
                    draft=True,
                ),
                8,
            ),
            Script(
                Proposal("Explain the returns policy", {"docs/returns.md": 14}, "Docs only."), 3
            ),
            Script(
                _small("Rename the label printers", "labels", 6, SampleProject.WAREHOUSE, ""), 5
            ),
        ),
        start=FIRST_NUMBER,
    )
)


def play(team: SampleTeam, *, now: datetime) -> None:
    with clock.fixed_at(now - timedelta(days=2)):
        evidence.register_contract(team.repositories[SampleProject.SHOP], team.lead)
    for number, script in SCRIPTS.items():
        opening = partial(
            events.open_pull,
            team.repositories[script.proposal.project],
            number,
            replace(script.proposal, has_excerpts=True),
            requester=DEVELOPERS[number % len(DEVELOPERS)],
            draw=0.5,
        )
        scene = Scene(opening, at=now - timedelta(hours=script.hours_old), feature=script.feature)
        script.story(scene, team.reviewers[1])
    _name_for_the_walk_through(team)


def _name_for_the_walk_through(team: SampleTeam) -> None:
    """It starts at the top of the first reviewer's queue, whatever the history says."""
    pull, reviewer = scripted().get(number=min(SCRIPTS)), team.reviewers[0]
    reviewers.name_each(repository_id=pull.repository_id, pull_ids=[pull.pk])
    if not naming.waiting_for(reviewer).filter(pull=pull).exists():
        reviewers.pass_on(pull=pull, to=reviewer, actor=team.lead)


def scripted() -> QuerySet[Pull]:
    """These pulls, whatever has become of them since."""
    on_sample_forge = Repository.objects.filter(connection__kind=ForgeKind.SAMPLE)
    return Pull.objects.filter(repository__in=on_sample_forge, number__in=list(SCRIPTS))
