"""Commits, branches and files."""

import base64
import hashlib

from tests.forges.archives import archive_response
from tests.forges.git_diff import blob_hash
from tests.forges.gitlab import shapes
from tests.forges.gitlab.diffs import file_diffs
from tests.forges.gitlab.pipelines import brief_pipeline
from tests.forges.gitlab.rest import Routes
from tests.forges.loopback import Response, json_response

routes = Routes()


@routes.on("GET", "/repository/commits")
def list_commits(call):
    head = call.project.resolve(call.params.get("ref_name", "main"))
    return call.page([shapes.commit(call.project, each) for each in head.ancestry()])


@routes.on("GET", "/repository/commits/([^/]+)")
def read_commit(call, ref):
    repo, commit = call.project, call.project.resolve(ref)
    last = next((brief_pipeline(repo, each) for each in repo.pipelines_on(commit.sha)), None)
    latest = {"last_pipeline": last, "status": last and last["status"]}
    return json_response(shapes.commit(repo, commit) | latest)


@routes.on("GET", "/repository/branches/([^/]+)")
def read_branch(call, name):
    commit = shapes.commit(call.project, call.project.branches[name])
    return json_response({"name": name, "default": name == "main", "commit": commit})


@routes.on("GET", r"/repository/archive\.tar\.gz")
def read_archive(call):
    commit = _commit_at(call, call.params.get("sha", "HEAD"))
    name = call.project.path.rpartition("/")[2]
    return archive_response(commit, f"{name}-{commit.sha}-{commit.sha}")


@routes.on("GET", "/repository/compare")
def compare(call):
    repo = call.project
    start, head = (repo.resolve(call.required(name)) for name in ("from", "to"))
    base = head.merge_base(start)
    commits = [shapes.commit(repo, each) for each in reversed(head.since(base))]
    diffs = file_diffs(repo, start if call.flag("straight") else base, head, raw=True)
    is_cut = len(diffs) > repo.file_limit
    document = {"commits": commits, "diffs": diffs[: repo.file_limit], "compare_timeout": is_cut}
    return json_response(document)


@routes.on("GET", "/repository/files/([^/]+)")
def read_file(call, path):
    commit = _commit_at(call, call.required("ref"))
    content = _content(call, commit, path)
    facts = {
        "size": len(content),
        "encoding": "base64",
        "blob_id": blob_hash(content),
        "commit_id": commit.sha,
        "content_sha256": hashlib.sha256(content).hexdigest(),
    }
    headers = {f"X-Gitlab-{name.replace('_', '-').title()}": facts[name] for name in facts}
    document = facts | {"file_path": path, "content": base64.b64encode(content).decode()}
    return json_response(document, headers=headers)


@routes.on("GET", "/repository/files/([^/]+)/raw")
def read_raw_file(call, path):
    content = _content(call, _commit_at(call, call.params.get("ref", "HEAD")), path)
    return Response(200, content, {"Content-Type": "text/plain"})


def _commit_at(call, ref):
    return call.project.resolve("main" if ref == "HEAD" else ref)


def _content(call, commit, path):
    # A project with CI has this file, though no test commits it.
    implied = {".gitlab-ci.yml": b"unit:\n  script: make test\n"} if call.project.has_ci else {}
    return (implied | commit.tree)[path]
