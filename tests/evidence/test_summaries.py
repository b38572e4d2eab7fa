"""Expected values for the sample reports are those that their README states."""

import pytest

from reviewhub.core.domain.diffs import FileChange, FileStatus, read_file_change
from reviewhub.evidence.adapters.reports import read_report
from reviewhub.evidence.domain.evidence import (
    AnalysisReport,
    Case,
    CaseResult,
    Level,
    Mutant,
    MutantStatus,
    MutationReport,
    Remark,
    SuiteReport,
)
from reviewhub.evidence.domain.pull_evidence import Loss, MutationScope, PullEvidence
from reviewhub.evidence.domain.report_paths import ChangedFiles
from reviewhub.evidence.domain.summaries import summarise_evidence

META = "mutation/mutmut3-discount.py.meta"
TOTALS = "mutation/mutmut3-cicd-stats.json"
RESULTS = "mutation/mutmut3-results-all.txt"
DISCOUNT = "shop/discount.py"


@pytest.fixture
def sample(shared_dir):
    return lambda name: read_report((shared_dir / "data/evidence" / name).read_bytes())


def summary_of(*head, base=(), files=(), contract_of=lambda case: ""):
    return summarise_evidence(
        head=head, base=base, base_sha="b" * 40, files=files, contract_of=contract_of
    )


def edited(path, *runs):
    return FileChange(path, new_lines=runs)


def run(group, *names, result=CaseResult.PASSED):
    return SuiteReport(tuple(Case(group, name, result) for name in names))


def losses(evidence):
    return {each.test.rpartition("::")[2]: each.loss for each in evidence.behaviour.regressions}


def test_no_report_is_no_evidence_even_when_ci_is_edited():
    assert summary_of(files=[edited(".gitlab-ci.yml", (1, 1))]) == PullEvidence()


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        (META, edited(DISCOUNT, (5, 5), (11, 12), (20, 20)), {5: 2, 11: 2, 12: 1, 20: 1}),
        ("mutation/cosmic-ray-dump.jsonl", edited(DISCOUNT, (7, 11)), {7: 5, 11: 8}),
        ("mutation/stryker-js-discount.json", edited("src/discount.js", (1, 2)), {2: 2}),
    ],
)
def test_only_survivors_on_changed_lines_are_listed(sample, name, file, expected):
    mutation = summary_of(sample(name), files=[file]).mutation

    assert mutation.scope is MutationScope.LINES
    assert {each.line: each.count for each in mutation.survivors} == expected
    assert mutation.judged - mutation.detected == sum(expected.values())


@pytest.mark.parametrize(
    ("names", "file", "scope"),
    [
        ([META, TOTALS, RESULTS], edited(DISCOUNT, (1, 99)), MutationScope.LINES),
        ([RESULTS, META], edited(DISCOUNT, (98, 99)), MutationScope.FILES),
        ([META], FileChange(DISCOUNT), MutationScope.FILES),
        ([RESULTS], edited(DISCOUNT, (5, 5)), MutationScope.FILES),
        ([TOTALS, RESULTS, META], edited("shop/tax.py", (5, 5)), MutationScope.OVERALL),
        ([TOTALS], edited(DISCOUNT, (5, 5)), MutationScope.OVERALL),
    ],
)
def test_each_mutant_counts_once_in_the_narrowest_scope(sample, names, file, scope):
    mutation = summary_of(*map(sample, names), files=[file]).mutation

    assert (mutation.scope, mutation.detected, mutation.judged) == (scope, 11, 20)


def test_mutation_shards_and_tools_add_up(sample):
    names = (TOTALS, META, "mutation/stryker-js-discount.json", "mutation/pit-empty.xml")
    mutation = summary_of(*map(sample, names)).mutation

    assert (mutation.detected, mutation.judged, mutation.shortfall) == (11 + 5, 20 + 8, "")


