"""What the docs tell people to paste into their CI."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from reviewhub.accounts.actions import tokens
from reviewhub.models import Scope
from tests.installation import ROOT

GUIDE = (ROOT / "docs/set-up/ci.md").read_text()
BLOCKS = [
    block
    for page in sorted((ROOT / "docs").rglob("*.md"))
    for block in re.findall(r"^```ya?ml\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
]
WORKFLOWS = [block for block in BLOCKS if "runs-on:" in block]
PASSING = '<testsuite><testcase classname="cart" name="adds"/></testsuite>'
FAILING = '<testsuite><testcase classname="cart" name="pays"><failure/></testcase></testsuite>'


def pasted(path):
    [block] = [block for block in BLOCKS if block.startswith(f"# {path}\n")]
    return yaml.safe_load(block)


def github_upload(name):
    return pasted(f".github/workflows/{name}.yml")["jobs"]["reviewhub"]["steps"][-1]["run"]


@pytest.fixture
def shell(hub, live_server, tmp_path):
    """Runs a script in `tmp_path`, with the address and token that the guide asks for."""
    if not shutil.which("curl"):
        pytest.skip("needs curl on PATH")
    token = tokens.add_token(name="CI", scope=Scope.CI, repository=hub.repository())
    given = {"PATH": os.environ["PATH"], "REVIEWHUB_URL": live_server.url, "REVIEWHUB_TOKEN": token}

    def run(script, **env):
        command = ["sh", "-ec", script]
        return subprocess.run(
            command, cwd=tmp_path, env=given | env, capture_output=True, text=True, timeout=60
        )

    return run


def test_every_workflow_passes_actionlint(tmp_path):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    files = [tmp_path / f"{index}.yml" for index in range(len(WORKFLOWS))]
    for file, workflow in zip(files, WORKFLOWS, strict=True):
        file.write_text(workflow)

    linted = subprocess.run(["actionlint", *files], cwd=tmp_path, capture_output=True, text=True)

    assert len(files) >= 2
    assert linted.returncode == 0, linted.stdout + linted.stderr


def test_no_workflow_expands_text_in_a_shell_or_gives_the_token_to_the_pulls_code():
    jobs = [job for workflow in WORKFLOWS for job in yaml.safe_load(workflow)["jobs"].values()]

    assert not [step for job in jobs for step in job["steps"] if "${{" in step.get("run", "")]
    assert not [job for job in jobs if "secrets." in str(job) and "actions/checkout" in str(job)]
    # YAML reads the key `on` as true.
    followed = pasted(".github/workflows/fork-reports.yml")[True]["workflow_run"]["workflows"]
    assert followed == [pasted(".github/workflows/tests.yml")["name"]]


def test_the_gitlab_upload_waits_for_every_job_and_runs_after_a_failure():
    pipeline = pasted(".gitlab-ci.yml")
    makers = [name for name, job in pipeline.items() if job.get("extends") == ".reports"]

    assert pipeline["reviewhub"]["needs"] == makers
    assert pipeline["reviewhub"]["rules"][0]["when"] == "always"
    assert pipeline[".reports"]["artifacts"]["when"] == "always"
    assert all(isinstance(line, str) for name in makers for line in pipeline[name]["script"])


@pytest.mark.slow
def test_the_guides_commands_upload_to_a_live_server(hub, forge, shell, tmp_path):
    one_line = re.search(r"```sh\n(.*)\n```", GUIDE)[1]
    number = hub.ready_pull()
    (tmp_path / "junit.xml").write_text(PASSING)

    def counts():
        tests = hub.pull(number).current.evidence.tests
        return tests.passed, tests.failed

    checkout = f"git() {{ echo {forge.head(number)}; }}\n"
    sent = shell(checkout + one_line.replace("acme/shop", forge.path))

    assert sent.returncode == 0, sent.stdout + sent.stderr
    assert counts() == (1, 0)

    # A fork chooses these names, and curl gives `;`, `,` and `"` a meaning.
    awkward = 'reports/a&sha=b $(c)/junit;type=x,".xml'
    files = {"reports/1/junit.xml": PASSING, "reports/2/junit.xml": FAILING}
    for path, text in (files | {awkward: PASSING.replace("adds", "sums")}).items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    gitlab = "\n".join(pasted(".gitlab-ci.yml")["reviewhub"]["script"])
    for script, path_name, sha_name in (
        (github_upload("tests"), "REPOSITORY", "SHA"),
        (github_upload("fork-reports"), "REPOSITORY", "SHA"),
        (gitlab, "CI_PROJECT_PATH", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
        (gitlab, "CI_PROJECT_PATH", "CI_COMMIT_SHA"),
    ):
        head = forge.push(number)
        hub.sync()
        env = {"CI_COMMIT_SHA": "f" * 40, path_name: forge.path, sha_name: head}

        sent = shell(script, **env)

        assert sent.returncode == 0, sent.stdout + sent.stderr
        assert counts() == (2, 1)

    (tmp_path / "reports/1/junit.xml").write_text("<testsuite")
    (tmp_path / "reports/2/junit.xml").write_text(FAILING.replace("<failure/>", ""))
    rerun = shell(gitlab, **env)

    assert rerun.returncode != 0
    assert "junit.xml" in rerun.stdout
    assert counts() == (3, 0)
