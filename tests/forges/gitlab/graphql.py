"""The one part of GitLab's GraphQL that we ask for: a merge request's commits, with accounts."""

import json

from tests.forges.loopback import json_response

# GitLab lists only this many of a merge request's newest commits.
MAX_COMMITS = 100


def answer(request, state, tokens):
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if token and token not in tokens:
        return json_response({"errors": [{"message": "Invalid token"}]}, 401)
    variables = json.loads(request.body)["variables"]
    project = state.named(variables["path"])
    if not project or (project.visibility == "private" and not (token and project.role)):
        return json_response({"data": {"project": None}})
    pull = project.diffed(int(variables["iid"]))
    commits = pull.head.since(pull.merge_base)[:MAX_COMMITS]
    nodes = [{"sha": each.sha, "author": {"username": each.author}} for each in commits]
    ordinary = [{"sha": each.sha} for each in commits if each.sha not in project.second_parents]
    found = {"commits": {"nodes": nodes}, "commitsWithoutMergeCommits": {"nodes": ordinary}}
    return json_response({"data": {"project": {"mergeRequest": found}}})
