"""Jira and Linear on loopback, with sample tickets that a test can edit."""

import json
from base64 import b64encode
from datetime import timedelta

from graphql import build_schema, graphql_sync

from reviewhub.config import clock
from tests.forges.loopback import LoopbackServer, json_response

TOKEN = "sample-tracker-token"
EMAIL = "reader@example.com"
CLOUD_ID = "11111111-2222-4333-8444-555555555555"


def node(kind, *content, **attrs):
    parts = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": kind, "content": parts, "attrs": attrs}


class FakeTracker:
    def __init__(self):
        self.token = TOKEN
        self.projects = {"SHOP", "PAY"}
        self.tickets = {}
        self.moved = {}
        self.limited_for = 0
        self.server = LoopbackServer(self.answer)
        self.url = self.web_url = self.server.url

    def write(self, key, title, criterion="A card can be spent twice"):
        self.tickets[key] = (title, criterion)

    def form(self, **changes):
        typed = {"token": TOKEN, "project_keys": "shop, PAY", "readers": "everyone"}
        return {"kind": self.kind, **typed, **self.addresses(), **changes}


class JiraDataCenter(FakeTracker):
    kind = "jira_data_center"
    api = "/rest/api/2"

    def addresses(self):
        return {"web_url": f"{self.url}/browse/SHOP-1"}

    def is_signed_in(self, request):
        return request.headers.get("Authorization") == f"Bearer {self.token}"

    def fields(self, criterion):
        return {"description": f"h2. Acceptance criteria\r\n* {criterion}"}

    def answer(self, request):
        if self.limited_for:
            return json_response({}, 429, {"Retry-After": str(self.limited_for)})
        if request.path == "/_edge/tenant_info":
            return json_response({"cloudId": CLOUD_ID})
        resource, _, key = request.path.partition(f"{self.api}/")[2].partition("/")
        key, is_known = self.moved.get(key, key), self.is_signed_in(request)
        if resource == "myself":
            return json_response({"active": True}) if is_known else json_response({}, 401)
        if is_known and resource == "project" and key in self.projects:
            return json_response({"key": key})
        if is_known and resource == "issue" and key in self.tickets:
            title, criterion = self.tickets[key]
            fields = {"summary": title, **self.fields(criterion)}
            names = {"customfield_10031": "Acceptance Criteria"}
            return json_response({"key": key, "fields": fields, "names": names})
        return json_response({"errorMessages": ["Not there, or hidden."]}, 404)


class JiraCloud(JiraDataCenter):
    kind = "jira_cloud"
    api = "/rest/api/3"

    def addresses(self):
        return {"web_url": self.url, "email": EMAIL}

    def is_signed_in(self, request):
        pair = b64encode(f"{EMAIL}:{self.token}".encode()).decode()
        return request.headers.get("Authorization") == f"Basic {pair}"

    def fields(self, criterion):
        tasks = node("taskList", node("taskItem", criterion, state="TODO"))
        return {"description": node("doc", tasks)}


class ScopedJiraCloud(JiraCloud):
    """Also plays the gateway, and keeps its criteria in a field of their own."""

    def addresses(self):
        return {**super().addresses(), "api_url": f"{self.url}/gateway"}

    def is_signed_in(self, request):
        is_through_gateway = request.path.startswith(f"/gateway/ex/jira/{CLOUD_ID}/")
        return is_through_gateway and super().is_signed_in(request)

    def fields(self, criterion):
        return {"description": None, "customfield_10031": node("doc", node("paragraph", criterion))}


class Linear(FakeTracker):
    kind = "linear"
    schema = build_schema("""
        input StringComparator { eq: String }
        input TeamFilter { key: StringComparator }
        type Team { key: String! }
        type TeamConnection { nodes: [Team!]! }
        type Organization { urlKey: String! }
        type Issue { identifier: String!, title: String!, description: String }
        type Query {
            organization: Organization!
            teams(filter: TeamFilter): TeamConnection!
            issue(id: String!): Issue!
        }
    """)

    def __init__(self):
        super().__init__()
        self.web_url = "https://linear.app/sample"

    def addresses(self):
        return {"api_url": f"{self.url}/graphql"}

    def answer(self, request):
        if request.headers.get("Authorization") != self.token:
            return json_response(
                {"errors": [{"extensions": {"type": "authentication error"}}]}, 400
            )
        if self.limited_for:
            reset = (clock.now() + timedelta(seconds=self.limited_for)).timestamp()
            headers = {
                "X-RateLimit-Requests-Remaining": "0",
                "X-RateLimit-Requests-Reset": str(int(reset * 1000)),
            }
            return json_response(
                {"errors": [{"extensions": {"code": "RATELIMITED"}}]}, 400, headers
            )
        sent = json.loads(request.body)
        root = {"organization": {"urlKey": "sample"}, "teams": self._teams, "issue": self._issue}
        result = graphql_sync(self.schema, sent["query"], root, variable_values=sent["variables"])
        return json_response(result.formatted)

    def _teams(self, info, filter):
        return {"nodes": [{"key": key} for key in self.projects & {filter["key"]["eq"]}]}

    def _issue(self, info, id):
        key = self.moved.get(id, id)
        if key not in self.tickets:
            raise LookupError("Entity not found: Issue")
        title, criterion = self.tickets[key]
        return {"identifier": key, "title": title, "description": f"- [ ] {criterion}"}
