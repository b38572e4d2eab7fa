"""The driver of real Gitea. Each method returns once Gitea has caught up with it."""

import os
import secrets
import subprocess

from reviewhub.core.domain.forge_facts import GATE_CONTEXT, ForgeKind
from tests.forges.driver import Driver
from tests.forges.gitea_server import BOT, wait_until


class GiteaDriver(Driver):
    kind = ForgeKind.GITEA

    def __init__(self, server, directory, name=None):
        super().__init__()
        self._server = server
        self.web_url = server.url
        self.token = server.bot_token
        name = name or f"shop-{secrets.token_hex(4)}"
        made = server.call(
            "POST", "/user/repos", name=name, private=True, auto_init=True, default_branch="main"
        )
        self.repository_id, self.path = made["id"], made["full_name"]
        self.call("PUT", f"/collaborators/{BOT}", permission="write")
        self._clone = directory / str(self.repository_id)
        self._clone.mkdir()
        self.git("clone", self._remote, ".")

    def call(self, method, route, /, **document):
        return self._server.call(method, f"/repos/{self.path}{route}", **document)

    def git(self, *arguments):
        settings = {
            "user.name": self.author,
            "user.email": f"{self.author}@example.com",
            "http.extraHeader": f"Authorization: Bearer {self._server.author_token}",
        }
        options = [part for item in settings.items() for part in ("-c", "=".join(item))]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *options, *arguments], cwd=self._clone, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def head(self, number):
        return self._pull(number)["head"]["sha"]

    def add_branch(self, name, files, message="Start a branch", base="main"):
        """Commits on the branch if it exists already."""
        exists = self.git("branch", "--remotes", "--list", f"origin/{name}")
        self.git("checkout", "--detach", f"origin/{name if exists else base}")
        for path, content in files.items():
            file = self._clone / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self._point(name, self.git("rev-parse", "HEAD"))

    def rebase(self, number):
        pull = self._pull(number)
        tip = self.add_branch(pull["base"]["ref"], self._new_line("upstream"))
        self.git("rebase", tip, pull["head"]["sha"])
        sha = self.git("rev-parse", "HEAD")
        self.force_push(number, sha)
        return sha

    def force_push(self, number, sha):
        self._point(self._pull(number)["head"]["label"], sha)
        self._settle(number)

    def retarget(self, number, base):
        self.call("PATCH", f"/pulls/{number}", base=base)
        self._settle(number)

    def edit(self, number, title=None, body=None, labels=None):
        self.edit_issue(number, title, body)
        if labels is not None:
            self.call("PUT", f"/issues/{number}/labels", labels=self._label_ids(labels))

    def comment(self, number, text, author=Driver.author):
        """Gitea allows no brackets in a login, so `author` cannot end in [bot]."""
        if author not in (self.author, BOT):
            self._server.ensure_account(author)
            self.call("PUT", f"/collaborators/{author}", permission="read")
        return self.call("POST", f"/issues/{number}/comments?sudo={author}", body=text)["id"]

    def edit_comment(self, comment_id, text):
        self.call("PATCH", f"/issues/comments/{comment_id}", body=text)

    def delete_comment(self, comment_id):
        self.call("DELETE", f"/issues/comments/{comment_id}")

    def comments(self, number):
        listed = self.call("GET", f"/issues/{number}/comments")
        return [(each["user"]["login"], each["body"]) for each in listed]

    def close(self, number):
        self.call("PATCH", f"/pulls/{number}", state="closed")

    def merge(self, number, delete_branch=False, method="merge"):
        def attempt():
            response = self._server.api.post(
                f"/repos/{self.path}/pulls/{number}/merge",
                json={"Do": method, "delete_branch_after_merge": delete_branch},
            )
            # Gitea says this while it is still looking for conflicts.
            return None if "try again later" in response.text else response

        response = wait_until(attempt, "Gitea decides on the merge")
        assert response.status_code in (200, 405), response.text
        self.git("fetch", "--prune", self._remote, "+refs/heads/*:refs/remotes/origin/*")
        return response.is_success

    def require_gate(self):
        checks = {"enable_status_check": True, "status_check_contexts": [GATE_CONTEXT]}
        self.call("POST", "/branch_protections", rule_name="main", enable_push=True, **checks)

    def open_issue(self, title, body=""):
        return self.call("POST", "/issues", title=title, body=body)["number"]

    def switch_issues_off(self):
        self.call("PATCH", "", has_issues=False)

    def edit_issue(self, number, title=None, body=None):
        self.call("PATCH", f"/issues/{number}", title=title, body=body)

    def rename(self, new_name):
        self.path = self.call("PATCH", "", name=new_name)["full_name"]
        self.git("remote", "set-url", "origin", self._remote)

    def add_repository(self, name=None):
        return GiteaDriver(self._server, self._clone.parent, name)

    def set_status(self, sha, context, state, description="", url=""):
        status = {"context": context, "state": state, "description": description}
        self.call("POST", f"/statuses/{sha}", **status, target_url=url)

    def add_webhook(self, url, secret, content_type="json"):
        config = {"url": url, "secret": secret, "content_type": content_type}
        events = ["pull_request", "issues", "issue_comment", "status", "repository", "push"]
        self.call("POST", "/hooks", type="gitea", active=True, config=config, events=events)

    @property
    def _remote(self):
        return f"{self.web_url}/{self.path}.git"

    def _pull(self, number):
        return self.call("GET", f"/pulls/{number}")

    def _open(self, branch, base, title, body, labels, draft):
        title = f"WIP: {title}" if draft else title
        details = {"title": title, "body": body, "labels": self._label_ids(labels)}
        return self.call("POST", "/pulls", head=branch, base=base, **details)["number"]

    def _push(self, number, files, message):
        sha = self.add_branch(self._pull(number)["head"]["label"], files, message)
        self._settle(number)
        return sha

    def _point(self, branch, sha):
        self.git("push", "--force", "origin", f"{sha}:refs/heads/{branch}")
        return sha

    def _settle(self, number):
        pull = self._pull(number)
        if pull["state"] != "open":
            return
        sha = self.git("rev-parse", f"origin/{pull['head']['label']}")
        merge_base = self.git("merge-base", sha, f"origin/{pull['base']['ref']}")

        def has_caught_up():
            (reference,) = self.call("GET", f"/git/refs/pull/{number}/head")
            shown = reference["object"]["sha"], self._pull(number)["merge_base"]
            return shown == (sha, merge_base)

        wait_until(has_caught_up, "Gitea has read the push")

    def _label_ids(self, names):
        known = {label["name"]: label["id"] for label in self.call("GET", "/labels")}
        return [
            known.get(name) or self.call("POST", "/labels", name=name, color="#808080")["id"]
            for name in names
        ]

    def _statuses(self, sha):
        statuses = []
        while page := self.call("GET", f"/statuses/{sha}?limit=50&page={len(statuses) // 50 + 1}"):
            statuses += page
            if len(page) < 50:
                break
        return [
            (each["context"], each["status"], each["description"], each["target_url"])
            for each in sorted(statuses, key=lambda each: each["id"])
        ]
