"""Past second checks, and one that waits for the lead."""

from datetime import datetime, timedelta

from reviewhub.config import clock
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.demo import events
from reviewhub.demo.scene import UNPLACED_SHOP
from reviewhub.demo.shop.builds import build_path
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.demo.team import SampleProject, SampleTeam
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.models import Pull, SecondCheck, User
from reviewhub.reviews.domain.findings import Severity
from reviewhub.second_checks.actions import checking, settings, turns

PERCENT = 10
PAST = 12
# By the check's place among the past ones.
_MISSED = {2: "Pressing Back repeats the last step", 7: "An empty field is saved as zero"}


def play(team: SampleTeam, *, now: datetime) -> None:
    signed = Pull.objects.filter(
        state=PullState.MERGED,
        human_checks__state=CheckState.SIGNED_OFF,
        ended_at__lt=now - timedelta(days=1),
        findings=None,
        escapes=None,
    )
    pulls = signed.exclude(agent="").distinct().order_by("-ended_at")
    in_shop = pulls.filter(repository=team.repositories[SampleProject.SHOP])
    waiting = in_shop.exclude(human_checks__reviewer=team.lead)[0]
    for place, pull in enumerate(pulls.exclude(pk=waiting.pk)[:PAST]):
        assert pull.ended_at is not None
        checker = next(
            each for each in team.reviewers[1:] if not pull.human_checks.filter(reviewer=each)
        )
        with clock.fixed_at(pull.ended_at + timedelta(hours=3)):
            _ask(pull, checker)
            if title := _MISSED.get(place):
                checking.report(pull=pull, checker=checker, title=title, severity=Severity.BUG)
            checking.submit(pull=pull, checker=checker, account="Sample: tried it on staging.")
    # Only now, so that none of the walk-through's pulls can be drawn.
    settings.set_share(percent=PERCENT, actor=team.lead)
    User.objects.update(has_second_check_news=False)
    preview = build_path(ShopFeature.PLAIN, sha=waiting.head_sha, is_fixed=False)
    events.deploy(waiting, EnvironmentState.READY, UNPLACED_SHOP + preview)
    _ask(waiting, team.lead)


def _ask(pull: Pull, checker: User) -> None:
    turns.draw(pull=pull)
    turns.ask(SecondCheck.objects.get(pull=pull), checker)
