"""What the second checker does."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.escapes.actions import suggestions
from reviewhub.escapes.domain.escapes import sameness
from reviewhub.gate.actions import gate
from reviewhub.models import Finding, Pull, SecondCheck, SecondFinding, User
from reviewhub.recipes.actions import jobs
from reviewhub.reviews.domain.findings import FindingKind, FindingState, SeenIn, Severity
from reviewhub.second_checks.actions import turns
from reviewhub.second_checks.domain import MAX_FINDINGS, SecondCheckState
from reviewhub.second_checks.queries.page import BlindView, may_mark_known


@transaction.atomic
def start_environment(*, pull: Pull, checker: User) -> None:
    check = _locked(pull, checker)
    jobs.start_second_check(check.pull)


@transaction.atomic
def visit(*, pull: Pull, checker: User, environment_id: int | None) -> str:
    """The address to go to. With no id, that of the environment built for this check."""
    check = _locked(pull, checker)
    view = BlindView(check, checker)
    check.visited_at = clock.now()
    check.save(update_fields=["visited_at"])
    if environment_id is None and view.job:
        return jobs.enter(view.job)
    for preview in view.previews:
        if preview.pk == environment_id:
            return preview.url
    raise Refused("This environment is no longer running.")


@transaction.atomic
def report(
    *, pull: Pull, checker: User, title: str, severity: Severity, steps: str = "", account: str = ""
) -> None:
    """It takes effect at once, since a blocker cannot wait for the rest of the check."""
    title = cleaned(title, name="The title", limit=300, if_empty="Say what went wrong.")
    title, steps = " ".join(title.split()), cleaned(steps, name="The steps")
    check = _locked(pull, checker)
    # It shares a form with the finding, and would otherwise be lost.
    check.account = cleaned(account, name="What you tried")
    check.save(update_fields=["account"])
    if check.findings.filter(title=title, severity=severity, steps=steps).exists():
        return
    if check.findings.count() >= MAX_FINDINGS:
        raise Refused(f"A second check takes {MAX_FINDINGS} findings at most.")
    pull = check.pull
    found = SecondFinding(second_check=check, title=title, severity=severity, steps=steps)
    first = pull.findings.exclude(human_check=None).exclude(state=FindingState.FIXED)
    found.was_known = sameness(title) in map(sameness, first.values_list("title", flat=True))
    if pull.state != PullState.MERGED:
        found.finding = _file(found, check, checker)
    elif severity is not Severity.NOTE:
        found.escape = suggestions.suggest_from_second_check(pull, title, severity)
    found.save()


@transaction.atomic
def submit(*, pull: Pull, checker: User, account: str = "") -> None:
    account = cleaned(account, name="What you tried")
    check = _locked(pull, checker)
    if not (account or check.visited_at or check.findings.exists()):
        raise Refused("Open the change first, or say how you tried it.")
    check.account = account
    turns.finish(check)


@transaction.atomic
def decline(*, pull: Pull, checker: User) -> None:
    turns.end_turn(_locked(pull, checker))


@transaction.atomic
def mark_known(*, finding: SecondFinding, actor: User, was_known: bool) -> None:
    check = finding.second_check
    if check.state != SecondCheckState.DONE or not may_mark_known(actor, check):
        raise NotAllowed("The second checker or a lead says this, once the check is in.")
    finding.was_known = was_known
    finding.save(update_fields=["was_known"])
    summary = f"said that the first check {'had' if was_known else 'passed'}: {finding.title}"
    audit.record("second_check.compared", summary, actor=actor, pull=check.pull)


def _locked(pull: Pull, checker: User) -> SecondCheck:
    pull = locks.pull(pull)
    asked = SecondCheck.objects.filter(pull=pull, checker=checker, state=SecondCheckState.ASKED)
    if (check := asked.first()) is None:
        raise NotAllowed("This second check no longer waits for you.")
    check.pull = pull
    return check


def _file(found: SecondFinding, check: SecondCheck, checker: User) -> Finding:
    pull = check.pull
    finding = pull.findings.create(
        revision=check.revision,
        finder=checker,
        sequence=pull.next_sequence(),
        title=found.title,
        steps=found.steps,
        severity=found.severity,
        kind=FindingKind.OTHER,
        seen_in=SeenIn.ENVIRONMENT if check.visited_at else SeenIn.LOCAL,
    )
    summary = f"reported a {found.severity} in a second check: {found.title}"
    audit.record("finding.reported", summary, actor=checker, pull=pull)
    gate.refresh(pull)
    return finding
