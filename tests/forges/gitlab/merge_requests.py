"""Merge requests, with their diffs and the issues that they close."""

import re

from tests.forges.git_diff import git_diff
from tests.forges.gitlab import shapes
from tests.forges.gitlab.diffs import file_diffs
from tests.forges.gitlab.pipelines import brief_pipeline, whole_pipeline
from tests.forges.gitlab.rest import Refusal, Routes
from tests.forges.loopback import Response, json_response

routes = Routes()
ONE = r"/merge_requests/(\d+)"
KEYWORD = r"clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?"


def _files(repo, pull, raw=False):
    return file_diffs(repo, pull.merge_base, pull.head, raw)


def _count(repo, pull):
    count = len(_files(repo, pull))
    return f"{repo.file_limit}+" if count > repo.file_limit else str(count)


def _commits(repo, pull):
    """Newest first, and without their parents."""
    made = pull.head.since(pull.merge_base)
    return [shapes.commit(repo, each) | {"parent_ids": []} for each in made]


def _whole(repo, number):
    head, diffed = repo.head_pipelines.get(number), repo.diffed(number)
    return shapes.merge_request(repo, repo.shown(number)) | {
        "changes_count": _count(repo, diffed),
        "head_pipeline": head and whole_pipeline(repo, head),
        "diff_refs": {
            "base_sha": diffed.merge_base.sha,
            "head_sha": diffed.head.sha,
            "start_sha": diffed.base_tip,
        },
    }


@routes.on("GET", "/merge_requests")
def list_merge_requests(call):
    repo = call.project
    state = call.choice("state", "all", "opened", "closed", "locked", "merged")
    found = [shapes.merge_request(repo, repo.shown(number)) for number in repo.pulls]
    found = [each for each in found if state in ("all", each["state"])]
    found = call.updated_after(call.matching(found, "source_branch", "target_branch"))
    return call.page(call.ordered(found, "created_at", "updated_at", "title", sort="desc"))


@routes.on("GET", ONE)
def read_merge_request(call, number):
    return json_response(_whole(call.project, int(number)))


@routes.on("GET", f"{ONE}/commits")
def list_commits(call, number):
    return call.page(_commits(call.project, call.project.diffed(int(number))))


@routes.on("GET", f"{ONE}/diffs")
def list_diffs(call, number):
    """As 17.9 answers: https://github.com/runatlantis/atlantis/issues/6645"""
    if int(call.params.get("per_page", 20)) > 30:
        raise Refusal(500, "500 Internal Server Error")
    repo = call.project
    return call.page(_files(repo, repo.diffed(int(number)))[: repo.file_limit])


@routes.on("GET", f"{ONE}/raw_diffs")
def read_raw_diffs(call, number):
    pull = call.project.diffed(int(number))
    text = git_diff(pull.merge_base, pull.head, full_hashes=True)
    return Response(200, text, {"Content-Type": "text/plain"})


@routes.on("GET", f"{ONE}/changes")
def read_changes(call, number):
    repo = call.project
    files = _files(repo, repo.diffed(int(number)), call.flag("access_raw_diffs"))
    changes = {"changes": files[: repo.file_limit], "overflow": len(files) > repo.file_limit}
    return json_response(_whole(repo, int(number)) | changes)


def _versions(repo, number):
    """Newest first. One that the API lags behind is not there yet."""
    diffed = repo.diffed(number)
    return {
        shapes.global_id(repo, pull) * 1000 + position: pull
        for position, pull in reversed(list(enumerate(repo.versions[number])))
        if diffed is repo.pulls[number] or pull.head is not repo.pulls[number].head
    }


def _version(repo, version_id, pull):
    size = _count(repo, pull)
    return {
        "id": version_id,
        "head_commit_sha": pull.head.sha,
        "base_commit_sha": pull.merge_base.sha,
        "start_commit_sha": pull.base_tip,
        "created_at": shapes.time(pull.updated_at),
        "merge_request_id": shapes.global_id(repo, pull),
        "state": "overflow" if size.endswith("+") else "collected",
        "real_size": size,
    }


@routes.on("GET", f"{ONE}/versions")
def list_versions(call, number):
    versions = _versions(call.project, int(number))
    return call.page([_version(call.project, *each) for each in versions.items()])


@routes.on("GET", rf"{ONE}/versions/(\d+)")
def read_version(call, number, version_id):
    repo = call.project
    pull = _versions(repo, int(number))[int(version_id)]
    content = {"commits": _commits(repo, pull), "diffs": _files(repo, pull)[: repo.file_limit]}
    return json_response(_version(repo, int(version_id), pull) | content)


@routes.on("GET", f"{ONE}/pipelines")
def list_pipelines(call, number):
    repo, pull = call.project, call.project.pulls[int(number)]
    shas = {c.sha for each in repo.versions[pull.number] for c in each.head.since(each.merge_base)}
    found = [
        each
        for each in repo.pipelines_on()
        if each.number == pull.number or (each.ref == pull.branch and each.sha in shas)
    ]
    found.sort(key=lambda each: each.number is None)
    return call.page([brief_pipeline(repo, each) for each in found])


@routes.on("GET", f"{ONE}/closes_issues")
def list_closed_issues(call, number):
    """By the default closing pattern, within the project, and only into the default branch."""
    repo, pull = call.project, call.project.pulls[int(number)]
    messages = [commit.message for commit in pull.head.since(pull.merge_base)]
    text = "\n".join([pull.title, pull.body, *messages]) if pull.base == "main" else ""
    reference = rf"(?:(?:{re.escape(repo.path)})?#|{re.escape(repo.web_url)}(?:/-)?/issues/)\d+"
    pattern = rf"(?i)\b(?:{KEYWORD}):? +((?:(?:issues? +)?{reference} *,? *(?:and +)?)+)"
    named = re.findall(reference, " ".join(re.findall(pattern, text)))
    numbers = {int(re.split("[#/]", each)[-1]) for each in named}
    issues = sorted(numbers & (repo.items.keys() - repo.pulls.keys()))
    found = [shapes.issue(repo, repo.items[each]) for each in issues]
    # This list has the short form of an issue.
    return call.page([{k: v for k, v in each.items() if k != "references"} for each in found])


@routes.on("GET", "/repository/commits/([^/]+)/merge_requests")
def list_for_commit(call, sha):
    repo, commit = call.project, call.project.resolve(sha)
    found = [pull for pull in repo.pulls.values() if commit in pull.head.since(pull.merge_base)]
    return call.page([shapes.merge_request(repo, pull) for pull in found])
