"""The first admin, and what set-up decides and finds."""

import secrets
from dataclasses import replace
from datetime import timedelta

from django.db import transaction

from reviewhub.actions import audit, people, policies, work
from reviewhub.actions.invitations import DeadLink
from reviewhub.config import clock
from reviewhub.domain.forge_setup import Answer, Survey
from reviewhub.models import Connection, ForgeSurvey, Invitation, Repository, Role, User, Work
from reviewhub.models.github_apps import GitHubApp
from reviewhub.queries import forge_problems
from reviewhub.queries.policies import in_force
from reviewhub.queries.setup import INDEPENDENT_TIER, SURVEY, has_admin, survey_of
from reviewhub.queries.tokens import digest_of

LINK_LIFETIME = timedelta(hours=1)
# Each takes about ten requests, so many repositories are spread over the day.
MOST_CHECKS_AT_ONCE = 10


@transaction.atomic
def renew_link() -> str:
    """Returns the secret of the one set-up link; any earlier one stops working."""
    secret = secrets.token_urlsafe(32)
    terms = {"digest": digest_of(secret), "expires_at": clock.now() + LINK_LIFETIME}
    Invitation.objects.update_or_create(is_setup=True, role=Role.ADMIN, defaults=terms)
    return secret


def check_link(digest: str) -> None:
    if has_admin():
        raise DeadLink("This ReviewHub has its admin. Sign in, or ask them for an invitation.")
    link = Invitation.objects.filter(is_setup=True, digest=digest).first()
    if link is None:
        raise DeadLink(
            "This is not the current set-up link. Open the whole link that the server printed "
            "when it last started, or restart it for a new one."
        )
    if link.expires_at <= clock.now():
        raise DeadLink("The set-up link has expired. Restart the server, and it prints a new one.")


@transaction.atomic
def add_first_admin(*, digest: str, username: str, password: str, others_review: bool) -> User:
    # Locked first, so that of two people with the link, the second finds an admin.
    Invitation.objects.select_for_update().filter(is_setup=True).first()
    check_link(digest)
    admin = people.add_user(username=username, password=password, role=Role.ADMIN)
    say_who_reviews(others_review=others_review, actor=admin)
    return admin


@transaction.atomic
def say_who_reviews(*, others_review: bool, actor: User) -> None:
    """Someone who reviews alone could never get an independent sign-off."""
    policy = in_force()
    tiers = tuple(
        tier.model_copy(update={"independent": others_review})
        if tier.name == INDEPENDENT_TIER
        else tier
        for tier in policy.tiers
    )
    note = "Others review too" if others_review else "One reviewer, so a self-check will do"
    policies.save_policy(policy=policy.model_copy(update={"tiers": tiers}), author=actor, note=note)


@transaction.atomic
def record_survey(
    *, repository: Repository, survey: Survey, change: str = "", actor: User | None = None
) -> None:
    """`change` is what was just changed on the forge, if anything."""
    found = {"document": SURVEY.dump_python(survey, mode="json"), "checked_at": clock.now()}
    ForgeSurvey.objects.update_or_create(repository=repository, defaults=found)
    if change:
        summary = f"{change} at {repository.full_name}"
        audit.record("repository.forge_changed", summary, actor=actor, repository=repository)


def record_app_page(*, app: GitHubApp, page_url: str) -> None:
    """It moves when the App is renamed."""
    GitHubApp.objects.filter(pk=app.pk).exclude(page_url=page_url).update(page_url=page_url)


@transaction.atomic
def record_failed_check(*, repository: Repository) -> None:
    """What worked at the last check is no longer known to."""
    survey = survey_of(repository)
    trials = tuple(
        replace(trial, answer=Answer.UNKNOWN) if trial.answer is Answer.YES else trial
        for trial in survey.trials
    )
    document = SURVEY.dump_python(replace(survey, trials=trials), mode="json")
    ForgeSurvey.objects.filter(repository=repository).update(document=document)
    work.owe_unless_owed(work.Job.CHECK_SETUP, repository.pk, repository_id=repository.pk)


def enqueue_checks() -> None:
    pending = Work.objects.filter(kind=work.Job.CHECK_SETUP).values_list("repository", flat=True)
    waiting = set(pending)
    due = [each for each in forge_problems.due_for_a_check() if each.pk not in waiting]
    for repository in due[:MOST_CHECKS_AT_ONCE]:
        work.owe(work.Job.CHECK_SETUP, repository.pk, repository_id=repository.pk)


def record_token_answer(*, connection: Connection, is_rejected: bool) -> None:
    """Of the token that `connection` was read with, which may have been replaced since."""
    if is_rejected != connection.is_token_rejected:
        mark = connection.token_mark if is_rejected else ""
        same = Connection.objects.filter(pk=connection.pk, sealed_token=connection.sealed_token)
        same.update(rejected_token_mark=mark)
        connection.rejected_token_mark = mark