def test_mutmuts_results_are_known_for_a_repeat_though_they_name_modules():
    meta = MutationReport.of([Mutant(MutantStatus.SURVIVED, "src/shop/__init__.py", 3)])
    results = MutationReport.of([Mutant(MutantStatus.SURVIVED, "shop.py")])

    mutation = summary_of(results, meta, files=[edited("src/shop/__init__.py", (3, 3))]).mutation

    assert (mutation.scope, mutation.judged) == (MutationScope.LINES, 1)


def test_a_list_that_leaves_mutants_out_gives_no_score_by_line():
    report = MutationReport(
        {MutantStatus.KILLED: 1, MutantStatus.NO_COVERAGE: 3},
        (Mutant(MutantStatus.KILLED, "a/b", 1),),
    )
    mutation = summary_of(report, files=[edited("a/b", (1, 9))]).mutation

    assert (mutation.scope, mutation.percent) == (MutationScope.OVERALL, 25)


@pytest.mark.parametrize(
    ("part", "names"),
    [
        ("mutation", ["mutation/pit-empty.xml"]),
        ("mutation", [META, "mutation/stryker-net-pending.json"]),
        ("analysis", ["sarif/ruff-clean.sarif", "sarif/eslint-parse-error.sarif"]),
        ("tests", ["junit/no-cases-header-says-failed.xml"]),
    ],
)
def test_an_empty_unfinished_or_failed_run_is_a_shortfall(sample, part, names):
    evidence = summary_of(*map(sample, names), files=[edited(DISCOUNT, (1, 99))])

    assert getattr(evidence, part).shortfall


@pytest.mark.parametrize(
    ("reported", "changed", "expected"),
    [
        (["/ci/work/shop/tax.py"], ["shop/tax.py", "tax.py"], ["shop/tax.py"]),
        (["C:\\work\\shop\\tax.cs"], ["shop/tax.cs"], ["shop/tax.cs"]),
        (["file:///ci/my%20shop/tax.py"], ["my shop/tax.py"], ["my shop/tax.py"]),
        (["a%20b.py", "./c.py"], ["a%20b.py", "c.py"], ["a%20b.py", "c.py"]),
        (["org/Tax.java"], ["src/main/java/org/Tax.java"], ["src/main/java/org/Tax.java"]),
        (["tax.py"], ["src/tax.py"], ["src/tax.py"]),
        (["shop.py"], ["shop/__init__.py"], ["shop/__init__.py"]),
        (["tax.py"], ["shop/tax.py"], [None]),
        (["shop/tax.py"], ["tax.py", "workshop/tax.py"], [None]),
        (["src/index.js"], ["a/src/index.js", "b/src/index.js"], [None]),
        (["x.js", "src/index.js"], ["x.js", "a/src/index.js"], ["x.js", None]),
        (["/ci/tax.py", "/ci/lib/tax.py"], ["tax.py"], ["tax.py", None]),
        (["/ci/lib/tax.py", "/ci/app/cart.py"], ["tax.py"], [None, None]),
        ([""], ["tax.py"], [None]),
    ],
)
def test_a_reported_path_finds_its_own_file_or_none(reported, changed, expected):
    found = ChangedFiles([FileChange(path) for path in changed]).named_by(reported)

    assert [found[path].path if path in found else None for path in reported] == expected


def test_analysis_lists_what_is_on_changed_lines_and_counts_the_rest(sample):
    reports = sample("sarif/ruff.sarif"), sample("sarif/ruff-clean.sarif")
    by_line = summary_of(*reports, files=[edited("shop/lint.py", (1, 1))]).analysis
    by_file = summary_of(*reports, files=[FileChange("shop/lint.py")]).analysis

    assert [(each.path, each.line) for each in by_line.remarks] == [("shop/lint.py", 1)]
    assert (by_line.errors, by_line.elsewhere, by_line.is_by_file) == (1, 4, False)
    assert (by_file.errors, by_file.elsewhere, by_file.is_by_file) == (5, 0, True)


