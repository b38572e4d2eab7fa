"""Doing the work that is owed. The embedded runner, Celery and `sync` all come through here."""

import logging
from collections.abc import Callable

from reviewhub.core.actions import work
from reviewhub.core.actions.work import Job
from reviewhub.core.adapters.errors import ForgeError, RateLimited
from reviewhub.core.jobs import leases
from reviewhub.core.jobs.errors import NotYet
from reviewhub.core.queries.repositories import connected
from reviewhub.environments.jobs import bunnyshell, environments, previews
from reviewhub.evidence.jobs import contracts
from reviewhub.forges.jobs import forge_setup, github_apps
from reviewhub.gate.jobs import comments, pauses
from reviewhub.intent.jobs import tickets
from reviewhub.models import Repository, Work
from reviewhub.models.fields import UnreadableSecret
from reviewhub.notifications.jobs import notifications
from reviewhub.reports.jobs import report_days
from reviewhub.rollout.jobs import estimates
from reviewhub.sync.jobs import commits, deliveries, pulls, repositories

logger = logging.getLogger(__name__)

_SITE_JOBS: dict[str, Callable[[Work], None]] = {
    Job.READ_DELIVERY: deliveries.read_delivery,
    Job.NOTIFY: notifications.send,
    Job.READ_INSTALLATIONS: github_apps.read_installations,
    Job.END_PAUSE: pauses.end_pause,
    Job.RECOUNT_DAYS: report_days.recount_days,
}
_REPOSITORY_JOBS: dict[str, Callable[[Work, Repository], None]] = {
    Job.POLL_REPOSITORY: repositories.poll_repository,
    Job.JUDGE_REPOSITORY: repositories.judge_repository,
    Job.WEIGH_REPOSITORY: contracts.weigh_repository,
    Job.READ_CONTRACT_FILE: contracts.read_file,
    Job.READ_DEFAULT_HEAD: contracts.read_default_head,
    Job.READ_PULL: pulls.read_pull,
    Job.AWAIT_HEAD: pulls.await_head,
    Job.READ_TICKETS: tickets.read_tickets,
    Job.READ_COMMIT: commits.read_commit,
    Job.READ_DEPLOYMENTS: environments.read_deployments,
    Job.POST_STATUS: commits.post_status,
    Job.POST_COMMENT: comments.post_comment,
    Job.READ_PREVIEWS: previews.read_previews,
    Job.READ_BUNNYSHELL: bunnyshell.read_environments,
    Job.START_ENVIRONMENT: bunnyshell.start_environment,
    Job.CHECK_SETUP: forge_setup.check_setup,
    Job.ESTIMATE: estimates.estimate,
}


def due_ids() -> list[int]:
    return work.due_ids()


def next_id() -> int | None:
    return next(iter(work.due_ids(most=1)), None)


def run_next() -> bool:
    """Whether anything was due."""
    while candidates := work.due_ids(most=8):
        if any(map(run, candidates)):
            return True
    return False


def run_due() -> None:
    """Until nothing is due. What failed waits for its retry."""
    while run_next():
        pass


def run(work_id: int, *, is_spare: bool = False) -> bool:
    """False if the row is finished, not due or taken. A job's failure is recorded, not raised."""
    job = work.take(work_id, is_spare=is_spare)
    if job is None:
        return False
    try:
        with leases.kept(job):
            _do(job)
    except work.LeaseLost:
        pass
    except NotYet as later:
        work.postpone(job, seconds=later.seconds)
    except RateLimited as limit:
        work.postpone(job, seconds=limit.wait_seconds, cause=str(limit))
    except (ForgeError, UnreadableSecret) as error:
        logger.warning("%s %s failed: %s", job.kind, job.key, error)
        work.postpone(job, seconds=work.back_off_seconds(job), cause=str(error))
    except Exception as error:
        logger.exception("%s %s failed", job.kind, job.key)
        cause = f"Unexpected {type(error).__name__}; the log has the details."
        work.postpone(job, seconds=work.back_off_seconds(job), cause=cause)
    else:
        work.finish(job)
        work.retry_after_success(job)
    return True


def _do(job: Work) -> None:
    if job.repository_id is None:
        _SITE_JOBS[job.kind](job)
    elif repository := connected().filter(pk=job.repository_id).first():
        _REPOSITORY_JOBS[job.kind](job, repository)
