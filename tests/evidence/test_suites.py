import pytest

from reviewhub.core.domain.forge_facts import Run, RunState, Suite
from reviewhub.evidence.domain.suites import suite_of, suite_runs, whole_suite


@pytest.mark.parametrize(
    ("states", "suite"),
    [
        ([], "none"),
        (["skipped"], "none"),
        (["passed", "skipped"], "green"),
        (["passed", "running"], "pending"),
        (["passed", "running", "failed"], "red"),
    ],
)
def test_green_needs_one_success_and_nothing_failed_or_running(states, suite):
    assert suite_of(Run("job", RunState(state)) for state in states) == suite


@pytest.mark.parametrize(
    "name",
    [
        "reviewhub/human-check",
        "Vercel",
        "Vercel – shop",
        "Vercel Preview Comments",
        "netlify/shop/deploy-preview",
        "Cloudflare Pages",
        "Workers Builds: shop",
        "CodeRabbit",
        "Cursor Bugbot",
    ],
)
def test_preview_hosts_and_review_bots_are_no_suite(name):
    assert suite_runs([Run(name, RunState.PASSED)]) == []


@pytest.mark.parametrize("name", ["ci/tests", "e2e on vercel", "render tests", "cursor tests"])
def test_a_job_that_only_shares_a_word_with_a_host_counts(name):
    assert suite_of(suite_runs([Run(name, RunState.FAILED)])) == "red"


def test_an_admin_can_name_the_ones_that_count():
    runs = [Run(name, RunState.PASSED) for name in ("CI/unit", "lint", "test [3.11]")]

    counted = suite_runs(runs, named=["ci/*", "test [3.11]"])

    assert [run.name for run in counted] == ["CI/unit", "test [3.11]"]


def suite(*runs, uploaded="none", named=()):
    return whole_suite(runs, uploaded=Suite(uploaded), named=named)


@pytest.mark.parametrize(
    "name",
    [
        "CodeQL",
        "Analyze (python)",
        "CodeQL / Analyze (javascript-typescript) (pull_request)",
        "placeholder",
        "claude",
        "copilot-setup-steps",
        "govulncheck",
        "size-limit",
        "no tests",
        "lint (ubuntu-latest)",
        "Tests / lint (pull_request)",
        "ci/circleci: lint",
        "ESLint",
        "golangci-lint",
        "type-check",
        "pre-commit.ci - pr",
        "security/snyk (acme)",
        "Snyk test",
        "SonarCloud Code Analysis",
        "GitGuardian Security Checks",
        "semgrep-sast",
        "secret_detection",
        "code_quality",
        "dependency-review",
        "codecov/patch",
        "docs/readthedocs.org:shop",
        "Docs / build (push)",
        "Validate PR title",
        "labeler",
        "deploy-preview",
        "claude-review",
    ],
)
def test_a_job_that_runs_no_tests_cannot_make_a_suite_green(name):
    passed = Run(name, RunState.PASSED)

    assert suite(passed) == "none"
    assert suite(passed, Run("unit", RunState.PASSED)) == "green"
    assert suite(passed, uploaded="green") == "green"
    assert suite(passed, named=[name]) == "green"
    assert suite(Run(name, RunState.FAILED), Run("unit", RunState.PASSED)) == "red"


@pytest.mark.parametrize(
    "name",
    [
        "build",
        "CI",
        "continuous-integration/jenkins/pr-merge",
        "lint-and-test",
        "Lint and test / py311 (push)",
        "Lint / pytest (push)",
        "security tests",
        "securityTest",
        "test (docs)",
        "e2e on preview",
        "build (reviews-service)",
        "build and deploy",
    ],
)
def test_a_job_that_may_run_tests_can(name):
    assert suite(Run(name, RunState.PASSED)) == "green"


def test_a_scanner_is_known_by_its_app_too():
    assert suite(Run("Results", RunState.PASSED, reporter="github-advanced-security")) == "none"
