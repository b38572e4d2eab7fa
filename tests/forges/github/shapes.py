"""Accounts, repositories, issues, pulls and commits, written as GitHub's JSON."""

import zlib

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.state import Pull

LONG_AGO = "2020-01-01T00:00:00Z"
USER_LINKS = "avatar events followers following gists organizations received_events repos starred"
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare
    contents contributors deployments downloads events forks git_commits git_refs git_tags hooks
    issue_comment issue_events issues keys labels languages merges milestones notifications pulls
    releases stargazers statuses subscribers subscription tags teams trees"""
REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count
    watchers watchers_count network_count subscribers_count"""
REPOSITORY_FLAGS = """fork archived disabled has_projects has_wiki has_pages has_discussions
    has_downloads"""


def time(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def id_of(name):
    return zlib.crc32(name.encode())


def identity(number, url):
    return {"id": number, "node_id": f"N_{id_of(url)}", "url": url}


def links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def user(site, login):
    if login is None:
        return None
    url = f"{site}/api/v3/users/{login}"
    return {
        **identity(id_of(login), url),
        **links(url, f"{USER_LINKS} subscriptions"),
        "login": login,
        "type": "Bot" if login.endswith("[bot]") or login == "Copilot" else "User",
        "html_url": f"{site}/{login}",
        "gravatar_id": "",
        "site_admin": False,
    }


def profile(site, login):
    return {
        **user(site, login),
        **dict.fromkeys(("name", "bio", "blog", "company", "email", "hireable", "location")),
        **dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0),
        **dict.fromkeys(("created_at", "updated_at"), LONG_AGO),
    }


def repository(repo):
    return {
        **identity(repo.id, repo.url),
        **links(repo.url, REPOSITORY_LINKS),
        **dict.fromkeys(REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), LONG_AGO),
        **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), f"{repo.html_url}.git"),
        "name": repo.path.partition("/")[2],
        "full_name": repo.path,
        "owner": user(repo.site, repo.owner),
        "html_url": repo.html_url,
        "private": repo.is_private,
        "visibility": "private" if repo.is_private else "public",
        "default_branch": "main",
        "has_issues": repo.has_issues,
    }


def issue(repo, item):
    url = f"{repo.url}/issues/{item.number}"
    document = {**_item(repo, item, url), **links(url, "events labels"), "repository_url": repo.url}
    document["comments"] = len(repo.comments_on(item.number))
    if isinstance(item, Pull):
        whole = pull(repo, item)
        names = ("url", "html_url", "diff_url", "patch_url", "merged_at")
        document["pull_request"] = {name: whole[name] for name in names}
    return document


def pull(repo, item):
    """As in lists, which leave out the counts and whether it is merged."""
    url = f"{repo.url}/pulls/{item.number}"
    document = _item(repo, item, url)
    fork = {"repo": repo.forks[item.number]} if item.number in repo.forks else {}
    related = "self html issue comments commits statuses review_comments review_comment"
    return {
        **document,
        **links(url, "commits review_comment review_comments"),
        "issue_url": f"{repo.url}/issues/{item.number}",
        "statuses_url": f"{repo.url}/statuses/{item.head.sha}",
        "diff_url": f"{document['html_url']}.diff",
        "patch_url": f"{document['html_url']}.patch",
        "_links": {name: {"href": url} for name in related.split()},
        "draft": item.draft,
        "head": _side(repo, item.branch, item.head.sha) | fork,
        "base": _side(repo, item.base, item.base_tip),
        "merged_at": time(item.ended_at) if item.state is PullState.MERGED else None,
        "merge_commit_sha": repo.test_merge(item),
        "auto_merge": None,
    }


def comment(repo, item):
    return {
        **identity(item.id, f"{repo.url}/issues/comments/{item.id}"),
        "html_url": f"{repo.html_url}/issues/{item.number}#issuecomment-{item.id}",
        "issue_url": f"{repo.url}/issues/{item.number}",
        "body": item.text,
        "user": user(repo.site, item.author),
        "author_association": _association(repo, item.author),
        "created_at": time(item.created_at),
        "updated_at": time(item.updated_at),
    }


def commit(repo, item):
    url = f"{repo.url}/commits/{item.sha}"
    signature = {"name": item.author, "email": f"{item.author}@example.com", "date": time(item.at)}
    parents = [item.parent and item.parent.sha, repo.second_parents.get(item.sha)]
    return {
        "sha": item.sha,
        "node_id": f"C_{item.sha}",
        "url": url,
        "html_url": f"{repo.html_url}/commit/{item.sha}",
        "comments_url": f"{url}/comments",
        "commit": {
            "url": url,
            "message": item.message,
            "author": signature,
            "committer": signature,
            "comment_count": 0,
            "tree": {"sha": item.sha[::-1], "url": f"{repo.url}/git/trees/{item.sha[::-1]}"},
        },
        "author": user(repo.site, item.author),
        "committer": user(repo.site, item.author),
        "parents": [{"sha": sha, "url": f"{repo.url}/commits/{sha}"} for sha in parents if sha],
    }


def _item(repo, item, url):
    is_pull = isinstance(item, Pull)
    return {
        **identity(id_of(url), url),
        "number": item.number,
        "html_url": f"{repo.html_url}/{'pull' if is_pull else 'issues'}/{item.number}",
        "comments_url": f"{repo.url}/issues/{item.number}/comments",
        "title": item.title,
        "body": item.body or None,
        "user": user(repo.site, item.author),
        "author_association": _association(repo, item.author),
        "state": "closed" if is_pull and item.ended_at else "open",
        "labels": [_label(repo, name) for name in item.labels] if is_pull else [],
        "assignee": None,
        "assignees": [],
        "milestone": None,
        "locked": False,
        "created_at": time(item.created_at),
        "updated_at": time(item.updated_at),
        "closed_at": time(item.ended_at) if is_pull else None,
    }


def _association(repo, login):
    return "OWNER" if login == repo.owner else "NONE"


def _label(repo, name):
    looks = {"name": name, "description": "", "color": "808080", "default": False}
    archive = {"archived_at": None, "archived_by": None}
    return {**identity(id_of(name), f"{repo.url}/labels/{name}"), **looks, **archive}


def _side(repo, branch, sha):
    place = {"label": f"{repo.owner}:{branch}", "ref": branch, "sha": sha}
    return {**place, "repo": repository(repo), "user": user(repo.site, repo.owner)}
