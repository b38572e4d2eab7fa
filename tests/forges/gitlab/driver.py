"""The driver of the fake GitLab. Its project is private, in a subgroup, and has CI.

Unlike on GitLab, issues and merge requests share one run of numbers, and a pipeline starts with
no jobs, so that a test names all of them.
"""

from copy import copy
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from tests.forges.fake import FakeDriver, atomic
from tests.forges.gitlab.state import UNFINISHED, Deployment, Environment, Job, Role
from tests.forges.state import Comment, Event, now

# The words of other forges in GitLab's, and back.
TO_GITLAB = {"pending": "running", "in_progress": "running", "failure": "failed", "error": "failed"}
FROM_GITLAB = {"running": "pending", "failed": "failure", "canceled": "error"}


class GitLabDriver(FakeDriver):
    namespace = "sample-group/web"
    gate_is_a_job = True
    is_addressed_by_id = True
    lists_base_commits = False

    def __init__(self, fake, name=None):
        super().__init__(fake, name)
        self.repository.site = self.web_url
        self.api_url = f"{self.web_url}/api/v4"
        self._starts_pipelines = True

    def make_public(self):
        self.repository.visibility = "public"

    def without_ci(self):
        """The project has no CI at all."""
        self.repository.has_ci = self._starts_pipelines = False

    def delay_pipelines(self):
        """The project has CI, but a push has no pipeline until `start_pipeline`."""
        self._starts_pipelines = False

    @atomic
    def start_pipeline(self, number, kind="branch"):
        """`kind`: "branch", "merge_request", or "merged_result", which runs on a test merge."""
        repo, pull = self.repository, self.repository.pulls[number]
        if kind == "branch":
            return self._start(sha=pull.head.sha, ref=pull.branch)
        commit, ending = pull.head, {"merge_request": "head", "merged_result": "merge"}[kind]
        if kind == "merged_result":
            changes = pull.head.changes_since(pull.merge_base)
            commit = repo.commit(repo.branches[pull.base], changes, "Merge", self.author)
            repo.second_parents[commit.sha] = pull.head.sha
        origin = {"source": "merge_request_event", "number": number, "source_sha": pull.head.sha}
        return self._start(sha=commit.sha, ref=f"refs/merge-requests/{number}/{ending}", **origin)

    @atomic
    def set_job(self, pipeline, name, status, allow_failure=False, **details):
        """Moves that job on, or retries it if it has ended. `details` are fields of Job."""
        found = self.repository.pipelines[pipeline]
        job = found.job(name)
        if not job or job.status not in UNFINISHED:
            job = Job(name=name, user=self.author)
        vars(job).update(details, allow_failure=allow_failure)
        self.repository.put_job(found, job, status)
        return job.id

    @atomic
    def trigger_child(self, pipeline, name, status="success"):
        """Adds a trigger job, and returns the child pipeline's id."""
        parent = self.repository.pipelines[pipeline]
        child = self._start(sha=parent.sha, ref=parent.ref, source="parent_pipeline")
        self.set_job(pipeline, name, status, downstream=self.repository.pipelines[child])
        return child

    @atomic
    def set_status(self, sha, context, state, description="", url="", creator=FakeDriver.author):
        """A job in the commit's real pipeline, which is started if there is none.

        With a description or an address, which CI's own jobs lack, it is an outside status there.
        """
        repo = self.repository
        real = (each.id for each in repo.pipelines_on(sha) if each.source != "external")
        branch = next((name for name, tip in repo.branches.items() if tip.sha == sha), "main")
        pipeline = next(real, None) or self._start(sha=sha, ref=branch)
        outside = {"stage": "external", "description": description or None, "url": url or None}
        details = outside if description or url else {}
        self.set_job(pipeline, context, TO_GITLAB.get(state, str(state)), user=creator, **details)

    def head_pipeline(self, number):
        """None, or a Pipeline: see its `id`, `source`, `status` and `job(name)`."""
        return self.repository.head_pipelines.get(number)

    def gate_in(self, pipeline):
        """Our status in that pipeline, in GitLab's words, or None."""
        job = self.repository.pipelines[pipeline].job(GATE_CONTEXT)
        return job and job.status

    @atomic
    def deploy(self, sha, environment="review/change", state="success", url="", tier=None):
        """Moves that commit's unfinished deployment on, or makes one. Returns its id."""
        repo = self.repository
        place = repo.environments.setdefault(environment, Environment(name=environment))
        place.url, place.updated_at = url or place.url, now()
        place.tier = tier or (
            environment if environment in ("production", "staging") else place.tier
        )
        unfinished = (
            each
            for each in repo.deployments.values()
            if each.sha == sha and each.environment is place and each.status in UNFINISHED
        )
        ref = next((name for name, tip in repo.branches.items() if tip.sha == sha), sha)
        made = next(unfinished, Deployment(sha=sha, ref=ref, environment=place, user=self.author))
        made.status, made.updated_at = TO_GITLAB.get(state, state), now()
        repo.deployments[made.id] = made
        if made.status == "success":
            place.state = "available"
        if made.status != "created":
            repo.announce(Event("deployment", about=made))
        return made.id

    def stop_environment(self, name):
        """Its deployments still say that they succeeded, and no webhook is sent."""
        self.repository.environments[name].state = "stopped"

    def collapse_diff(self, path, too_large=False):
        repo = self.repository
        (repo.too_large_paths if too_large else repo.collapsed_paths).add(path)

    def limit_diffs(self, files):
        """Files past this many are left out."""
        self.repository.file_limit = files

    @property
    def hooks(self):
        """Those made through the API. Nothing is sent to them: see `add_webhook`."""
        return list(self.repository.hooks.values())

    def set_role(self, role):
        """Of the token's owner: "guest", "reporter", "developer", "maintainer", or None."""
        self.repository.role = role and Role[role.upper()]

    def token_with(self, *scopes):
        tokens = self.fake.layer.tokens
        token = f"fake-forge-token-{len(tokens)}"
        tokens[token] = scopes
        return token

    def revoke_token(self):
        del self.fake.layer.tokens[self.token]

    def limit_rate(self, retry_after=60):
        self.fake.layer.limited_until = clock.now() + timedelta(seconds=retry_after)

    def lift_limits(self):
        self.fake.layer.limited_until = None

    def _start(self, **fields):
        pipeline = self.repository.add_pipeline(user=self.author, **fields)
        self.repository.announce(Event("pipeline", about=pipeline))
        return pipeline.id

    @atomic
    def _point(self, branch, sha):
        super()._point(branch, sha)
        if self._starts_pipelines:
            self._start(sha=sha, ref=branch)
        return sha

    @atomic
    def _update(self, number, action, **fields):
        repo = self.repository
        pull = repo.pulls.get(number)
        is_new_diff = pull and (action in ("opened", "pushed") or "base" in fields)
        if is_new_diff:
            fields["base_tip"] = repo.branches[fields.get("base", pull.base)].sha
        super()._update(number, action, **fields)
        if is_new_diff:
            repo.versions.setdefault(number, []).append(copy(pull))
        if action == "pushed":
            repo.system_notes.append(Comment(number, self.author, "added 1 commit"))
        if pull and action == "opened":
            for pipeline in reversed(repo.pipelines_on(pull.head.sha)):
                repo.make_head(pipeline)

    def _statuses(self, sha):
        posted = super()._statuses(sha)
        return [(name, FROM_GITLAB.get(state, state), *rest) for name, state, *rest in posted]
