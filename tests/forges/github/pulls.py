"""Routes for the repository itself, its pulls and its commits."""

import base64

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.git_diff import blob_hash
from tests.forges.github import diffs, shapes
from tests.forges.github.rest import Refusal, Routes, invalid
from tests.forges.loopback import Response, json_response

MAX_FILES = 3000
MAX_COMMITS = 250
MAX_COMPARED_FILES = 300

routes = Routes()


@routes.add("GET", "", "metadata")
def get_repository(call):
    document = shapes.repository(call.repo)
    if call.login and not call.login.endswith("[bot]"):
        role = call.repo.role
        document["permissions"] = {"admin": role == "admin", "push": role != "read", "pull": True}
    return json_response(document)


@routes.add("GET", "/contents/{path}", "contents")
def get_content(call, path):
    ref = call.query.get("ref", "main")
    tree = (call.repo.branches.get(ref) or call.repo.commits[ref]).tree

    def entry(name):
        url = f"{call.repo.url}/contents/{name}?ref={ref}"
        facts = {"type": "file", "size": len(tree[name]), "sha": blob_hash(tree[name])}
        links = {"url": url, "git_url": None, "html_url": None, "download_url": None}
        names = {"name": name.rpartition("/")[2], "path": name}
        return facts | links | names | {"_links": {"self": url, "git": None, "html": None}}

    if inside := [entry(name) for name in tree if name.startswith(f"{path}/")]:
        return json_response(inside)
    content = {"encoding": "base64", "content": base64.encodebytes(tree[path]).decode()}
    is_large = len(tree[path]) > 2**20
    return json_response(
        entry(path) | ({"encoding": "none", "content": ""} if is_large else content)
    )


@routes.add("GET", "/git/trees/{tree_sha}", "contents")
def get_tree(call, tree_sha):
    commit, folder = call.repo.folders.get(tree_sha) or (call.repo.commits[tree_sha], "")
    entries = {}
    for path in sorted(each for each in commit.tree if each.startswith(folder)):
        *parents, _ = path.removeprefix(folder).split("/")
        for depth in range(len(parents)):
            parent = "/".join(parents[: depth + 1])
            sha = blob_hash(f"{commit.sha}:{folder}{parent}".encode())
            call.repo.folders[sha] = (commit, f"{folder}{parent}/")
            entries[parent] = {"type": "tree", "mode": "040000", "sha": sha}
        mode, sha = commit.modes.get(path, "100644"), blob_hash(commit.tree[path])
        entries[path.removeprefix(folder)] = {"type": "blob", "mode": mode, "sha": sha}
    is_recursive = "recursive" in call.query
    tree = [{"path": path, **entries[path]} for path in entries if is_recursive or "/" not in path]
    most = call.repo.most_tree_entries if is_recursive else len(tree)
    return json_response({"sha": tree_sha, "tree": tree[:most], "truncated": len(tree) > most})


@routes.add("GET", "/pulls", "pull_requests")
def list_pulls(call):
    wanted, order = call.query.get("state", "open"), call.query.get("sort", "created")
    if wanted not in ("open", "closed", "all"):
        raise invalid("PullRequest", "state", "state is not included in the list")
    pulls = [
        pull
        for pull in map(call.repo.shown, call.repo.pulls)
        if wanted == "all" or (pull.state is PullState.OPEN) == (wanted == "open")
        if call.query.get("base", pull.base) == pull.base
        if call.query.get("head") in (None, f"{call.repo.owner}:{pull.branch}")
    ]
    if order == "updated":
        pulls.sort(key=lambda pull: pull.updated_at)
    # Only the order of creation runs newest first by default.
    if call.query.get("direction", "desc" if order == "created" else "asc") == "desc":
        pulls.reverse()
    return call.listing(pulls, shapes.pull)


@routes.add("GET", "/pulls/{pull_number}", "pull_requests", "contents")
def get_pull(call, number):
    if diffs.wants_text(call):
        pull = call.repo.diffed(int(number))
        return diffs.as_text(call.repo, pull.merge_base, pull.head)
    return json_response(whole_pull(call.repo, call.repo.shown(int(number))))


