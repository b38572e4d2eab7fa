"""Sample history, stored directly since hundreds of pulls through a forge would be slow."""

from datetime import timedelta

from reviewhub.models import Commit, Finding, HumanCheck, PolicyVersion, Pull, Repository, Revision
from reviewhub.reports.actions import entries


def other_repository(hub, path, **fields):
    first = hub.repository()
    return Repository.objects.create(
        connection=first.connection, external_id=first.external_id + 1, path=path, **fields
    )


def merged_pull(repository, at, tier="medium", reviewer=None, catch=None, **check):
    """With a `reviewer` it is signed off, and in `low` drawn. `catch` is a fixed bug's title."""
    number = repository.pulls.count() + 1
    sha = f"{number:040x}"
    pull = Pull.objects.create(
        repository=repository,
        number=number,
        title="Sample change",
        state="merged",
        agent="Sample agent",
        is_queued=True,
        tier=tier,
        outcome="visited" if reviewer else "not_required",
        draw=0 if reviewer else 0.99,
        policy_version=PolicyVersion.objects.latest("number"),
        opened_at=at - timedelta(hours=1),
        updated_at=at,
        ended_at=at,
    )
    commit = Commit.objects.create(repository=repository, sha=sha, suite="green")
    pull.revision = Revision.objects.create(pull=pull, commit=commit, sha=sha, began_at=at)
    pull.save(update_fields=["revision"])
    if reviewer:
        on = {"pull": pull, "revision": pull.revision}
        facts = {"seconds": 180, "grade": "stayed", "had_environment": True, **check}
        times = {"started_at": at, "submitted_at": at}
        made = HumanCheck.objects.create(
            reviewer=reviewer, state="signed_off", tier=tier, **on, **facts, **times
        )
        if catch:
            bug = {"kind": "intent", "severity": "bug", "seen_in": "environment", "state": "fixed"}
            Finding.objects.create(
                human_check=made, finder=reviewer, title=catch, raised_at=at, **on, **bug
            )
    entries.recount(pull)
    return pull
