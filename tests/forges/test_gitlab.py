"""What only GitLab's adapter does."""

import json
from contextlib import closing
from datetime import UTC, datetime

import pytest
from pydantic import TypeAdapter

from reviewhub.core.adapters.errors import HeadMoved
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitlab import replies
from reviewhub.forges.adapters.gitlab.forge import GitLabForge
from reviewhub.forges.adapters.gitlab.jobs import PipelineJobs
from reviewhub.forges.adapters.gitlab.setup import GitLabSetup


@pytest.fixture
def adapter(gitlab):
    with closing(GitLabForge(gitlab.access)) as opened:
        yield opened


@pytest.mark.parametrize(
    "written", ["2021-04-28T19:50:00Z", "2021-04-28 19:50:00 UTC", "2021-04-28 21:50:00 +0200"]
)
def test_every_form_of_date_is_read(written):
    read = TypeAdapter(replies.Moment).validate_python(written)

    assert read == datetime(2021, 4, 28, 19, 50, tzinfo=UTC)


def test_a_recorded_merge_request_is_read(shared_dir):
    recorded = (shared_dir / "data/payloads/gitlab/rest/merge_request.json").read_bytes()

    pull = replies.MERGE_REQUEST.validate_python(json.loads(recorded)).facts()

    assert (pull.number, pull.state, pull.file_count, pull.is_fork) == (14656, "open", 35, False)


def test_a_pipeline_that_failed_without_jobs_is_red_and_takes_no_status():
    broken = replies.Pipeline(id=1, sha="a" * 40, ref="topic", status="failed")

    jobs = PipelineJobs.of(broken, [])

    assert jobs.is_hollow
    assert [run.state for run in jobs.runs()] == ["failed"]


def test_an_overflowing_diff_is_cut_short(adapter, gitlab):
    gitlab.limit_diffs(1)
    number = gitlab.open_pull(files={"a.py": "a\n", "b.py": "b\n"})

    diff = adapter.diff(gitlab.ref, adapter.pull(gitlab.ref, number))

    assert (diff.cut_short, diff.fingerprint) == (True, "")


def test_the_diff_of_an_earlier_head_is_refused(adapter, gitlab):
    before = adapter.pull(gitlab.ref, gitlab.open_pull())
    gitlab.push(before.number)

    with pytest.raises(HeadMoved):
        adapter.diff(gitlab.ref, before)


def test_a_review_app_is_followed_until_it_stops_and_production_is_left_out(adapter, gitlab):
    sha = gitlab.head(gitlab.open_pull())
    gitlab.deploy(sha, "live", url="https://shop.example/", tier="production")
    seen = []
    for state in ("running", "success"):
        gitlab.deploy(sha, "review/cart", state, url="https://cart.example/")
        seen += adapter.deployments(gitlab.ref, sha)
    gitlab.stop_environment("review/cart")
    seen += adapter.deployments(gitlab.ref, sha)

    assert [each.state for each in seen] == ["building", "ready", "gone"]
    assert seen[0].report_id < seen[1].report_id < seen[2].report_id


def test_a_token_that_only_reads_cannot_post(adapter, gitlab):
    facts = adapter.find_repository(gitlab.path)

    with closing(GitLabSetup(Access(gitlab.web_url, gitlab.token_with("read_api")))) as setup:
        assert {permission_check.answer for permission_check in setup.try_reading(facts)} == {"yes"}
        assert setup.try_posting(facts).is_fatal


def test_adding_the_webhook_again_replaces_it(adapter, gitlab):
    facts, url = adapter.find_repository(gitlab.path), "https://reviewhub.example/hooks/1/"

    with closing(GitLabSetup(gitlab.access)) as setup:
        assert not setup.has_webhook(facts, url)
        for secret in ("old", "new"):
            setup.add_webhook(facts, url, secret)
        assert setup.has_webhook(facts, url)

    assert len(gitlab.hooks) == 1


def test_a_diff_of_many_pages_is_read_whole(adapter, gitlab):
    number = gitlab.open_pull(files={f"src/{n}.py": "x\n" for n in range(75)})

    diff = adapter.diff(gitlab.ref, adapter.pull(gitlab.ref, number))

    assert (len(diff.files), diff.cut_short) == (75, False)
