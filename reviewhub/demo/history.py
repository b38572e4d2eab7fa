"""Six months of merged and closed pulls. Seeded, so every demo tells the same story."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from math import log
from random import Random

from reviewhub.core.domain.forge_facts import PullState, RunState
from reviewhub.core.domain.tiers import Grade
from reviewhub.demo import events
from reviewhub.demo.past_work import TOPICS, SampleTopic, propose
from reviewhub.demo.scene import Scene
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.demo.team import COLLEAGUES, DEVELOPERS, SampleProject, SampleTeam, login_of
from reviewhub.gate.domain.gate import Verdict
from reviewhub.models import Finding, User
from reviewhub.reviews.actions.findings import FindingDraft
from reviewhub.reviews.domain.findings import FindingState, Severity

PULLS = 100
SPAN = timedelta(days=182)
# Longer than any one story, so that none ends in the future.
_LAST_OPENED = timedelta(days=3)
_SEED = 7
_FLAW_CHANCE = {"low": 0.0, "medium": 0.17, "high": 0.4}
_MEDIAN_SECONDS = {Grade.NONE: 35, Grade.OPENED: 60, Grade.STAYED: 230, Grade.RAN: 380}
_WAIVERS = ("Orders are failing now; we will check it live", "Reverts this morning's change")


def play(team: SampleTeam, *, now: datetime) -> Iterator[int]:
    """Yields how many pulls are done."""
    for number in range(1, PULLS + 1):
        random = Random(_SEED * 1000 + number)
        # The team hands more to its agents as the months go by.
        share = (number / PULLS) ** 0.7
        at = _in_office_hours(random, now - SPAN + (SPAN - _LAST_OPENED) * share)
        _Story(team, random, number, at).play()
        yield number


def _in_office_hours(random: Random, moment: datetime) -> datetime:
    weekday = moment - timedelta(days=max(0, moment.weekday() - 4))
    return weekday.replace(hour=random.randint(8, 14), minute=random.randrange(60))


class _Story:
    def __init__(self, team: SampleTeam, random: Random, number: int, at: datetime) -> None:
        self.team, self.random = team, random
        self.topic: SampleTopic = random.choice(TOPICS)
        opening = partial(
            events.open_pull,
            team.repositories[self.topic.project],
            number,
            propose(random, self.topic),
            requester=random.choice((*DEVELOPERS, *COLLEAGUES)),
            draw=random.random(),
        )
        feature = None if self.topic.project is SampleProject.TOOLS else ShopFeature.PLAIN
        self.scene = Scene(opening, at=at, feature=feature)

    def play(self) -> None:
        scene = self.scene
        if scene.pull.tier_rank and self._chance(0.1):
            self._fail_at_first()
        else:
            scene.build()
        ending = PullState.MERGED
        if scene.pull.verdict == Verdict.WAITING:
            scene.wait(min(self.random.lognormvariate(log(110), 0.9), 1400))
            ending = self._meet_the_gate()
        scene.wait(self.random.uniform(3, 50))
        scene.end(ending)

    def _fail_at_first(self) -> None:
        scene = self.scene
        scene.build(RunState.FAILED)
        finding = self._check_while_red() if self._chance(0.4) else None
        scene.wait(25)
        scene.push_fix()
        scene.build()
        if finding:
            scene.resolve(finding, FindingState.FIXED)

    def _meet_the_gate(self) -> PullState:
        luck = self.random.random()
        if luck < 0.05:
            self.scene.waive(self.team.lead, self.random.choice(_WAIVERS))
        # Between the two, it is merged past the gate.
        elif luck > 0.1:
            return self._check()
        return PullState.MERGED

    def _check(self) -> PullState:
        scene, reviewer, grade = self.scene, self._reviewer(), self._grade()
        scene.look(reviewer, grade, self._seconds(grade))
        was_used = grade in (Grade.STAYED, Grade.RAN)
        is_flawed = was_used and self._chance(_FLAW_CHANCE[scene.pull.tier])
        if is_flawed and self._find(reviewer, grade) is PullState.CLOSED:
            return PullState.CLOSED
        scene.sign_off(reviewer)
        if self._chance(0.1):
            scene.wait(40)
            scene.rebase()
            scene.build()
        return PullState.MERGED

    def _find(self, reviewer: User, grade: Grade) -> PullState:
        scene, fate = self.scene, self.random.random()
        severity = Severity.BLOCKER if fate < 0.62 else Severity.BUG
        finding = scene.report(reviewer, FindingDraft(self.topic.flaw, severity, self.topic.kind))
        if severity is Severity.BLOCKER:
            scene.request_changes(reviewer)
            scene.wait(self.random.uniform(10, 90))
            if fate < 0.08:
                return PullState.CLOSED
            scene.push_fix()
            scene.build()
            scene.wait(self.random.uniform(15, 180))
            scene.look(reviewer, grade, max(40, self._seconds(grade) / 2))
            scene.resolve(finding, FindingState.FIXED)
        elif fate < 0.74:
            scene.resolve(finding, FindingState.ACCEPTED, "Rare, and the release cannot wait")
        elif fate < 0.85:
            scene.resolve(finding, FindingState.DISMISSED, "The preview had old test data")
        return PullState.OPEN

    def _check_while_red(self) -> Finding:
        scene, reviewer = self.scene, self._reviewer()
        grade = Grade.STAYED if scene.feature else Grade.RAN
        scene.look(reviewer, grade, self._seconds(grade))
        finding = scene.report(reviewer, FindingDraft(self.topic.flaw, kind=self.topic.kind))
        scene.request_changes(reviewer)
        return finding

    def _reviewer(self) -> User:
        pull = self.scene.pull
        may_be_own = pull.tier != "high" and self._chance(0.5)
        able = [
            user
            for user in self.team.reviewers
            if may_be_own or login_of(user.username) != pull.requester
        ]
        return self.random.choice(able)

    def _grade(self) -> Grade:
        is_thorough = self.scene.pull.tier == "high" or self._chance(0.55)
        if self.scene.feature is None:
            return Grade.RAN if is_thorough else Grade.NONE
        return (
            Grade.STAYED
            if is_thorough
            else self.random.choice((Grade.OPENED, Grade.NONE, Grade.NONE))
        )

    def _seconds(self, grade: Grade) -> float:
        median = _MEDIAN_SECONDS[grade] * (1.6 if self.scene.pull.tier == "high" else 1)
        return median * min(max(self.random.lognormvariate(0, 0.45), 0.4), 2.2)

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
