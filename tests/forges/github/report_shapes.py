"""Statuses, check runs and deployments, written as GitHub's JSON."""

from tests.forges.github.shapes import LONG_AGO, id_of, identity, links, repository, time, user


def brief_status(repo, item):
    """As in the combined status, which does not say who posted it."""
    return {
        **identity(item.id, f"{repo.url}/statuses/{item.id}"),
        **_times(item),
        "context": item.context,
        "state": item.state,
        "description": item.description or None,
        "target_url": item.url or None,
        "avatar_url": None,
    }


def status(repo, item):
    return {**brief_status(repo, item), "creator": user(repo.site, item.creator)}


def check_run(repo, item):
    url = f"{repo.url}/check-runs/{item.id}"
    return {
        **identity(item.id, url),
        "name": item.name,
        "head_sha": item.sha,
        "status": item.status,
        "conclusion": item.conclusion,
        "html_url": f"{repo.html_url}/runs/{item.id}",
        "details_url": item.url or None,
        "external_id": "",
        "started_at": time(item.started_at),
        "completed_at": time(item.completed_at),
        "check_suite": {"id": id_of(item.suite)},
        "output": {
            "title": item.title or None,
            "summary": item.summary or None,
            "text": None,
            "annotations_count": 0,
            "annotations_url": f"{url}/annotations",
        },
        "app": _app(repo, item.app) if item.app else None,
        # As for a fork: only `head_sha` ties a run to its pull.
        "pull_requests": [],
    }


def workflow_run(repo, item):
    url = f"{repo.url}/actions/runs/{item.id}"
    return {
        **identity(item.id, url),
        **links(url, "jobs logs check_suite artifacts cancel rerun workflow"),
        **dict.fromkeys(("name", "display_title"), item.workflow or item.name),
        **dict.fromkeys(("repository", "head_repository"), repository(repo)),
        **dict.fromkeys(("head_branch", "head_commit")),
        "workflow_id": id_of(item.workflow or item.name),
        "check_suite_id": id_of(item.suite),
        "path": f".github/workflows/{item.name}.yml",
        "run_number": item.run_number,
        "event": item.event,
        "head_sha": item.sha,
        "status": item.status,
        "conclusion": item.conclusion,
        "html_url": f"{repo.html_url}/actions/runs/{item.id}",
        "pull_requests": [],
        "created_at": time(item.started_at),
        "updated_at": time(item.completed_at or item.started_at),
    }


def deployment(repo, item):
    url = f"{repo.url}/deployments/{item.id}"
    return {
        **identity(item.id, url),
        "sha": item.sha,
        "ref": item.ref or item.sha,
        "task": "deploy",
        "environment": item.environment,
        "original_environment": item.environment,
        "transient_environment": item.transient,
        "production_environment": item.production,
        "payload": item.payload,
        "description": None,
        "creator": user(repo.site, item.creator),
        "statuses_url": f"{url}/statuses",
        "repository_url": repo.url,
        "created_at": time(item.created_at),
        "updated_at": time((item.statuses or [item])[-1].created_at),
    }


def deployment_status(repo, parent, item):
    url = f"{repo.url}/deployments/{parent.id}"
    return {
        **identity(item.id, f"{url}/statuses/{item.id}"),
        **_times(item),
        "state": item.state,
        "description": item.description,
        "environment": parent.environment,
        "environment_url": item.url,
        "target_url": item.log_url,
        "log_url": item.log_url,
        "creator": user(repo.site, item.creator),
        "deployment_url": url,
        "repository_url": repo.url,
    }


def _times(item):
    return dict.fromkeys(("created_at", "updated_at"), time(item.created_at))


def _app(repo, slug):
    return {
        "id": id_of(slug),
        "node_id": f"A_{slug}",
        "slug": slug,
        "name": slug.replace("-", " ").title(),
        "owner": user(repo.site, slug),
        "description": None,
        "permissions": {"checks": "write"},
        "events": [],
        **dict.fromkeys(("html_url", "external_url"), f"{repo.site}/apps/{slug}"),
        **dict.fromkeys(("created_at", "updated_at"), LONG_AGO),
    }
