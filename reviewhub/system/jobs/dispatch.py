"""Running pending jobs. The embedded worker, Celery and `sync` all come through here."""

import logging
from collections.abc import Callable

from reviewhub.core import jobs
from reviewhub.core.actions import outbox
from reviewhub.core.actions.outbox import Job, NotYet
from reviewhub.core.adapters.errors import ForgeError, RateLimited
from reviewhub.core.queries.repositories import connected
from reviewhub.environments import jobs as environments
from reviewhub.escapes import jobs as escapes
from reviewhub.evidence import jobs as evidence
from reviewhub.forges.jobs import forge_setup, github_apps
from reviewhub.gate.jobs import comments, statuses
from reviewhub.intent.jobs import tickets
from reviewhub.models import PendingJob, Repository
from reviewhub.models.fields import UnreadableSecret
from reviewhub.naming import jobs as naming
from reviewhub.notifications import jobs as notifications
from reviewhub.recipes.jobs import environments as recipe_environments
from reviewhub.recipes.jobs import proposals
from reviewhub.replays import jobs as replays
from reviewhub.reports import jobs as reports
from reviewhub.reviews.jobs import agent_messages, follow_ups
from reviewhub.rollout.jobs import estimates
from reviewhub.sync import jobs as sync

logger = logging.getLogger(__name__)

_SITE_JOBS: dict[str, Callable[[PendingJob], None]] = {
    Job.READ_DELIVERY: sync.read_delivery,
    Job.NOTIFY: notifications.send,
    Job.SEND_AGENT_MESSAGES: agent_messages.send_messages,
    Job.FILE_ISSUE: follow_ups.file_issue,
    Job.READ_INSTALLATIONS: github_apps.read_installations,
    Job.END_PAUSE: statuses.end_pause,
    Job.RECOUNT_DAYS: reports.recount_days,
    Job.SCHEDULE_ENVIRONMENTS: recipe_environments.schedule,
}
_REPOSITORY_JOBS: dict[str, Callable[[PendingJob, Repository], None]] = {
    Job.POLL_REPOSITORY: sync.poll_repository,
    Job.REEVALUATE_REPOSITORY: statuses.reevaluate_repository,
    Job.SUMMARISE_EVIDENCE: evidence.summarise_repository,
    Job.READ_CONTRACT_FILE: evidence.read_file,
    Job.READ_DEFAULT_HEAD: evidence.read_default_head,
    Job.READ_PULL: sync.read_pull,
    Job.AWAIT_HEAD: sync.await_head,
    Job.READ_TICKETS: tickets.read_tickets,
    Job.READ_COMMIT: evidence.read_commit,
    Job.READ_DEPLOYMENTS: environments.read_deployments,
    Job.POST_STATUS: statuses.post_status,
    Job.POST_COMMENT: comments.post_comment,
    Job.READ_PREVIEWS: environments.read_previews,
    Job.READ_BUNNYSHELL: environments.read_environments,
    Job.START_ENVIRONMENT: environments.start_environment,
    Job.CHECK_SETUP: forge_setup.check_setup,
    Job.ESTIMATE: estimates.estimate,
    Job.PROPOSE_RECIPES: proposals.propose_recipes,
    Job.TRACE_FIX: escapes.trace_fix,
    Job.READ_PUSHES: escapes.read_pushes,
    Job.FOLLOW_RECIPE: recipe_environments.follow_recipe,
    Job.FIND_COMMIT: recipe_environments.find_commit,
    Job.NAME_REVIEWERS: naming.name_reviewers,
    Job.READ_CODE_OWNERS: naming.read_code_owners,
    Job.WATCH_REPLAYS: replays.watch,
    Job.FETCH_ARCHIVE: recipe_environments.fetch_archive,
}


def due_ids() -> list[int]:
    return outbox.due_ids()


def next_id() -> int | None:
    return next(iter(outbox.due_ids(most=1)), None)


def run_next() -> bool:
    """Runs the most urgent due job. False if there was none."""
    while candidates := outbox.due_ids(most=8):
        if any(map(run, candidates)):
            return True
    return False


def run_due() -> None:
    """Runs jobs until none is due. A failed job waits for its retry."""
    while run_next():
        pass


def run(job_id: int, *, is_spare: bool = False) -> bool:
    """Runs one job, and records its failure instead of raising it.

    False if the job is finished, not due or taken.
    """
    job = outbox.take(job_id, is_spare=is_spare)
    if job is None:
        return False
    try:
        with jobs.renewing_lease(job):
            _dispatch(job)
    except outbox.LeaseLost:
        pass
    except NotYet as later:
        outbox.postpone(job, seconds=later.seconds)
    except RateLimited as limit:
        outbox.postpone(job, seconds=limit.wait_seconds, cause=str(limit))
    except (ForgeError, UnreadableSecret) as error:
        logger.warning("%s %s failed: %s", job.kind, job.key, error)
        outbox.postpone(job, seconds=outbox.back_off_seconds(job), cause=str(error))
    except Exception as error:
        logger.exception("%s %s failed", job.kind, job.key)
        cause = f"Unexpected {type(error).__name__}; the log has the details."
        outbox.postpone(job, seconds=outbox.back_off_seconds(job), cause=cause)
    else:
        outbox.finish(job)
        outbox.retry_after_success(job)
    return True


def _dispatch(job: PendingJob) -> None:
    if job.repository_id is None:
        _SITE_JOBS[job.kind](job)
    elif repository := connected().filter(pk=job.repository_id).first():
        _REPOSITORY_JOBS[job.kind](job, repository)
