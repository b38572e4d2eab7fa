"""Gitea's API and webhooks, over the fake's state."""

import base64
import hashlib
import hmac
import json
import re
import uuid
from datetime import datetime
from urllib.parse import urlencode

from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from tests.forges import gitea_shapes as shapes
from tests.forges.archives import archive_response
from tests.forges.git_diff import blob_hash, git_diff
from tests.forges.loopback import Response, json_response
from tests.forges.state import Status

MAX_PAGE_SIZE = 50
NOT_FOUND = json_response({"message": "not found"}, 404)
NO_BODY = json_response({"message": "[Body]: Required"}, 422)


class GiteaLayer:
    kind = ForgeKind.GITEA

    def __init__(self, state):
        self.state = state
        # Gitea's ROOT_URL: what it writes into links, whatever address it was called at.
        self.public_url = ""
        self._routes = [
            ("GET", r"", self._repository),
            ("GET", r"/pulls", self._pulls),
            ("GET", r"/pulls/(\d+)", self._pull),
            ("GET", r"/pulls/(\d+)\.diff", self._diff),
            ("GET", r"/pulls/(\d+)/commits", self._commits),
            ("GET", r"/git/refs/pull/(\d+)/head", self._pull_ref),
            ("GET", r"/branches/(.+)", self._branch),
            ("GET", r"/commits", self._history),
            ("GET", r"/archive/(\w+)\.tar\.gz", self._archive),
            ("GET", r"/contents/(.+)", self._contents),
            ("GET", r"/issues", self._issues),
            ("POST", r"/issues", self._post_issue),
            ("GET", r"/issues/(\d+)", self._issue),
            ("GET", r"/issues/(\d+)/comments", self._comments),
            ("POST", r"/issues/(\d+)/comments", self._post_comment),
            ("GET", r"/issues/comments/(\d+)", self._comment),
            ("PATCH", r"/issues/comments/(\d+)", self._edit_comment),
            ("DELETE", r"/issues/comments/(\d+)", self._delete_comment),
            ("GET", r"/commits/(\w+)/status", self._combined_status),
            ("POST", r"/statuses/(\w+)", self._post_status),
        ]

    def answer(self, request):
        if not request.path.startswith("/api/v1/"):
            return Response(404, b"<html>Not found</html>", {"Content-Type": "text/html"})
        token = request.headers.get("Authorization", "").partition(" ")[2]
        if token and token != self.state.token:
            return json_response({"message": "invalid username, password or token"}, 401)
        if not token:
            return NOT_FOUND
        with self.state.lock:
            try:
                return self._route(request)
            except KeyError:
                return NOT_FOUND

    def webhook(self, repository, event):
        """The headers and body to send, or None: Gitea announces no rename."""
        if event.subject == "repository":
            return None
        name, payload = shapes.webhook(repository, event, self.public_url)
        headers = {"Content-Type": "application/json"}
        guid = str(uuid.uuid4())
        for sender in ("Gitea", "GitHub"):
            headers |= {f"X-{sender}-Event": name, f"X-{sender}-Delivery": guid}
        return headers, json.dumps(payload).encode()

    def signed(self, headers, body, secret):
        digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        signatures = {"X-Gitea-Signature": digest, "X-Hub-Signature-256": f"sha256={digest}"}
        return {**headers, **signatures}, body

    def _route(self, request):
        if request.path == "/api/v1/user":
            return json_response({"message": "token does not have scope read:user"}, 403)
        if by_id := re.fullmatch(r"/api/v1/repositories/(\d+)", request.path):
            return self._repository(request, self.state.repositories[int(by_id[1])])
        by_name = re.fullmatch(r"/api/v1/repos/([^/]+/[^/]+)(.*)", request.path)
        if not by_name:
            return NOT_FOUND
        path, rest = by_name.groups()
        repository = self.state.named(path)
        if repository is None:
            moved = f"/api/v1/repos/{self.state.former_paths[path].path}{rest}"
            return Response(301, headers={"Location": f"{moved}?{urlencode(request.query)}"})
        for method, pattern, handle in self._routes:
            if method == request.method and (match := re.fullmatch(pattern, rest)):
                return handle(request, repository, *match.groups())
        return NOT_FOUND

    def _repository(self, request, repository):
        return json_response(shapes.repository(repository, self.public_url))

    def _archive(self, request, repository, sha):
        return archive_response(repository.commits[sha], repository.path.partition("/")[2])

    def _pulls(self, request, repository):
        wanted = request.query.get("state", "open")
        pulls = [
            pull
            for pull in map(repository.shown, repository.pulls)
            if wanted == "all" or (pull.state is PullState.OPEN) == (wanted == "open")
        ]
        if request.query.get("sort") != "oldest":
            pulls.reverse()
        if request.query.get("sort") == "recentupdate":
            pulls.sort(key=lambda pull: pull.updated_at, reverse=True)
        page, headers = self._page(request, pulls)
        listed = [shapes.pull(repository, pull, listed=True) for pull in page]
        return json_response(listed, headers=headers)

    def _pull(self, request, repository, number):
        return json_response(shapes.pull(repository, repository.shown(int(number))))

    def _diff(self, request, repository, number):
        pull = repository.diffed(int(number))
        body = git_diff(pull.merge_base, pull.head, full_hashes="binary" in request.query)
        return Response(200, body, {"Content-Type": "text/plain; charset=utf-8"})

    def _commits(self, request, repository, number):
        pull = repository.diffed(int(number))
        page, headers = self._page(request, pull.head.since(pull.merge_base))
        return json_response(
            [shapes.commit(repository, commit) for commit in page], headers=headers
        )

    def _pull_ref(self, request, repository, number):
        sha = repository.diffed(int(number)).head.sha
        return json_response([{"ref": f"refs/pull/{number}/head", "object": {"sha": sha}}])

    def _branch(self, request, repository, name):
        return json_response({"name": name, "commit": {"id": repository.branches[name].sha}})

    def _history(self, request, repository):
        start = request.query.get("sha", "main")
        head = repository.branches.get(start) or repository.commits[start]
        page, headers = self._page(request, list(head.ancestry()))
        return json_response([shapes.commit(repository, each) for each in page], headers=headers)

    def _contents(self, request, repository, path):
        tree = repository.commits[request.query["ref"]].tree
        if inside := [{"path": each} for each in tree if each.startswith(f"{path}/")]:
            return json_response(inside)
        content = base64.b64encode(tree[path]).decode()
        return json_response({"type": "file", "sha": blob_hash(tree[path]), "content": content})

    def _issues(self, request, repository):
        since = datetime.fromisoformat(request.query.get("since", "1970-01-01T00:00:00Z"))
        items = [each for each in reversed(repository.items.values()) if each.updated_at >= since]
        page, headers = self._page(request, items)
        return json_response([shapes.issue(each) for each in page], headers=headers)

    def _post_issue(self, request, repository):
        sent = json.loads(request.body)
        if not repository.has_issues:
            return NOT_FOUND
        if not sent.get("title"):
            return json_response({"message": "[Title]: Required"}, 422)
        issue = repository.add_issue(self.state.token_login, sent["title"], sent.get("body", ""))
        return json_response(shapes.issue(issue), 201)

    def _issue(self, request, repository, number):
        return json_response(shapes.issue(repository.items[int(number)]))

    def _comments(self, request, repository, number):
        """Gitea does not page these."""
        comments = repository.comments_on(repository.items[int(number)].number)
        listed = [shapes.comment(comment) for comment in comments]
        return json_response(listed, headers={"X-Total-Count": str(len(listed))})

    def _post_comment(self, request, repository, number):
        if not (text := json.loads(request.body).get("body")):
            return NO_BODY
        comment = repository.add_comment(int(number), self.state.token_login, text)
        return json_response(shapes.comment(comment), 201)

    def _comment(self, request, repository, comment_id):
        return json_response(shapes.comment(repository.comments[int(comment_id)]))

    def _edit_comment(self, request, repository, comment_id):
        if not (text := json.loads(request.body).get("body")):
            return NO_BODY
        repository.edit_comment(int(comment_id), text)
        return self._comment(request, repository, comment_id)

    def _delete_comment(self, request, repository, comment_id):
        repository.delete_comment(int(comment_id))
        return Response(204)

    def _combined_status(self, request, repository, sha):
        if sha not in repository.commits:
            return NOT_FOUND
        page, headers = self._page(request, list(repository.latest_statuses(sha).values()))
        headers.pop("Link", None)
        statuses = [shapes.status(status) for status in page] or None
        return json_response({"sha": sha, "statuses": statuses}, headers=headers)

    def _post_status(self, request, repository, sha):
        if sha not in repository.commits:
            return json_response({"message": f"object does not exist [id: {sha}]"}, 500)
        sent = json.loads(request.body)
        status = Status(
            context=sent["context"],
            state=sent["state"],
            description=sent.get("description", "").strip(),
            url=sent.get("target_url", ""),
            creator=self.state.token_login,
        )
        repository.add_status(sha, status)
        return json_response(shapes.status(status), 201)

    def _page(self, request, items):
        size = min(int(request.query.get("limit", 30)), MAX_PAGE_SIZE)
        number = int(request.query.get("page", 1))
        headers = {"X-Total-Count": str(len(items))}
        if number * size < len(items):
            query = urlencode({**request.query, "page": number + 1})
            headers["Link"] = f'<{self.public_url}{request.path}?{query}>; rel="next"'
        return items[(number - 1) * size : number * size], headers