@routes.add("GET", "/pulls/{pull_number}/files", "pull_requests")
def list_files(call, number):
    pull = call.repo.diffed(int(number))
    paths, headers = call.page(diffs.changed_paths(pull.merge_base, pull.head)[:MAX_FILES])
    return json_response(diffs.files(call.repo, pull.merge_base, pull.head, paths), headers=headers)


@routes.add("GET", "/pulls/{pull_number}/commits", "pull_requests")
def list_commits(call, number):
    pull = call.repo.diffed(int(number))
    return call.listing(pull.head.since(pull.merge_base)[::-1][:MAX_COMMITS], shapes.commit)


@routes.add("GET", "/tarball/{ref}", "contents")
def tarball(call, ref):
    """An Enterprise Server without subdomain isolation serves it from this path."""
    repo = call.repo
    location = f"{repo.site}/codeload/{repo.path}/legacy.tar.gz/{repo.resolve(ref).sha}"
    return Response(302, headers={"Location": f"{location}?token=sample"})


@routes.add("GET", "/compare/{basehead}", "contents")
def compare(call, basehead):
    repo = call.repo
    base, head = map(repo.resolve, basehead.partition("...")[::2])
    merge_base = head.merge_base(base)
    if diffs.wants_text(call):
        return diffs.as_text(repo, merge_base, head)
    ahead, behind = head.since(merge_base)[::-1], base.since(merge_base)
    is_paged = call.query.keys() & {"page", "per_page"}
    commits, headers = call.page(ahead) if is_paged else (ahead[-MAX_COMMITS:], {})
    relation = ("diverged" if behind else "ahead") if ahead else "behind" if behind else "identical"
    document = {
        **shapes.links(f"{repo.html_url}/compare/{basehead}", "html permalink diff patch"),
        "url": f"{repo.url}/compare/{basehead}",
        "base_commit": shapes.commit(repo, base),
        "merge_base_commit": shapes.commit(repo, merge_base),
        "status": relation,
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": [shapes.commit(repo, commit) for commit in commits],
    }
    if call.page_number == 1:
        document["files"] = diffs.files(repo, merge_base, head)[:MAX_COMPARED_FILES]
    return json_response(document, headers=headers)


@routes.add("GET", "/commits/{commit_sha}/pulls", "pull_requests")
def list_pulls_of_commit(call, ref):
    sha = commit_or_422(call, ref).sha
    pulls = [
        pull
        for pull in call.repo.pulls.values()
        if pull.state is not PullState.CLOSED
        if sha in (pull.merge_sha, *(commit.sha for commit in pull.head.since(pull.merge_base)))
    ]
    return call.listing(pulls, shapes.pull)


@routes.add("GET", "/commits", "contents")
def list_branch_commits(call):
    return call.listing(call.repo.resolve(call.query.get("sha", "main")).ancestry(), shapes.commit)


@routes.add("GET", "/commits/{ref}", "contents")
def get_commit(call, ref):
    commit = commit_or_422(call, ref)
    files = diffs.files(call.repo, commit.parent, commit) if commit.parent else []
    return json_response({**shapes.commit(call.repo, commit), "files": files[:MAX_COMPARED_FILES]})


def commit_or_422(call, ref):
    try:
        return call.repo.resolve(ref)
    except KeyError:
        raise Refusal(422, f"No commit found for SHA: {ref}") from None


def whole_pull(repo, pull):
    files = diffs.files(repo, pull.merge_base, pull.head)
    is_open, is_merged = pull.state is PullState.OPEN, pull.state is PullState.MERGED
    return {
        **shapes.pull(repo, pull),
        "additions": sum(file["additions"] for file in files),
        "deletions": sum(file["deletions"] for file in files),
        "changed_files": len(files),
        "commits": len(pull.head.since(pull.merge_base)),
        "comments": len(repo.comments_on(pull.number)),
        "review_comments": 0,
        "merged": is_merged,
        "merged_by": shapes.user(repo.site, repo.owner) if is_merged else None,
        "mergeable": is_open or None,
        "mergeable_state": ("blocked" if repo.holds(pull) else "clean") if is_open else "unknown",
        "maintainer_can_modify": False,
    }
