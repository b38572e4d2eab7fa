"""The fake's events, written as GitLab's webhooks."""

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.gitlab import shapes
from tests.forges.gitlab.environments import slug
from tests.forges.gitlab.pipelines import brief_pipeline

COPIED = (
    *("id", "iid", "title", "description", "state", "draft", "work_in_progress"),
    *("source_branch", "target_branch", "source_project_id", "target_project_id"),
    *("merge_commit_sha", "detailed_merge_status"),
)


def describe(repo, event):
    """The event's name and its payload; None for a rename or a deleted note, which send none."""
    item = repo.items.get(event.number)
    match event.subject:
        case "pull":
            kind, details = "merge_request", _changed(repo, item, event)
        case "issue":
            kind, details = "issue", _changed(repo, item, event)
        case "comment" if event.action != "deleted":
            kind, details = "note", _note(repo, item, event)
        case "pipeline":
            kind, details = "pipeline", _pipeline(repo, event.about)
        case "deployment":
            kind, details = "deployment", _deployment(repo, event.about)
        case _:
            return None
    actor = getattr(event.about, "author", None) or getattr(event.about, "user", None)
    project = shapes.brief_project(repo) | {"namespace": repo.namespace.rpartition("/")[2]}
    payload = {"object_kind": kind, "user": shapes.user(repo.site, actor), "project": project}
    return f"{kind.replace('_', ' ').title()} Hook", payload | details


def _time(moment):
    return moment.strftime("%Y-%m-%d %H:%M:%S UTC")


def _attributes(repo, item):
    is_pull = item.number in repo.pulls
    shown = shapes.merge_request(repo, item) if is_pull else shapes.issue(repo, item)
    return {name: shown[name] for name in COPIED if name in shown} | {
        "author_id": shown["author"]["id"],
        "created_at": _time(item.created_at),
        "updated_at": _time(item.updated_at),
        "url": shown["web_url"],
        **({"last_commit": _commit(repo, item.head)} if is_pull else {"project_id": repo.id}),
    }


def _commit(repo, commit):
    url = f"{repo.web_url}/-/commit/{commit.sha}"
    return {"id": commit.sha, "message": commit.message, "url": url}


def _changed(repo, item, event):
    action = {"opened": "open", "closed": "close"}.get(event.action, "update")
    if action == "close" and item.state is PullState.MERGED:
        action = "merge"
    pushed = {"oldrev": event.about.head.sha} if event.action == "pushed" else {}
    return {"object_attributes": _attributes(repo, item) | {"action": action} | pushed}


def _note(repo, item, event):
    shown = shapes.note(repo, event.about)
    attributes = {name: shown[name] for name in ("id", "system", "noteable_id", "noteable_type")}
    attributes["note"], attributes["author_id"] = shown["body"], shown["author"]["id"]
    attributes["action"] = "create" if event.action == "created" else "update"
    subject = "merge_request" if item.number in repo.pulls else "issue"
    return {
        "project_id": repo.id,
        "object_attributes": attributes,
        subject: _attributes(repo, item),
    }


def _pipeline(repo, pipeline):
    """`builds` leaves out the statuses that were posted from outside."""
    shown, pull = brief_pipeline(repo, pipeline), repo.pulls.get(pipeline.number)
    attributes = {name: shown[name] for name in ("id", "iid", "sha", "status", "source")}
    attributes["ref"] = pull.branch if pull else pipeline.ref
    about = pull and {k: v for k, v in _attributes(repo, pull).items() if k != "last_commit"}
    return {
        "object_attributes": attributes | {"created_at": _time(pipeline.created_at)},
        "merge_request": about,
        "commit": _commit(repo, repo.commits[pipeline.sha]),
        "builds": [
            {
                name: getattr(job, name)
                for name in ("id", "stage", "name", "status", "allow_failure")
            }
            for job in pipeline.latest_jobs
            if job.is_build
        ],
    }


def _deployment(repo, deployment):
    return {
        "status": deployment.status,
        "status_changed_at": deployment.updated_at.strftime("%Y-%m-%d %H:%M:%S %z"),
        "deployment_id": deployment.id,
        "deployable_url": f"{repo.web_url}/-/jobs/{deployment.id}",
        "environment": deployment.environment.name,
        "environment_slug": slug(deployment.environment),
        "environment_external_url": deployment.environment.url,
        "ref": deployment.ref,
        "short_sha": deployment.sha[:8],
        "commit_url": f"{repo.web_url}/-/commit/{deployment.sha}",
    }