def test_the_behavioural_diff_tells_failed_skipped_and_gone(sample):
    evidence = summary_of(
        sample("junit/pytest-head.xml"),
        base=[sample("junit/pytest-base.xml")],
        contract_of=lambda case: "Never negative" if case.name == "test_never_negative" else "",
    )

    assert losses(evidence) == {
        "test_no_discount_up_to_ten": Loss.FAILS,
        "test_never_negative": Loss.SKIPPED,
        "test_bulk_is_cheaper": Loss.GONE,
    }
    assert evidence.behaviour.regressions[0].contract == "Never negative"
    assert (evidence.tests.passed, evidence.tests.failed, evidence.tests.skipped) == (3, 1, 0)


def test_the_worst_result_of_a_name_counts_on_both_sides():
    passing, failed = run("cart", "a", "b"), CaseResult.FAILED
    head = run("cart", "a", "b", result=failed), passing

    evidence = summary_of(*head, base=[run("cart", "b", result=failed), passing])

    assert losses(evidence) == {"a": Loss.FAILS}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["junit/pytest-collection-error.xml"], "could not be loaded"),
        (["junit/go-build-failed.xml"], "could not be loaded"),
        (["junit/jest-suite-failed-to-run.xml"], "could not be loaded"),
        (["junit/jest-empty.xml"], "No test ran"),
        (["junit/rspec.xml"], "Nothing like one of the base's"),
        ([], "No test report has arrived"),
    ],
)
def test_tests_that_could_not_report_are_not_called_gone(sample, names, cause):
    behaviour = summary_of(*map(sample, names), base=[sample("junit/pytest-base.xml")]).behaviour

    assert cause in behaviour.shortfall
    assert behaviour.count == 0


def test_a_late_shard_is_awaited_but_a_removed_test_file_is_gone():
    cart, tax = run("shop.CartTest", "a"), run("shop.TaxTest", "b")
    removal = FileChange("src/test/java/shop/TaxTest.java", status=FileStatus.REMOVED)

    late = summary_of(cart, base=[cart, tax])
    whole = summary_of(tax, cart, base=[cart, tax])
    removed = summary_of(cart, base=[cart, tax], files=[removal])

    assert "Only 1 of the base's 2" in late.behaviour.shortfall
    assert losses(late) == losses(whole) == {}
    assert (whole.behaviour.shortfall, whole.tests.passed) == ("", 2)
    assert (removed.behaviour.shortfall, losses(removed)) == ("", {"b": Loss.GONE})


@pytest.mark.parametrize(
    ("path", "line", "is_marked"),
    [
        (".github/workflows/ci.yml", "+  run: true", True),
        ("web/stryker.conf.json", '+"mutate": []', True),
        (".semgrepignore", "+shop/", True),
        ("pyproject.toml", '+do_not_mutate = ["shop/*"]', True),
        ("package.json", '-"test": "jest",', True),
        ("pyproject.toml", '+version = "2.0"', False),
        ("shop/discount.py", "+ignore = True", False),
    ],
)
def test_edits_to_ci_and_to_its_tools_settings_are_marked(path, line, is_marked):
    file = read_file_change(path=path, status=FileStatus.MODIFIED, lines=[line])

    assert summary_of(run("cart", "a"), files=[file]).edited_ci == ((path,) if is_marked else ())


def test_long_lists_and_texts_are_cut_but_their_counts_are_whole():
    lines, names = range(1, 201), [f"test_{n}" for n in range(200)]
    evidence = summary_of(
        MutationReport.of([Mutant(MutantStatus.SURVIVED, "a.py", n) for n in lines]),
        AnalysisReport(tuple(Remark(Level.NOTE, "r", "\0" * 999, "a.py", n) for n in lines), True),
        run("cart", *names, result=CaseResult.FAILED),
        base=[run("cart", *names)],
        files=[edited("a.py", (1, 200))],
    )
    mutation, analysis, tests = evidence.mutation, evidence.analysis, evidence.tests
    lists = mutation.survivors, analysis.remarks, tests.failures, evidence.behaviour.regressions

    assert set(map(len, lists)) == {50}
    assert {mutation.survivor_lines, analysis.notes, tests.failed, evidence.behaviour.count} == {
        200
    }
    assert analysis.remarks[0].message == "\ufffd" * 299 + "…"
