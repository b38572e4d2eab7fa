"""Routes for what is reported about a commit: statuses, check runs and deployments."""

from tests.forges.github import report_shapes, shapes
from tests.forges.github.pulls import commit_or_422
from tests.forges.github.rest import Refusal, Routes, invalid
from tests.forges.loopback import json_response
from tests.forges.state import Status

MAX_DESCRIPTION_LENGTH = 140
MAX_STATUSES_PER_CONTEXT = 1000

routes = Routes()


@routes.add("GET", "/commits/{ref}/status", "statuses")
def get_combined_status(call, ref):
    repo, sha = call.repo, call.repo.resolve(ref).sha
    latest = sorted(repo.latest_statuses(sha).values(), key=lambda status: status.id)
    states = {status.state for status in latest}
    unfailed = "success" if states == {"success"} else "pending"
    page, headers = call.page(latest)
    document = {
        "state": "failure" if states & {"failure", "error"} else unfailed,
        "sha": sha,
        "total_count": len(latest),
        "statuses": [report_shapes.brief_status(repo, status) for status in page],
        "repository": shapes.repository(repo),
        "commit_url": f"{repo.url}/commits/{sha}",
        "url": f"{repo.url}/commits/{sha}/status",
    }
    return json_response(document, headers=headers)


@routes.add("GET", "/commits/{ref}/statuses", "statuses")
def list_statuses(call, ref):
    statuses = call.repo.statuses.get(call.repo.resolve(ref).sha, [])
    return call.listing(reversed(statuses), report_shapes.status)


@routes.add("POST", "/statuses/{sha}", "statuses")
def create_status(call, sha):
    if sha not in call.repo.commits:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    status = Status(
        context=call.sent.get("context", "default"),
        state=call.sent.get("state"),
        description=call.sent.get("description") or "",
        url=call.sent.get("target_url") or "",
        creator=call.login,
    )
    _validate(status, call.repo.statuses.get(sha, []))
    call.repo.add_status(sha, status)
    return json_response(report_shapes.status(call.repo, status), 201)


@routes.add("GET", "/commits/{ref}/check-runs", "checks")
def list_check_runs(call, ref):
    sha = commit_or_422(call, ref).sha
    is_all = call.query.get("filter") == "all"
    runs = [
        run
        for run in (call.repo.check_runs if is_all else call.repo.latest_check_runs(sha))
        if run.sha == sha
        if call.query.get("check_name", run.name) == run.name
        if call.query.get("status", run.status) == run.status
    ]
    page, headers = call.page(sorted(runs, key=lambda run: run.id, reverse=True))
    listed = [report_shapes.check_run(call.repo, run) for run in page]
    return json_response({"total_count": len(runs), "check_runs": listed}, headers=headers)


@routes.add("GET", "/actions/runs", "actions")
def list_workflow_runs(call):
    """The newest job of each run stands for it."""
    newest = {
        run.suite: run
        for run in call.repo.check_runs
        if run.app == "github-actions" and call.query.get("head_sha", run.sha) == run.sha
    }
    runs = list(newest.values())[::-1]
    page, headers = call.page(runs)
    listed = [report_shapes.workflow_run(call.repo, run) for run in page]
    return json_response({"total_count": len(runs), "workflow_runs": listed}, headers=headers)


@routes.add("GET", "/deployments", "deployments")
def list_deployments(call):
    filters = call.query.keys() & {"sha", "ref", "task", "environment"}
    every = [report_shapes.deployment(call.repo, each) for each in call.repo.deployments.values()]
    wanted = [each for each in every if all(each[name] == call.query[name] for name in filters)]
    page, headers = call.page(wanted[::-1])
    return json_response(page, headers=headers)


@routes.add("GET", "/deployments/{deployment_id}/statuses", "deployments")
def list_deployment_statuses(call, deployment_id):
    parent = call.repo.deployments[int(deployment_id)]
    return call.listing(
        reversed(parent.statuses),
        lambda repo, status: report_shapes.deployment_status(repo, parent, status),
    )


def _validate(status, earlier):
    if status.state not in ("error", "failure", "pending", "success"):
        raise invalid("Status", "state", "state is not included in the list")
    if len(status.description) > MAX_DESCRIPTION_LENGTH:
        raise invalid(
            "Status", "description", "description is too long (maximum is 140 characters)"
        )
    if any(ord(character) > 0xFFFF for character in status.description):
        raise invalid("Status", "description", "description doesn't accept 4-byte Unicode")
    if status.url and not status.url.startswith(("http://", "https://")):
        raise invalid("Status", "target_url", "target_url must use http(s) scheme")
    count = sum(each.context.lower() == status.context.lower() for each in earlier)
    if count >= MAX_STATUSES_PER_CONTEXT:
        message = "This SHA and context has reached the maximum number of statuses."
        raise invalid("Status", "context", message)
