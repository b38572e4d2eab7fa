"""What a second checker is shown. Nothing here reads a check, or another person's finding."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.shortcuts import get_object_or_404

from reviewhub.core.queries import access
from reviewhub.environments import queries as environments
from reviewhub.intent.domain.intent import Intent
from reviewhub.intent.queries import intent
from reviewhub.models import Environment, EnvironmentJob, SecondCheck, User
from reviewhub.recipes.domain.scheduling import Purpose
from reviewhub.recipes.queries import jobs
from reviewhub.reviews.domain.things import Thing
from reviewhub.reviews.queries import checks, things
from reviewhub.second_checks.domain import SecondCheckState
from reviewhub.second_checks.queries import turns


def check_or_404(viewer: User, pull_id: int) -> SecondCheck:
    """Until it is done, only its checker learns that there is one."""
    visible = SecondCheck.objects.filter(pull__repository__in=access.repositories(viewer))
    allowed = visible.filter(state=SecondCheckState.DONE) | visible.filter(checker=viewer)
    joined = allowed.select_related("pull__repository__connection", "pull__revision", "revision")
    return get_object_or_404(joined, pull=pull_id)


def may_mark_known(user: User, check: SecondCheck) -> bool:
    """Not the first checker, whom it would excuse."""
    is_entitled = user.is_lead or user.pk == check.checker_id
    return is_entitled and user.pk != check.sign_off.reviewer_id


@dataclass(frozen=True)
class BlindView:
    check: SecondCheck
    viewer: User

    @cached_property
    def intent(self) -> Intent:
        return intent.for_viewer(self.viewer, self.check.pull).intent

    @cached_property
    def due_at(self) -> datetime:
        return turns.due_at(self.check)

    @cached_property
    def questions(self) -> list[str]:
        return [item.text for item in checks.checklist_for(self.check.pull, self.intent)]

    @cached_property
    def things(self) -> list[Thing]:
        found = things.for_viewer(self.viewer, self.check.pull, self.intent, ())
        return [thing for thing in found.shown if thing.text not in self.questions]

    @cached_property
    def can_build(self) -> bool:
        return jobs.version_for_second_check(self.check.pull) is not None

    @cached_property
    def job(self) -> EnvironmentJob | None:
        return self.check.pull.environment_jobs.filter(purpose=Purpose.SECOND_CHECK).first()

    @cached_property
    def log_end(self) -> str:
        return jobs.end_of(self.job.log) if self.job else ""

    @cached_property
    def previews(self) -> list[Environment]:
        offered = (each for each in environments.offers(self.check.pull) if each.is_on_offer)
        return [each.environment for each in offered if not each.environment.is_from_recipe]
