"""Projects, people, commits, merge requests and notes as GitLab's API writes them."""

import re
import zlib

from reviewhub.core.domain.forge_facts import PullState

STATES = {PullState.OPEN: "opened", PullState.MERGED: "merged", PullState.CLOSED: "closed"}


def time(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%S.000Z")


def id_of(name):
    return zlib.crc32(name.encode())


def global_id(repo, item):
    """Never the `iid`, so that a client that mixes them up is caught."""
    return repo.id * 1_000_000 + item.number


def user(site, login):
    """Says nothing of bots: only /user and /users/:id do."""
    login = login or "ghost"
    return {
        "id": id_of(login),
        "username": login,
        "name": login.replace("-", " ").title(),
        "state": "active",
        "avatar_url": None,
        "web_url": f"{site}/{login}",
    }


def profile(site, login):
    return user(site, login) | {"bot": bool(re.match(r"(project|group)_\d+_bot", login))}


def group(site, path):
    name = path.rpartition("/")[2]
    place = {"path": name, "full_path": path, "web_url": f"{site}/groups/{path}"}
    return {"id": id_of(path), "name": name, "kind": "group", **place}


def brief_project(repo):
    name = repo.path.rpartition("/")[2]
    return {
        "id": repo.id,
        "name": name,
        "path": name,
        "path_with_namespace": repo.path,
        "default_branch": "main",
        "web_url": repo.web_url,
        "http_url_to_repo": f"{repo.web_url}.git",
        "namespace": group(repo.site, repo.namespace),
    }


def project(repo):
    return brief_project(repo) | {
        "visibility": repo.visibility,
        "archived": False,
        "issues_access_level": "enabled" if repo.has_issues else "disabled",
        "jobs_enabled": repo.has_ci,
        "builds_access_level": "enabled" if repo.has_ci else "disabled",
        "ci_config_path": "",
        "only_allow_merge_if_pipeline_succeeds": repo.gate_required,
        "allow_merge_on_skipped_pipeline": repo.merges_when_skipped,
    }


def project_with_permissions(repo):
    inherited = repo.role and {"access_level": repo.role, "notification_level": 3}
    return project(repo) | {"permissions": {"project_access": None, "group_access": inherited}}


def commit(repo, made):
    """Names and addresses only: GitLab gives no account."""
    name, email = user(repo.site, made.author)["name"], f"{made.author}@example.com"
    parents = (made.parent and made.parent.sha, repo.second_parents.get(made.sha))
    return {
        "id": made.sha,
        "short_id": made.sha[:8],
        "title": made.message.partition("\n")[0],
        "message": made.message,
        "parent_ids": [sha for sha in parents if sha],
        "web_url": f"{repo.web_url}/-/commit/{made.sha}",
        **dict.fromkeys(("author_name", "committer_name"), name),
        **dict.fromkeys(("author_email", "committer_email"), email),
        **dict.fromkeys(("created_at", "authored_date", "committed_date"), time(made.at)),
    }


def _item(repo, item, section, sign):
    reference = f"{sign}{item.number}"
    return {
        "id": global_id(repo, item),
        "iid": item.number,
        "project_id": repo.id,
        "title": item.title,
        "description": item.body or None,
        "state": "opened",
        "author": user(repo.site, item.author),
        "assignees": [],
        "labels": [],
        "created_at": time(item.created_at),
        "updated_at": time(item.updated_at),
        "references": {"short": reference, "relative": reference, "full": repo.path + reference},
        "web_url": f"{repo.web_url}/-/{section}/{item.number}",
    }


def issue(repo, item):
    return _item(repo, item, "issues", "#")


def merge_request(repo, pull):
    """As listed: no `diff_refs`, `changes_count` or `head_pipeline`."""
    return _item(repo, pull, "merge_requests", "!") | {
        "title": f"Draft: {pull.title}" if pull.draft else pull.title,
        "state": STATES[pull.state],
        "labels": list(pull.labels),
        "draft": pull.draft,
        "work_in_progress": pull.draft,
        "source_branch": pull.branch,
        "target_branch": pull.base,
        "source_project_id": repo.id,
        "target_project_id": repo.id,
        "sha": pull.head.sha,
        "merge_commit_sha": pull.merge_sha or None,
        "squash_commit_sha": None,
        "merged_at": time(pull.ended_at) if pull.state is PullState.MERGED else None,
        "closed_at": time(pull.ended_at) if pull.state is PullState.CLOSED else None,
        "detailed_merge_status": _merge_status(repo, pull),
    }


def _merge_status(repo, pull):
    if pull.state is not PullState.OPEN:
        return "not_open"
    if pull.draft:
        return "draft_status"
    return "ci_must_pass" if repo.holds(pull) else "mergeable"


def note(repo, comment):
    return {
        "id": comment.id,
        "type": None,
        "body": comment.text,
        "author": user(repo.site, comment.author),
        "system": comment in repo.system_notes,
        "internal": False,
        "created_at": time(comment.created_at),
        "updated_at": time(comment.updated_at),
        "noteable_id": global_id(repo, repo.items[comment.number]),
        "noteable_iid": comment.number,
        "noteable_type": "MergeRequest" if comment.number in repo.pulls else "Issue",
    }
