"""Picking a commit's test jobs from its statuses, and combining their results."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from reviewhub.core.domain.forge_facts import Run, RunState, Suite
from reviewhub.evidence.domain.evidence import Case, CaseResult

_PREVIEW_HOSTS = (
    "vercel|netlify|cloudflare[ -]pages|cloudflare-workers|workers builds|railway|coolify"
    "|bunnyshell|uffizzi|heroku|render(?=$|/|\\[)"
)
_REVIEW_BOTS = (
    "coderabbit(ai)?|cursor(?=$|\\[| bugbot)|bugbot|copilot[ -](code review|pull-request-reviewer)"
    "|gemini[ -]code[ -]assist|greptile|sourcery|policy-bot|reviewable|code-review/|pullapprove"
    "|mergify|kodiak(hq)?|graphite|license/cla|cla-assistant|wip$|dco$"
)
_RAILWAY_LINKS = ("https://railway.com/", "https://railway.app/")
# Anchored, so that a test job which only mentions a host ("e2e on vercel") still counts.
_NOT_TESTS = re.compile(rf"(reviewhub/|{_PREVIEW_HOSTS}|{_REVIEW_BOTS})(\b|$)", re.IGNORECASE)

_TOOLS = (
    r"codeql|advanced security|code scanning|semgrep|snyk|sonar\w*|trivy|grype|bandit|brakeman"
    "|gitleaks|trufflehog|gitguardian|socket security|checkov|tfsec|kics|zizmor|osv|scorecards?"
    "|checkmarx|veracode|aikido|fossa|whitesource|codacy|deepsource|codeclimate|codefactor|qodana"
    "|codecov|coveralls|ruff|flake8|black|isort|mypy|pyright|tsc|prettier|biome|rubocop|phpstan"
    "|clippy|shellcheck|codespell|typos|pre commit|readthedocs|dependabot|renovate|danger"
    "|gosec|govulncheck"
)
_CHORES = (
    r"\w*lint(s|ers?|ing)?|\w*fmt|format(ter|ting)?|style|type ?check(s|ing)?|spell\w*"
    r"|analy[sz]e|static analysis|code quality|scan(s|ner|ning)?|[sd]ast|security|audit|sbom"
    "|links? ?check|secret detection|licen[sc]es?|cla|dco|review|title|label(s|l?er)?"
    "|triage|assign|stale|changes|paths filter|changelog|changeset|semantic|conventional"
    "|docs?|documentation|pages|deploy(ment)?|preview|publish|release"
    "|notify|auto ?merge|placeholder|no tests?|no ?op|greetings?|size limit|lighthouse"
    # An agent's own run is a job on the commit too.
    "|claude|copilot|codex"
)
_KNOWN_TOOL = re.compile(rf"\b({_TOOLS})\b")
_OTHER_WORK = re.compile(rf"\b({_TOOLS}|{_CHORES})\b")
_TESTING = re.compile(
    r"\b((?<!\bno )(?<!snyk )(py|vi|unit|doc|c|nex|ui)?test(s|ing)?|r?specs?|e2e|unit|integration"
    r"|[jxn]unit|phpunit|jest|mocha|playwright|cypress|build (and|&)|and build)\b"
)
_PARTS_OF_A_NAME = re.compile(r"[/:](?![^(]*\))")
_BETWEEN_WORDS = re.compile(r"[^A-Za-z0-9&]+|(?<=[a-z])(?=Test)")


def may_run_tests(run: Run) -> bool:
    """False for scanners, linters and the like. A name that says nothing may be tests."""
    if _KNOWN_TOOL.search(_words(run.reporter)):
        return False
    # In "workflow / job", the job says more.
    for part in map(_words, reversed(_PARTS_OF_A_NAME.split(run.name))):
        if _TESTING.search(part):
            return True
        if _OTHER_WORK.search(part):
            return False
    return True


def suite_runs(runs: Iterable[Run], *, named: Sequence[str] = ()) -> list[Run]:
    """`named` are an admin's patterns (`ci/*`); without any, all but hosts and review bots.

    A scanner or linter that passed is left out too: it can hold a suite back, never make it green.
    """
    if named:
        return [run for run in runs if any(_matches(run.name, name) for name in named)]
    return [
        run
        for run in runs
        if not (_NOT_TESTS.match(run.name) or _NOT_TESTS.match(run.reporter) or is_railways(run))
        if run.state is not RunState.PASSED or may_run_tests(run)
    ]


def is_railways(run: Run) -> bool:
    """Railway names its statuses "project - service", so only their link identifies them."""
    return " - " in run.name and run.url.startswith(_RAILWAY_LINKS)


def suite_of(runs: Iterable[Run]) -> Suite:
    states = {run.state for run in runs}
    if RunState.FAILED in states:
        return Suite.RED
    if RunState.RUNNING in states:
        return Suite.PENDING
    return Suite.GREEN if RunState.PASSED in states else Suite.NONE


def suite_of_cases(cases: Iterable[Case], contract_of: Callable[[Case], str]) -> Suite:
    """What uploaded test reports say. Contracts are left to the gate."""
    results = {case.result for case in cases if not contract_of(case)}
    if CaseResult.FAILED in results:
        return Suite.RED
    return Suite.GREEN if CaseResult.PASSED in results else Suite.NONE


def whole_suite(runs: Iterable[Run], *, uploaded: Suite, named: Sequence[str]) -> Suite:
    """Uploads decide only if the forge shows no CI, since a passing one may be one job of many."""
    on_forge = suite_of(suite_runs(runs, named=named))
    is_alone = on_forge is Suite.NONE and not named
    return uploaded if is_alone or uploaded is Suite.RED else on_forge


def _matches(name: str, pattern: str) -> bool:
    # Job names often hold brackets, which a pattern would read as a set.
    return name.lower() == pattern.lower() or fnmatchcase(name.lower(), pattern.lower())


def _words(name: str) -> str:
    return _BETWEEN_WORDS.sub(" ", name).lower()
