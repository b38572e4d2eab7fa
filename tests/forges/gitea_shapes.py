"""The fake's state, written as Gitea's JSON."""

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.state import Pull


def user(login):
    return {"login": login, "username": login} if login else None


def repository(repo, web_url):
    return {
        "id": repo.id,
        "full_name": repo.path,
        "html_url": f"{web_url}/{repo.path}",
        "default_branch": "main",
        "private": True,
        "archived": False,
        "has_issues": repo.has_issues,
        "permissions": {"admin": False, "push": True, "pull": True},
    }


def issue(item):
    return {
        "number": item.number,
        "title": item.title,
        "body": item.body,
        "user": user(item.author),
        "created_at": _time(item.created_at),
        "updated_at": _time(item.updated_at),
        "pull_request": {"draft": item.draft} if isinstance(item, Pull) else None,
    }


def pull(repo, item, listed=False):
    is_merged = item.state is PullState.MERGED
    tip = repo.branches.get(item.branch)
    # Outside lists, Gitea names the branch's tip even after the pull has ended.
    head = tip if tip and not listed and item.state is not PullState.OPEN else item.head
    return {
        "number": item.number,
        "title": f"WIP: {item.title}" if item.draft else item.title,
        "body": item.body,
        "user": user(item.author),
        "state": "open" if item.state is PullState.OPEN else "closed",
        "draft": item.draft or item.title.upper().startswith(("WIP:", "[WIP]")),
        "labels": [{"name": name} for name in item.labels],
        "assignees": None,
        "head": {
            "label": item.branch,
            "ref": item.branch if tip else f"refs/pull/{item.number}/head",
            "sha": head.sha,
            "repo_id": repo.id + item.is_fork,
        },
        "base": {
            "label": item.base,
            "ref": item.base,
            "sha": repo.branches[item.base].sha,
            "repo_id": repo.id,
        },
        "merge_base": item.merge_base.sha,
        "merged": is_merged,
        "merged_at": _time(item.ended_at) if is_merged else None,
        "merge_commit_sha": item.merge_sha or None,
        "created_at": _time(item.created_at),
        "updated_at": _time(item.updated_at),
        "closed_at": _time(item.ended_at),
    }


def commit(repository, item):
    parents = (item.parent and item.parent.sha, repository.second_parents.get(item.sha))
    return {
        "sha": item.sha,
        "commit": {
            "message": f"{item.message}\n",
            "author": {"name": item.author, "email": f"{item.author}@example.com"},
            "committer": {"name": item.author, "date": _time(item.at)},
        },
        "author": user(item.author),
        "parents": [{"sha": sha} for sha in parents if sha],
    }


def comment(item):
    return {
        "id": item.id,
        "body": item.text,
        "user": user(item.author),
        "created_at": _time(item.created_at),
        "updated_at": _time(item.updated_at),
    }


def status(item):
    return {
        "context": item.context,
        "status": item.state,
        "description": item.description,
        "target_url": item.url,
        "creator": user(item.creator),
    }


def webhook(repo, event, web_url):
    """The event's name and its payload."""
    payload = {"action": event.action, "repository": repository(repo, web_url)}
    item = repo.items.get(event.number)
    if isinstance(item, Pull):
        payload["pull_request"] = pull(repo, item)
    match event.subject:
        case "pull":
            action = {"pushed": "synchronized"}.get(event.action, event.action)
            return "pull_request", {**payload, "action": action, "number": event.number}
        case "issue":
            return "issues", {**payload, "number": event.number, "issue": issue(item)}
        case "comment":
            written = comment(event.about)
            return "issue_comment", {**payload, "issue": issue(item), "comment": written}
        case "status":
            posted = status(repo.statuses[event.sha][-1])
            posted["state"] = posted.pop("status")
            return "status", {**posted, "sha": event.sha, "repository": payload["repository"]}


def _time(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
