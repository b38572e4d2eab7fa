import json

import pytest

from reviewhub.cli.main import main
from reviewhub.evidence.adapters.documents import UnreadableReport
from reviewhub.evidence.adapters.reports import LARGEST, read_report


def sarif(*results, **run):
    return json.dumps({"runs": [{"results": list(results), **run}]}).encode()


def survivors(report):
    return sorted((each.path, each.line) for each in report.mutants if each.fate == "survived")


def test_every_public_sample_is_read_or_refused_as_expected(shared_dir):
    folder = shared_dir / "data" / "evidence"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        content = (folder / name).read_bytes()
        if "refuse" in expected:
            with pytest.raises(UnreadableReport):
                read_report(content)
        else:
            assert read_report(content).figures() == pytest.approx(expected), name


@pytest.mark.parametrize(
    ("name", "path", "lines"),
    [
        ("stryker-js-discount.json", "src/discount.js", [2, 2, 3]),
        ("mutmut3-discount.py.meta", "shop/discount.py", [5, 5, 7, 19, 20]),
        ("pit-blocks-indexes.xml", "edu/hm/hafner/util/LookaheadStream.java", [5555]),
    ],
)
def test_survivors_keep_their_place_in_the_source(shared_dir, name, path, lines):
    report = read_report((shared_dir / "data" / "evidence" / "mutation" / name).read_bytes())

    assert survivors(report) == [(path, line) for line in lines]


@pytest.mark.parametrize(
    "content",
    [
        b'<testsuite tests="9"/>',
        b"<testsuite><testcase><skipped/></testcase></testsuite>",
        b"<mutations/>",
        b'{"killed": 4, "no_tests": 0, "total": 9}',
        b'{"files": {"a.js": {"mutants": [{"status": "Killed"}, {"status": "Pending"}]}}}',
        b'{"runs": [{}]}',
        sarif(invocations=[{"executionSuccessful": False}]),
        sarif(toolNotifications=[{"level": "error", "message": "The analyser crashed"}]),
    ],
)
def test_a_run_that_was_empty_unfinished_or_failed_is_no_evidence(content):
    assert read_report(content).shortfall


def test_an_analyser_that_found_nothing_is_evidence():
    assert not read_report(sarif()).shortfall


def test_a_sarif_rule_in_an_extension_sets_the_level():
    tool = {
        "driver": {"rules": [{"id": "a", "defaultConfiguration": {"level": "note"}}]},
        "extensions": [{"rules": [{"id": "b", "defaultConfiguration": {"level": "error"}}]}],
    }
    in_extension = {"rule": {"index": 0, "toolComponent": {"index": 0}}}
    under_review = {"ruleId": "a", "suppressions": [{"status": "underReview"}]}

    report = read_report(sarif(in_extension, under_review, tool=tool))

    assert report.figures() == {"error": 1, "warning": 0, "note": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_output_saved_on_windows_reads_the_same(encoding):
    text = "  a.x_f__mutmut_1: killed\r\n  a.x_f__mutmut_2: survived\r\n"

    assert read_report(text.encode(encoding)).score == 0.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"12 passed in 3 s", "not JUnit"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>', "entities"),
        (b"<testsuite>" * 1000, "nested"),
        (b'{"a":' * 100_000, "nested"),
        (b'{"no_tests": "many"}', "not a count"),
        (b'{"no_tests": 1' + b"0" * 400 + b"}", "not a count"),
        (b'{"runs": [' + b"{}," * 200_000 + b"{}]}", "brackets"),
        (b"<testsuite><testcase>" + b"<a/>" * 100_001, "over 100,000 elements"),
        (b"[1, 2]", "cosmic-ray"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_report_names_its_cause(content, cause):
    with pytest.raises(UnreadableReport, match=cause):
        read_report(content)


def test_the_command_prints_the_figures_or_one_line(tmp_path, capsys):
    file = tmp_path / "junit.xml"
    file.write_text("<testsuite><testcase/><testcase><error/></testcase></testsuite>")
    assert main(["evidence", "inspect", str(file)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["kind"], printed["passed"], printed["failed"]) == ("tests", 1, 1)

    with file.open("wb") as opened:
        opened.truncate(LARGEST + 1)

    assert main(["evidence", "inspect", str(file)]) == 1
    assert capsys.readouterr().err == f"reviewhub: {file}: It is over 50 MB.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("code", ["\x1b[31m", "&#27;[1;32m", "&#x1B;[0m", "\x00", "\x08", "&#7;"])
def test_colour_and_control_codes_change_nothing(code, encoding):
    report = (
        f'<testsuite><testcase name="{code}é"><failure>{code}no</failure></testcase></testsuite>'
    )

    [case] = read_report(report.encode(encoding)).cases

    assert (case.name, case.result) == ("é", "failed")


@pytest.mark.parametrize(
    ("suites", "passed", "failed"),
    [
        ("<testsuite><failure/><testcase/></testsuite>", 1, 1),
        ("<testsuite><testcase><error/></testcase><error/></testsuite>", 0, 2),
        ('<testsuite errors="1"><testsuite errors="1"><error/></testsuite></testsuite>', 0, 1),
        ("<testsuite><testcase/></testsuite><error/>", 1, 1),
        ('<testsuite><testcase status="failed"/></testsuite>', 0, 1),
        ('<testsuite errors="0"/><testsuite><testcase/></testsuite>', 1, 0),
    ],
)
def test_a_failure_outside_any_case_counts(suites, passed, failed):
    figures = read_report(f"<testsuites>{suites}</testsuites>".encode()).figures()

    assert (figures["passed"], figures["failed"]) == (passed, failed)


@pytest.mark.parametrize(
    "location",
    [
        {"resultFile": {"uri": "a.cs", "region": {"startLine": 3}}},
        {"analysisTarget": {"uri": "a.cs", "region": {"startLine": 3}}},
        {"physicalLocation": {"fileLocation": {"uri": "a.cs"}, "region": {"startLine": 3}}},
        {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 3}}},
    ],
)
def test_every_version_of_sarif_keeps_its_locations(location):
    result = {"ruleId": "A1", "message": "Unsafe", "locations": [location]}
    suppressed = {**result, "suppressionStates": ["suppressedInSource"]}
    run = {"rules": {"A1": {"defaultLevel": "error"}}, "artifacts": [{"location": {"uri": "a.cs"}}]}

    [remark] = read_report(sarif(result, suppressed, {**result, "level": "pass"}, **run)).remarks

    assert (remark.level, remark.message, remark.path, remark.line) == (
        "error",
        "Unsafe",
        "a.cs",
        3,
    )


def test_an_error_with_no_place_is_never_called_clean():
    assert "names no file" in read_report(sarif({"level": "error"})).shortfall
