"""ReviewHub as a test sees it: in this process, with background work done when asked."""

from contextlib import nullcontext
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from reviewhub.accounts.actions import tokens
from reviewhub.config import clock
from reviewhub.core.actions import enqueue
from reviewhub.environments.actions import environments
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.forges.actions import repositories
from reviewhub.forges.adapters.registry import open_forge
from reviewhub.models import Mode, Pull, Repository, Role, Scope, User
from reviewhub.sync.jobs import enqueue_polls
from reviewhub.system.jobs import dispatch

PASSWORD = "sample-password"

# A few hundred lines of a new user-facing flow with its own tests: `high` under the default policy.
NEW_FLOW = {
    "src/checkout/gift_cards.py": "".join(f"step_{n} = {n}\n" for n in range(220)),
    "templates/checkout/gift_cards.html": "".join(f"<p>Step {n}</p>\n" for n in range(90)),
    "tests/test_gift_cards.py": "".join(f"assert {n} == {n}\n" for n in range(120)),
}


class Hub:
    """Methods that take a pull's number act on `forge`, unless given another driver as `on`."""

    def __init__(self, forge, stack):
        self.forge = forge
        self._stack = stack
        self._moved_to = None

    def connect(self, forge=None, mode=Mode.ENFORCE):
        forge = forge or self.forge
        adapter = open_forge(forge.kind, forge.access)
        repository = repositories.add_repository(
            kind=forge.kind,
            web_url=forge.web_url,
            token=forge.token,
            facts=adapter.find_repository(forge.path),
            mode=mode,
            audience=repositories.EVERYONE,
        )
        adapter.close()
        self.work()
        return repository

    def repository(self, on=None):
        forge = on or self.forge
        return Repository.objects.get(
            connection__web_url=forge.web_url, external_id=forge.repository_id
        )

    def pull(self, number, on=None):
        return Pull.objects.get(repository=self.repository(on), number=number)

    def work(self):
        dispatch.run_due()

    def poll(self):
        enqueue_polls()
        self.work()

    def sync(self):
        for repository in Repository.objects.all():
            enqueue.everything(repository=repository)
        self.work()

    def webhooks(self, on=None):
        """The events that the forge has queued since last asked, not yet delivered."""
        return (on or self.forge).take_webhooks(self.repository(on).connection.webhook_secret)

    def deliver(self, webhooks=None, on=None):
        address = f"/hooks/{self.repository(on).connection_id}/"
        client = Client()
        for headers, body in self.webhooks(on) if webhooks is None else webhooks:
            reply = client.post(address, body, content_type="application/json", headers=headers)
            assert reply.status_code == 202, reply.content

    def during(self, method, path_fragment, callback):
        """Runs `callback` while the forge holds back that reply. Needs a transactional test."""

        def in_the_forges_thread():
            try:
                # A moved clock belongs to one thread, and this one would be in its past.
                with clock.fixed_at(self._moved_to) if self._moved_to else nullcontext():
                    callback()
            finally:
                connection.close()

        self.forge.during(method, path_fragment, in_the_forges_thread)

    def wait(self, **duration):
        """Moves this thread's clock on, and holds it there."""
        self._moved_to = clock.now() + timedelta(**duration)
        self._stack.enter_context(clock.fixed_at(self._moved_to))

    def deploy(self, number, name="preview", state="ready", sha=None, url=None, on=None):
        """At the pull's head; `sha=""` for a host that names no commit."""
        return environments.announce_environment(
            repository=self.repository(on),
            number=number,
            name=name,
            url=url or f"http://127.0.0.1:9/{name}/{number}/",
            state=EnvironmentState(state),
            source=EnvironmentSource.CI,
            sha=(on or self.forge).head(number) if sha is None else sha,
        )

    def upload(self, number_or_sha, name, content, shard="", on=None):
        """Sends a report as CI does, for a pull's head or any commit. Returns the reply's JSON."""
        is_number = isinstance(number_or_sha, int)
        sha = (on or self.forge).head(number_or_sha) if is_number else number_or_sha
        repository = self.repository(on)
        secret = tokens.add_token(name="Sample CI", scope=Scope.CI, repository=repository)
        reply = Client().post(
            "/api/v1/evidence",
            {"file": SimpleUploadedFile(name, content)},
            query_params={"repository": repository.full_name, "sha": sha, "shard": shard},
            headers={"Authorization": f"Bearer {secret}"},
        )
        assert reply.status_code == 200, reply.content
        return reply.json()

    def ready_pull(self, **details):
        """An agent's pull (`medium` unless `files` say otherwise), green, deployed and read."""
        number = self.forge.open_agent_pull(**details)
        self.make_ready(number)
        return number

    def make_ready(self, number):
        self.forge.set_status(self.forge.head(number), "ci/tests", "success")
        self.deploy(number)
        self.sync()

    def status(self, number):
        """What the forge shows on the pull's head, once the pending jobs have run."""
        self.work()
        gate = self.forge.gate(self.forge.head(number))
        return gate and gate.state

    def add_user(self, name, role=Role.REVIEWER, forge_login=None):
        user = User(username=name, role=role, email=f"{name}@example.com")
        user.set_password(PASSWORD)
        user.save()
        if forge_login:
            user.identities.create(login=forge_login)
        return user

    def client(self, user):
        client = Client()
        client.force_login(user)
        return client
