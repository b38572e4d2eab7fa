"""The driver of the fake GitHub. Its repository starts public, with a token that may do all."""

from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from tests.forges.fake import FakeDriver, atomic
from tests.forges.github.limits import Secondary
from tests.forges.github.state import CheckRun, Deployment, DeploymentStatus, MergeGroup, Protection
from tests.forges.state import Event, now


class GitHubDriver(FakeDriver):
    def __init__(self, fake, name=None):
        super().__init__(fake, name)
        self.repository.site = self.web_url
        self.api_url = f"{self.web_url}/api/v3"
        self._limits = fake.layer.limits

    @atomic
    def make_private(self):
        self.repository.is_private = True
        self.repository.announce(Event("repository", "privatized"))

    def make_ghost(self, number, as_null=False):
        """The author's account is deleted, which GitHub shows in either of two ways."""
        self.repository.items[number].author = None if as_null else "ghost"

    def link_issue(self, number, issue_number):
        """By hand, with no keyword in the pull's body."""
        self.repository.linked_issues.setdefault(number, []).append(issue_number)

    @atomic
    def chmod(self, number, path, mode):
        pull = self.repository.items[number]
        commit = self.repository.commit(pull.head, {}, "Set a mode", self.author, {path: mode})
        return self._point(pull.branch, commit.sha)

    def omit_patch(self, path):
        """As if that file's diff were oversized."""
        self.repository.paths_without_patch.add(path)

    @atomic
    def test_merge(self, number):
        return self.repository.test_merge(self.repository.items[number])

    @atomic
    def enqueue(self, number):
        """Returns the merge queue's own commit, made on top of the entry ahead."""
        repo, pull = self.repository, self.repository.items[number]
        ahead = [group.head for group in repo.merge_queue.values() if group.base == pull.base]
        parent = ahead[-1] if ahead else repo.branches[pull.base]
        changes = pull.head.changes_since(pull.merge_base)
        head = repo.commit(parent, changes, f"Merge pull request #{number}", pull.head.author)
        repo.second_parents[head.sha] = pull.head.sha
        branch = f"gh-readonly-queue/{pull.base}/pr-{number}-{parent.sha}"
        repo.branches[branch] = head
        group = repo.merge_queue[number] = MergeGroup(pull.base, branch, head)
        repo.announce(Event("merge_group", "checks_requested", about=group))
        return head.sha

    @atomic
    def dequeue(self, number):
        """The entries behind it are made again, with new commits."""
        repo = self.repository
        base = repo.merge_queue[number].base
        queued = [each for each, group in repo.merge_queue.items() if group.base == base]
        behind = queued[queued.index(number) + 1 :]
        for each in (number, *behind):
            group = repo.merge_queue.pop(each)
            del repo.branches[group.branch]
            repo.announce(Event("merge_group", "destroyed", about=group))
        for each in behind:
            self.enqueue(each)

    @atomic
    def set_check_run(
        self, sha, name, status, conclusion=None, app="github-actions", summary="", **details
    ):
        """Updates that app's unfinished run, or else starts one. `details` are CheckRun's."""
        assert (status == "completed") == (conclusion is not None)
        runs = self.repository.latest_check_runs(sha)
        run = next((r for r in runs if (r.app, r.name, r.conclusion) == (app, name, None)), None)
        actions = ["completed"] if conclusion else []
        if run is None:
            run = CheckRun(sha=sha, name=name, app=app)
            self.repository.check_runs.append(run)
            actions.insert(0, "created")
        vars(run).update(details, status=status, conclusion=conclusion, summary=summary)
        run.completed_at = now() if conclusion else None
        for action in actions:
            self.repository.announce(Event("check_run", action, about=run))
        return run.id

    @atomic
    def deploy(
        self,
        sha,
        environment="Preview",
        state="success",
        url="",
        *,
        creator="sample-deployer[bot]",
        log_url="",
        description="",
        auto_inactive=True,
        again=False,
        **details,
    ):
        """Adds a status (unless `state` is None) to that commit's deployment, and returns its id.

        The deployment is made if there is none, or with `again`. `details` describe a new one:
        ref, payload, transient, production.
        """
        deployments = self.repository.deployments
        siblings = [each for each in deployments.values() if each.environment == environment]
        deployment = next((each for each in reversed(siblings) if each.sha == sha), None)
        if again or deployment is None:
            deployment = Deployment(sha=sha, environment=environment, creator=creator, **details)
            deployments[deployment.id] = deployment
            self.repository.announce(Event("deployment", "created", about=deployment))
        if state:
            deployment.statuses.append(DeploymentStatus(state, creator, url, log_url, description))
        if state == "success" and auto_inactive:
            for earlier in siblings:
                is_live = earlier.statuses and earlier.statuses[-1].state == "success"
                is_spared = earlier.transient or earlier.production
                if earlier.id < deployment.id and is_live and not is_spared:
                    earlier.statuses.append(DeploymentStatus("inactive", creator))
        if state not in (None, "inactive"):
            self.repository.announce(Event("deployment_status", "created", about=deployment))
        return deployment.id

    def require_gate(self):
        self.protect([*self.required_checks(), GATE_CONTEXT])

    def protect(self, checks=None, branch="main"):
        """Classic protection. Without `checks`, status checks are not enabled in it."""
        names = None if checks is None else dict.fromkeys(checks)
        self.repository.protections[branch] = Protection(names)

    def required_checks(self, branch="main"):
        return list(self.repository.protections.get(branch, Protection()).checks or ())

    def add_ruleset(self, checks=(GATE_CONTEXT,), branch="main"):
        self.repository.rulesets.setdefault(branch, []).extend(checks)

    @property
    def hooks(self):
        """Those made through the API. Nothing is sent to them: see `add_webhook`."""
        return list(self.repository.hooks.values())

    def set_role(self, role):
        """Of the token's owner: "admin", "write" or "read"."""
        self.repository.role = role

    def set_permissions(self, **levels):
        """Changes `token`, as in `statuses="read", issues=None`."""
        permissions = self.fake.layer.tokens[self.token]
        assert levels.keys() <= permissions.keys()
        permissions.update(levels)

    def token_with(self, **levels):
        """Another token, with only these permissions. `metadata=None` hides what is private."""
        tokens = self.fake.layer.tokens
        token = f"fake-forge-token-{len(tokens)}"
        tokens[token] = {"metadata": "read", **levels}
        return token

    def revoke_token(self):
        del self.fake.layer.tokens[self.token]

    @property
    def quota_spent(self):
        """Calls that counted against a primary limit: REST or GraphQL, anonymous or not."""
        return self._limits.spent

    @atomic
    def limit_primary(self, remaining=0, reset_in=3600, status=403):
        """Leaves every caller this many calls until `reset_in` seconds from now."""
        for login in (self.fake.layer.login_of(self.token), None):
            for resource in ("core", "graphql"):
                window = self._limits.window(login, resource)
                window.used = max(window.limit - remaining, 0)
                window.reset, window.refusal_status = now() + timedelta(seconds=reset_in), status

    def limit_secondary(self, status=403, retry_after=60, times=None):
        """Refuses calls for `retry_after` seconds. With None, for a minute and by message only."""
        until = clock.now() + timedelta(seconds=retry_after or 60)
        self._limits.secondary = Secondary(status, retry_after, until, times)

    @atomic
    def lift_limits(self):
        self._limits.secondary = None
        self._limits.windows.clear()

    @atomic
    def _update(self, number, action, **fields):
        pull = self.repository.pulls.get(number)
        if pull and (action in ("opened", "pushed") or "base" in fields):
            fields["base_tip"] = self.repository.branches[fields.get("base", pull.base)].sha
        super()._update(number, action, **fields)
