"""A restricted repository beside an open one, and every kind of caller."""

import json
import re
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from reviewhub.accounts.actions import tokens
from reviewhub.models import ApiToken, Role, Scope, Team, User
from tests.access.table import Caller
from tests.stories.person import Person

PULL_TITLE = "Rotate the vault keys"
FINDING_TITLE = "The old vault key still works"

_ROLES = {
    Caller.REVIEWER: Role.REVIEWER,
    Caller.LEAD: Role.LEAD,
    Caller.OUTSIDE_REVIEWER: Role.REVIEWER,
    Caller.OUTSIDE_LEAD: Role.LEAD,
    Caller.ADMIN: Role.ADMIN,
    Caller.DEACTIVATED_ADMIN: Role.ADMIN,
}
_WRITE = re.compile(r'\s*(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM)\s+"?(\w+)', re.IGNORECASE)
_BOOKKEEPING = {"django_session", "reviewhub_cache"}


@dataclass(frozen=True)
class Reply:
    status: int
    location: str
    # Headers and body.
    text: str
    tables_written: set[str]

    @property
    def is_refusal(self):
        return self.status in (401, 403, 404) or self.location.startswith("/accounts/login/?next=")


class Scene:
    def __init__(self, hub):
        self.hub = hub
        self.repository = hub.repository()
        other_forge = hub.forge.add_repository("open-to-all")
        other_forge.open_agent_pull()
        self.other = hub.connect(other_forge)

        self.number = hub.ready_pull(title=PULL_TITLE)
        self._webhook = hub.webhooks()[0]
        self.finder = self._person("finder", Role.REVIEWER)
        self.finder.check(self.number)
        finding = self.finder.report(self.number, FINDING_TITLE)
        self.people = {who: self._person(who.name.lower(), role) for who, role in _ROLES.items()}
        self._tokens = self._make_tokens()
        self._client = Client(raise_request_exception=False)

        team = Team.objects.create(name="Inside")
        team.members.add(*(self.people[who].user for who in (Caller.REVIEWER, Caller.LEAD)))
        Team.objects.create(name="Outside").members.add(self.people[Caller.OUTSIDE_LEAD].user)
        self.repository.teams.add(team)

        pull = hub.pull(self.number)
        self.secrets = (self.repository.path, PULL_TITLE, FINDING_TITLE, pull.head_sha[:8])
        self.values = {
            "connection_id": self.repository.connection_id,
            "repository_id": self.repository.pk,
            "repository": self.repository.path,
            "number": self.number,
            "pull_id": pull.pk,
            "revision_id": pull.revision_id,
            "environment_id": self.repository.environments.get().pk,
            "finding_id": finding.pk,
            "team_id": team.pk,
        }

    def deactivate_an_admin(self):
        """Their session is still there."""
        User.objects.filter(pk=self.people[Caller.DEACTIVATED_ADMIN].user.pk).update(
            is_active=False
        )

    def restrict(self):
        self.repository.is_restricted = True
        self.repository.save(update_fields=["is_restricted"])

    def call(self, caller, method, path, send=None):
        """Whatever it writes is undone, so every call meets the same scene."""
        written = set()

        def watch(execute, sql, *rest):
            if write := _WRITE.match(sql):
                written.add(write[1])
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(watch):
            reply = self._send(caller, method, path.format_map(self.values), self.filled(send))
            body = reply.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        text = f"{reply.headers}\n{body}"
        return Reply(reply.status_code, reply.get("Location", ""), text, written - _BOOKKEEPING)

    def filled(self, send):
        return {
            name: value.format_map(self.values) if isinstance(value, str) else value
            for name, value in (send or {}).items()
        }

    def _send(self, caller, method, path, fields):
        person = self.people.get(caller)
        cookies = person.client.cookies.items() if person else ()
        self._client.cookies = SimpleCookie({name: cookie.value for name, cookie in cookies})
        token = self._tokens.get(caller)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if method == "GET":
            return self._client.get(path, fields, headers=headers)
        if caller is Caller.FORGE and path.startswith("/hooks/"):
            (headers, body), kind = self._webhook, "application/json"
        elif path.startswith("/api/") and "file" in fields:
            file = SimpleUploadedFile("report", fields.pop("file"))
            return self._client.post(path, {"file": file}, query_params=fields, headers=headers)
        elif path.startswith("/api/"):
            body, kind = json.dumps(fields), "application/json"
        else:
            body, kind = urlencode(fields), "application/x-www-form-urlencoded"
        return self._client.generic(method, path, body, kind, headers=headers)

    def _person(self, name, role):
        return Person(self.hub, self.hub.add_user(name, role, forge_login=f"sample-{name}"))

    def _make_tokens(self):
        terms = {
            Caller.READ_TOKEN: (Scope.READ, None, True),
            Caller.CI_TOKEN: (Scope.CI, None, True),
            Caller.AGENT_TOKEN: (Scope.AGENT, None, True),
            Caller.CI_TOKEN_FOR_THIS_REPOSITORY: (Scope.CI, self.repository, False),
            Caller.CI_TOKEN_FOR_ANOTHER_REPOSITORY: (Scope.CI, self.other, False),
            Caller.CI_TOKEN_FOR_UNRESTRICTED_REPOSITORIES: (Scope.CI, None, False),
            Caller.METRICS_TOKEN: (Scope.METRICS, None, False),
            Caller.RUNNER_TOKEN: (Scope.RUNNER, None, True),
            Caller.REVOKED_TOKEN: (Scope.CI, None, True),
        }
        made = {
            caller: tokens.add_token(
                name=caller.name, scope=scope, repository=repository, reaches_all=reaches_all
            )
            for caller, (scope, repository, reaches_all) in terms.items()
        }
        tokens.revoke_token(token=ApiToken.objects.get(name=Caller.REVOKED_TOKEN.name))
        return made
