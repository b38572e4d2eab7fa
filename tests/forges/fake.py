"""A stateful fake forge over HTTP, and its driver."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import wraps

import httpx

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.driver import Driver
from tests.forges.loopback import LoopbackServer, Trigger
from tests.forges.state import Event, ForgeState, Issue, Pull, Status, now


class FakeForge:
    """`layer_class` gives the state one forge's shape: see GiteaLayer."""

    def __init__(self, layer_class):
        self.state = ForgeState()
        self.layer = layer_class(self.state)
        self.server = LoopbackServer(self.layer.answer)
        self.layer.public_url = self.server.url
        self._courier = ThreadPoolExecutor(max_workers=1)

    def deliver(self, url, headers, body):
        """In the background and once only, as forges do."""
        self._courier.submit(httpx.post, url, headers=headers, content=body, trust_env=False)

    def stop(self):
        self._courier.shutdown(cancel_futures=True)
        self.server.stop()


def atomic(method):
    @wraps(method)
    def locked(self, *args, **kwargs):
        with self.fake.state.lock:
            return method(self, *args, **kwargs)

    return locked


class FakeDriver(Driver):
    namespace = Driver.author

    def __init__(self, fake, name=None):
        super().__init__()
        self.fake = fake
        self.kind = fake.layer.kind
        self.web_url = fake.server.url
        self.token = fake.state.token
        self.repository = fake.state.add_repository(self.namespace, name)
        self.repository_id = self.repository.id
        self.repository.listeners.append(self._queue_webhook)
        # (method, path) of every call to this forge, whichever repository it was about.
        self.requests = fake.server.requests
        self._webhooks = []
        self._subscribers = []

    @property
    def path(self):
        return self.repository.path

    def head(self, number):
        return self.repository.items[number].head.sha

    @atomic
    def add_branch(self, name, files, message="Start a branch", base="main"):
        """Commits on the branch if it exists already."""
        branches = self.repository.branches
        parent = branches.get(name) or branches[base]
        return self._point(name, self.repository.commit(parent, files, message, self.author).sha)

    @atomic
    def rebase(self, number):
        pull = self.repository.items[number]
        tip = self.repository.commits[self.add_branch(pull.base, self._new_line("upstream"))]
        for commit in reversed(pull.head.since(pull.merge_base)):
            files = commit.changes_since(commit.parent)
            modes = {path: commit.modes.get(path, "100644") for path in files}
            tip = self.repository.commit(tip, files, commit.message, commit.author, modes)
        return self._point(pull.branch, tip.sha)

    @atomic
    def push_as(self, number, login, message="Apply a suggestion", merging=None):
        """With `merging`, a merge of that commit which changes no file."""
        pull, files = self.repository.items[number], {} if merging else self._new_line("src/cart")
        commit = self.repository.commit(pull.head, files, message, login)
        if merging:
            self.repository.second_parents[commit.sha] = merging
        return self._point(pull.branch, commit.sha)

    def force_push(self, number, sha):
        self._point(self.repository.items[number].branch, sha)

    @atomic
    def retarget(self, number, base):
        merge_base = self.repository.items[number].head.merge_base(self.repository.branches[base])
        self._update(number, "edited", base=base, merge_base=merge_base)

    def edit(self, number, title=None, body=None, labels=None):
        # A draft is marked in its title, so a new title ends it.
        draft = None if title is None else False
        self._update(number, "edited", title=title, body=body, labels=labels, draft=draft)

    @atomic
    def comment(self, number, text, author=Driver.author):
        return self.repository.add_comment(number, author, text).id

    @atomic
    def edit_comment(self, comment_id, text):
        self.repository.edit_comment(comment_id, text)

    @atomic
    def delete_comment(self, comment_id):
        self.repository.delete_comment(comment_id)

    @atomic
    def comments(self, number):
        return [(each.author, each.text) for each in self.repository.comments_on(number)]

    def close(self, number):
        self._update(number, "closed", state=PullState.CLOSED, ended_at=now())

    @atomic
    def merge(self, number, delete_branch=False):
        pull = self.repository.items[number]
        if self.repository.holds(pull) or pull.draft or pull.state is not PullState.OPEN:
            return False
        sha = self.add_branch(pull.base, pull.head.changes_since(pull.merge_base), pull.title)
        if delete_branch:
            del self.repository.branches[pull.branch]
        self._update(number, "closed", state=PullState.MERGED, ended_at=now(), merge_sha=sha)
        return True

    def require_gate(self):
        self.repository.gate_required = True

    def open_issue(self, title, body=""):
        return self._add(Issue, title=title, body=body)

    def switch_issues_off(self):
        self.repository.has_issues = False

    def edit_issue(self, number, title=None, body=None):
        self._update(number, "edited", title=title, body=body)

    @atomic
    def rename(self, new_name):
        old_path = self.path
        self.fake.state.former_paths[old_path] = self.repository
        self.repository.path = f"{self.namespace}/{new_name}"
        self.repository.announce(Event("repository", "renamed", about=old_path))

    @atomic
    def add_repository(self, name=None):
        return type(self)(self.fake, name)

    @atomic
    def set_status(self, sha, context, state, description="", url="", creator=Driver.author):
        self.repository.add_status(sha, Status(context, str(state), description, url, creator))

    def add_webhook(self, url, secret):
        self._subscribers.append((url, secret))

    @atomic
    def take_webhooks(self, secret):
        """(headers, body) of each event since the last call, for the test to deliver or lose."""
        taken, self._webhooks = self._webhooks, []
        return [self.fake.layer.signed(headers, body, secret) for headers, body in taken]

    @property
    def down(self):
        return self.fake.server.down

    @down.setter
    def down(self, value):
        self.fake.server.down = value

    def fail_next(self, method, path_fragment, status=500, times=1, after_applying=False):
        """With `after_applying`, the request takes effect and its connection is then dropped."""
        trigger = Trigger(method, path_fragment, times, status, after_applying)
        self.fake.server.failures.append(trigger)

    def during(self, method, path_fragment, callback):
        """Runs once, in a server thread, after the reply is computed and before it is sent."""
        self.fake.server.callbacks.append(Trigger(method, path_fragment, callback=callback))

    def lag_head(self, number):
        """Call before a push: the API keeps showing the pull as it is now. Webhooks do not."""
        self.repository.lagging_heads[number] = copy(self.repository.items[number])

    def lag_diff(self, number):
        """Call before a push: the API shows the new head, but the old diff and commits."""
        self.repository.lagging_diffs[number] = copy(self.repository.items[number])

    @atomic
    def catch_up(self):
        self.repository.lagging_heads.clear()
        self.repository.lagging_diffs.clear()

    @atomic
    def _open(self, branch, base, title, body, labels, draft):
        head = self.repository.branches[branch]
        merge_base = head.merge_base(self.repository.branches[base])
        place = {"branch": branch, "base": base, "head": head, "merge_base": merge_base}
        return self._add(Pull, title=title, body=body, labels=labels, draft=draft, **place)

    def _push(self, number, files, message):
        return self.add_branch(self.repository.items[number].branch, files, message)

    @atomic
    def _point(self, branch, sha):
        head = self.repository.branches[branch] = self.repository.commits[sha]
        for pull in self.repository.pulls.values():
            if pull.branch == branch and pull.state is PullState.OPEN:
                merge_base = head.merge_base(self.repository.branches[pull.base])
                self._update(pull.number, "pushed", head=head, merge_base=merge_base)
        return sha

    @atomic
    def _add(self, item_class, **fields):
        number = len(self.repository.items) + 1
        self.repository.items[number] = item_class(number=number, author=self.author, **fields)
        self._update(number, "opened")
        return number

    @atomic
    def _update(self, number, action, **fields):
        item = self.repository.items[number]
        before = copy(item)
        given = {name: value for name, value in fields.items() if value is not None}
        vars(item).update(given, updated_at=now())
        subject = "pull" if isinstance(item, Pull) else "issue"
        self.repository.announce(Event(subject, action, number, about=before))

    def _statuses(self, sha):
        statuses = self.repository.statuses.get(sha, [])
        return [(each.context, each.state, each.description, each.url) for each in statuses]

    def _queue_webhook(self, event):
        if webhook := self.fake.layer.webhook(self.repository, event):
            self._webhooks.append(webhook)
            for url, secret in self._subscribers:
                self.fake.deliver(url, *self.fake.layer.signed(*webhook, secret))
