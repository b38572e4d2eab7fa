"""The fake does what GitLab's documentation says, traps included."""

import base64
import hmac
import json
from urllib.parse import quote

import httpx
import pytest

from reviewhub.core.domain.forge_facts import GATE_CONTEXT


@pytest.fixture
def api(gitlab):
    """Signed in, with paths relative to the project."""
    base_url = f"{gitlab.api_url}/projects/{gitlab.repository_id}"
    headers = {"PRIVATE-TOKEN": gitlab.token}
    with httpx.Client(base_url=base_url, headers=headers, trust_env=False) as client:
        yield client


def post(api, sha, state, **more):
    return api.post(f"/statuses/{sha}", json={"name": GATE_CONTEXT, "state": state, **more})


def test_a_path_must_be_encoded_and_an_old_one_serves_only_reads(gitlab, api):
    address = f"{gitlab.api_url}/projects/{quote(gitlab.path, safe='')}"
    assert api.get(address).json()["path_with_namespace"] == "sample-group/web/shop"
    assert api.get(f"{gitlab.api_url}/projects/{gitlab.path}").status_code == 404
    assert httpx.get(address, trust_env=False).status_code == 404
    reader = {"Authorization": f"Bearer {gitlab.token_with('read_api')}"}
    assert httpx.get(address, headers=reader, trust_env=False).status_code == 200
    assert httpx.put(address, headers=reader, trust_env=False).status_code == 403

    gitlab.rename("store")

    assert (api.get(address).status_code, api.put(address).status_code) == (301, 405)


def test_a_status_moves_only_forwards_until_it_ends(gitlab, api):
    sha = gitlab.head(gitlab.open_pull())
    sent = ["pending", "pending", "running", "pending", "running", "success", "pending", "failed"]

    replies = [post(api, sha, state) for state in sent]

    assert [each.status_code for each in replies] == [201, 400, 201, 400, 400, 201, 201, 201]
    assert replies[1].json()["message"].startswith("Cannot transition status via")
    address = f"/repository/commits/{sha}/statuses"
    assert [each["status"] for each in api.get(address).json()] == ["failed"]
    assert [each["status"] for each in api.get(f"{address}?all=1").json()] == ["success", "failed"]
    assert post(api, sha, "error").status_code == 400
    assert post(api, sha, "success", description="x" * 256).status_code == 400
    assert post(api, sha, "success", description="x" * 255).status_code == 201


def test_a_status_that_misses_the_real_pipeline_hides_its_failure(gitlab, api):
    gitlab.require_gate()
    gitlab.delay_pipelines()
    number = gitlab.open_pull(branch="topic")
    real = gitlab.start_pipeline(number, "merge_request")
    gitlab.set_job(real, "unit", "failed")

    post(api, gitlab.head(number), "success", pipeline_id=real)
    assert (gitlab.gate_in(real), gitlab.merge(number)) == ("success", False)
    assert [job["name"] for job in api.get(f"/pipelines/{real}/jobs").json()] == ["unit"]

    post(api, gitlab.head(number), "success", ref="topic")
    assert api.get(f"/merge_requests/{number}").json()["head_pipeline"]["source"] == "external"
    assert gitlab.merge(number)


def test_a_new_pipeline_knows_nothing_of_the_gate(gitlab, api):
    gitlab.require_gate()
    number = gitlab.open_pull()
    gitlab.set_status(gitlab.head(number), "unit", "success")
    post(api, gitlab.head(number), "pending")
    assert not gitlab.merge(number)

    again = gitlab.start_pipeline(number)
    gitlab.set_job(again, "unit", "success")
    gitlab.set_job(again, "audit", "failed", allow_failure=True)

    assert gitlab.merge(number)


def test_diffs_are_paged_without_totals_and_emptied_when_big(gitlab, api):
    number = gitlab.open_pull(files={f"{n:02}.py": "x\n" for n in range(22)})
    gitlab.collapse_diff("00.py")
    gitlab.collapse_diff("01.py", too_large=True)
    gitlab.limit_diffs(21)

    first = api.get(f"/merge_requests/{number}/diffs")
    changes = api.get(f"/merge_requests/{number}/changes?access_raw_diffs=true").json()

    assert [(f["diff"], f["collapsed"], f["too_large"]) for f in first.json()[:3]] == [
        ("", True, False),
        ("", False, True),
        ("@@ -0,0 +1 @@\n+x\n", False, False),
    ]
    assert "x-total" not in first.headers
    assert len(api.get(first.links["next"]["url"]).json()) == 1
    assert (changes["overflow"], changes["changes_count"]) == (True, "21+")
    assert [bool(f["diff"]) for f in changes["changes"][:2]] == [True, False]


def test_a_review_app_is_announced_with_either_kind_of_secret(gitlab, api):
    sha = gitlab.head(gitlab.open_pull())
    key = bytes(range(32))
    assert {h["X-Gitlab-Token"] for h, _ in gitlab.take_webhooks("plain")} == {"plain"}

    gitlab.deploy(sha, "review/cart", "success", "https://cart.example")

    ((headers, body),) = gitlab.take_webhooks(f"whsec_{base64.b64encode(key).decode()}")
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"
    assert (headers["X-Gitlab-Event"], json.loads(body)["short_sha"]) == (
        "Deployment Hook",
        sha[:8],
    )
    (environment,) = api.get("/environments?states=available").json()
    assert api.get(f"/environments/{environment['id']}").json()["last_deployment"]["sha"] == sha


def test_a_groups_projects_include_subgroups_only_when_asked(gitlab, api):
    address = f"{gitlab.api_url}/groups/sample-group/projects"

    assert api.get(address).json() == []
    assert [p["id"] for p in api.get(f"{address}?include_subgroups=true").json()] == [1]


def test_a_throttled_caller_is_told_how_long_to_wait(gitlab, api):
    gitlab.limit_rate(retry_after=600)
    refused = api.get("/hooks")
    gitlab.lift_limits()

    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert api.get("/hooks").json() == []
