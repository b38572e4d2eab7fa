import json
import os
import re
import subprocess

import pytest

from reviewhub.cli.main import main
from tests.forges.loopback import LoopbackServer, json_response

HEAD, MERGE = "a" * 40, "b" * 40
EMPTY_RUN = {
    "name": "junit.xml",
    "kind": "tests",
    "figures": {"tests": 0, "passed": 0},
    "no_evidence": "No test ran.",
    "replaced": False,
}


@pytest.fixture
def received(monkeypatch, tmp_path):
    """The requests that a server got from a job in an empty directory with one report."""
    requests = []

    def answer(request):
        requests.append(request)
        return json_response({"sha": HEAD, "pulls": [7], "files": [EMPTY_RUN]})

    server = LoopbackServer(answer)
    for name in [name for name in os.environ if name.startswith(("CI_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REVIEWHUB_BASE_URL", server.url)
    monkeypatch.setenv("REVIEWHUB_TOKEN", "sample-token")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junit.xml").write_text("<testsuite/>")
    yield requests
    server.stop()


@pytest.mark.parametrize(
    "variables",
    [
        {
            "GITHUB_REPOSITORY": "sample/shop",
            "GITHUB_SHA": MERGE,
            "GITHUB_EVENT_PATH": "event.json",
            "GITHUB_JOB": "unit",
        },
        {
            "CI_PROJECT_PATH": "fork/shop",
            "CI_MERGE_REQUEST_PROJECT_PATH": "sample/shop",
            "CI_COMMIT_SHA": MERGE,
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": HEAD,
            "CI_JOB_NAME": "unit",
        },
    ],
    ids=["github", "gitlab"],
)
def test_a_job_on_a_test_merge_names_the_head(received, monkeypatch, tmp_path, capsys, variables):
    (tmp_path / "event.json").write_text(json.dumps({"pull_request": {"head": {"sha": HEAD}}}))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert main(["evidence", "upload", "junit.xml"]) == 0

    assert received[0].query.items() >= {
        ("repository", "sample/shop"),
        ("sha", HEAD),
        ("shard", "unit"),
    }
    assert "No evidence: No test ran." in capsys.readouterr().out


def test_a_directory_in_a_clone_sends_its_reports_or_none(received, tmp_path, capsys):
    assert main(["evidence", "upload", "junit.xml"]) == 1
    assert "Give --repository" in capsys.readouterr().err
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "remote", "add", "origin", "git@example.com:a/b/c.git"], check=True)
    (tmp_path / "web").mkdir()
    (tmp_path / "web/junit.xml").write_text("<testsuites/>")
    (tmp_path / "web/coverage.xml").write_text("<coverage/>")

    assert main(["evidence", "upload", ".", "--sha", HEAD]) == 0
    (tmp_path / "web/cut.xml").write_text("<testsuites><te")
    assert main(["evidence", "upload", ".", "--sha", HEAD]) == 1

    [request] = received
    assert request.query["repository"] == "a/b/c"
    assert re.findall(rb'filename="(.+)"', request.body) == [b"junit.xml", b"web/junit.xml"]
    assert "web/cut.xml: It is not well-formed XML" in capsys.readouterr().err


def test_a_github_job_names_its_attempt_unless_it_has_a_shard_of_its_own(received, monkeypatch):
    job = {"REPOSITORY": "sample/shop", "SHA": HEAD, "JOB": "unit", "RUN_ID": 81, "RUN_ATTEMPT": 2}
    for name, value in job.items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))

    assert main(["evidence", "upload", "junit.xml"]) == 0
    assert main(["evidence", "upload", "junit.xml", "--shard", "linux"]) == 0

    assert (received[0].query["run"], received[0].query["attempt"]) == ("81", "2")
    assert "run" not in received[1].query


@pytest.mark.parametrize(
    "variable", ["CIRCLE_JOB", "CIRCLE_NODE_INDEX", "DRONE_STAGE_NAME", "DRONE_STEP_NAME"]
)
def test_parallel_jobs_of_other_services_get_a_shard_each(received, monkeypatch, variable):
    command = ["evidence", "upload", "junit.xml", "--repository", "sample/shop", "--sha", HEAD]
    for job in "01":
        monkeypatch.setenv(variable, job)
        assert main(command) == 0

    assert received[0].query["shard"] != received[1].query["shard"]
