"""The fake keeps the limits that GitHub documents, so that a client which ignores one fails."""

import pytest


def every_page(api, path):
    items, url = [], f"{path}?per_page=500"
    while url:
        response = api.get(url)
        assert len(response.json()) <= 100
        items += response.json()
        url = response.links.get("next", {}).get("url")
    return items


def test_lists_are_paged_by_repository_id_and_lack_the_counts(github, api):
    for _ in range(31):
        github.open_pull()

    first = api.get("/pulls")

    assert [pull["number"] for pull in first.json()] == list(range(31, 1, -1))
    assert first.links["next"]["url"] == f"{github.api_url}/repositories/1/pulls?page=2"
    assert not first.json()[0].keys() & {"additions", "changed_files", "commits", "merged"}


def test_files_and_commits_are_cut_off_silently(github, api):
    wide = github.open_pull(files={f"{n}.bin": b"\0" for n in range(3001)})
    long = github.open_pull()
    for _ in range(250):
        github.push(long, {"README.md": "# Store\n"})

    assert api.get(f"/pulls/{wide}").json()["changed_files"] == 3001
    assert [file["filename"] for file in api.get(f"/pulls/{wide}/files?page=101").json()] == []
    assert len(api.get(f"/pulls/{wide}/files?page=100").json()) == 30
    assert len(api.get(f"/compare/main...{github.head(wide)}").json()["files"]) == 300
    assert "files" not in api.get(f"/compare/main...{github.head(wide)}?page=2").json()
    assert len(every_page(api, f"/pulls/{long}/commits")) == 250
    compared = api.get(f"/compare/main...{github.head(long)}").json()
    assert (compared["total_commits"], len(compared["commits"])) == (251, 250)


def test_binary_and_oversized_files_have_no_patch(github, api):
    files = {"README.md": "# Store\n", "logo.png": b"\0", "table.csv": "1\n" * 20_001}

    listed = api.get(f"/pulls/{github.open_pull(files=files)}/files").json()

    assert [file.get("patch") for file in listed] == ["@@ -1 +1 @@\n-# Shop\n+# Store", None, None]


def test_a_status_is_refused_past_its_limits(github, api):
    sha = github.head(github.open_pull())

    def post(description):
        status = {"state": "success", "context": "UNIT", "description": description}
        return api.post(f"/statuses/{sha}", json=status).status_code

    assert api.get(f"/commits/{sha}/status").json()["state"] == "pending"
    assert [post("✓" * 140), post("x" * 141), post("🎉")] == [201, 422, 422]
    for _ in range(998):
        github.set_status(sha, "unit", "failure")
    assert [post("The last"), post("One more")] == [201, 422]
    combined = api.get(f"/commits/{sha}/status").json()
    assert (combined["state"], combined["total_count"]) == ("success", 1)


def test_an_unchanged_reply_is_free_only_when_signed_in(github, api, anonymous):
    unchanged = {"If-None-Match": api.get("/pulls").headers["ETag"]}

    assert (api.get("/pulls", headers=unchanged).status_code, github.quota_spent) == (304, 1)
    reply = anonymous.get("/pulls", headers=unchanged)
    assert reply.status_code == 200
    reply = anonymous.get("/pulls", headers={"If-None-Match": reply.headers["ETag"]})
    assert (reply.status_code, reply.headers["x-ratelimit-remaining"]) == (304, "58")
    github.open_pull()
    assert (api.get("/pulls", headers=unchanged).status_code, github.quota_spent) == (200, 4)


@pytest.mark.parametrize("status", [403, 429])
def test_rate_limits_refuse_calls_until_lifted(github, api, status):
    github.limit_primary(remaining=1, status=status)
    assert [api.get("/pulls").status_code for _ in range(2)] == [200, status]
    assert api.get("/pulls").headers["x-ratelimit-remaining"] == "0"
    github.lift_limits()

    github.limit_secondary(status, retry_after=30)
    assert api.get("/pulls").headers["Retry-After"] == "30"
    github.limit_secondary(status, retry_after=None, times=1)
    refused = api.get("/pulls")
    assert (refused.status_code, refused.headers.get("Retry-After")) == (status, None)
    assert "secondary rate limit" in refused.json()["message"]
    assert api.get("/pulls").status_code == 200


def test_access_depends_on_visibility_and_permissions(github, api, anonymous):
    graphql = f"{github.web_url}/api/graphql"
    github.set_permissions(pull_requests=None)
    assert [anonymous.get("/pulls").status_code, api.get("/pulls").status_code] == [200, 200]
    assert anonymous.post(graphql, json={"query": "{ __typename }"}).status_code == 401
    assert anonymous.get("/hooks").status_code == 401

    github.make_private()

    assert [anonymous.get("/pulls").status_code, api.get("/pulls").status_code] == [404, 403]
    assert api.get("/pulls").headers["X-Accepted-GitHub-Permissions"] == "pull_requests=read"
    github.revoke_token()
    assert api.get("/deployments").json()["message"] == "Bad credentials"
