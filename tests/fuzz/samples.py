"""A small valid sample of each outside format."""

import json

from tests.environments import preview_comments as hosts
from tests.forges.git_diff import file_diff
from tests.fuzz.mutations import damaged_bytes, damaged_json
from tests.intent.fake_trackers import node

SHA = "0123456789abcdef" * 2 + "01234567"

JUNIT = """<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="cart"><testcase classname="tests.test_cart" name="test_sum[1]"/>
<testcase name="b"><failure message="no">trace</failure></testcase>
<testcase name="c"><skipped/></testcase></testsuite></testsuites>"""
_PLACE = {"artifactLocation": {"uri": "file:///src/a%20b.py"}, "region": {"startLine": 1}}
_RULE = {"id": "a", "defaultConfiguration": {"level": "error"}}
_RESULT = {
    "ruleId": "a",
    "rule": {"index": 0, "toolComponent": {"index": 0}},
    "message": {"text": "Unused"},
    "locations": [{"physicalLocation": _PLACE}],
    "suppressions": [{"status": "underReview"}],
}
_RUN = {
    "tool": {"driver": {"rules": [_RULE]}, "extensions": [{"rules": [_RULE]}]},
    "invocations": [{"executionSuccessful": True}],
    "results": [_RESULT],
}
_START = {"start": {"line": 1}}
_CARGO = {"summary": "MissedMutant", "scenario": {"Mutant": {"file": "a.rs", "span": _START}}}
JSON_REPORTS = [
    {"runs": [_RUN]},
    {"files": {"a.js": {"mutants": [{"status": "Survived", "location": _START}]}}},
    {"outcomes": [{"scenario": "Baseline", "summary": "Success"}, _CARGO], "end_time": "2026"},
    {
        "stats": {"killedCount": 1, "escapedCount": 1},
        "escaped": [{"mutator": {"originalFilePath": "a.php", "originalStartLine": 1}}],
    },
    {"exit_code_by_key": {"a.x_f__mutmut_1": 0}, "source_span_by_key": {"a.x_f__mutmut_1": [1]}},
    {"killed": 4, "no_tests": 0, "total": 4},
    [{"mutations": [{"module_path": "a.py", "start_pos": [1, 0]}]}, {"test_outcome": "survived"}],
]
TEXT_REPORTS = [
    JUNIT,
    JUNIT.replace("UTF-8", "UTF-16").encode("utf-16"),
    '<testsuite name="mutmut"><testcase file="a.py" line="1"><failure/></testcase></testsuite>',
    '<mutations><mutation status="SURVIVED"><sourceFile>A.java</sourceFile>'
    "<mutatedClass>shop.A</mutatedClass><lineNumber>1</lineNumber></mutation></mutations>",
    "  a.x_f__mutmut_1: killed\n  a.x_f__mutmut_2: survived\n",
]
reports = damaged_json(JSON_REPORTS) | damaged_bytes(TEXT_REPORTS)

DATES = [
    *("2026-01-31", "2026-01-31T23:30:00.5+05:30", "31/01/2026 9:05", "1/2/26 11:59 PM", "46053"),
    *("Sat, 31st of January 2026", "Jan 31, 2026 at 1:00 am GMT-8", "2026年1月31日", "20260131"),
    *("0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"),
]
_TABLE = """Pull,Found on,Title,Severity,Link
acme/shop#1,2026-01-31,"A ""quoted"", long
title",P1: Critical,https://example.com/1
acme/shop#2,02/01/2026,'=Größe,minor,
"""
TABLES = [
    _TABLE,
    _TABLE.replace(",", "\t").encode("utf-16"),
    ("sep=;\r\n" + _TABLE.replace(",", ";")).encode("cp1252"),
]

DIFFS = [
    file_diff("a b.py", b"one\ntwo\nthree\n", b"one\n2\nthree") + file_diff("new.py", None, b"x\n"),
    file_diff("logo.png", b"\0a", b"\0b", True) + file_diff("requirements.txt", b"a==1\n", None),
    b'diff --git "a/caf\\303\\251" "b/th\\303\\251"\nold mode 100644\nnew mode 100755\n'
    b'similarity index 100%\nrename from "caf\\303\\251"\nrename to "th\\303\\251"\n',
]
GIT_LOG = (
    f"{SHA}\0Sample\0sample@example.com\0001767225600\0Move it\n\0"
    f"\n:100644 100644 {SHA} {SHA} R100\0a.py\0b.py\0:000000 100644 {SHA} {SHA} A\0c.py\0"
) * 2
CHANGE_LINE = {
    "id": "1",
    "title": "Shorten sessions",
    "created_at": "2026-01-31T10:00:00Z",
    "labels": ["bug"],
    "commits": [{"message": "Shorten sessions", "author_email": "sample@example.com"}],
    "files": [{"path": "src/auth.py", "additions": 3, "deletions": 1, "previous_path": "a.py"}],
}

PREVIEW_COMMENTS = [
    hosts.vercel(shop="DEPLOYED", admin="FAILED"),
    *(write(SHA) for write in (hosts.netlify, hosts.pages, hosts.workers)),
    *(hosts.RAILWAY, hosts.RENDER, hosts.coolify(), hosts.bunnyshell()),
]
ENDPOINTS = [json.dumps([{"name": "shop", "endpoints": ["https://shop.example/"]}], indent=1)]

WIKI = """h3. Acceptance Criteria
# *Bold* _slant_ -gone- {{a_b}} [Shop|https://example.com] !a.png|thumbnail! [~sample]
#* {color:red}At most 3{color}
{code:java}x{code}
{panel:title=Notes}bq. Quoted{panel}
{quote}Said{quote}
||Plan||Price||
|Pro|9|
"""
_MARKS = [{"type": "strong"}, {"type": "link", "attrs": {"href": "https://example.com"}}]
_LINE = node("paragraph", {"type": "text", "text": "Note", "marks": _MARKS})
JIRA_DOCUMENTS = [
    node("doc", block)
    for block in (
        node("heading", "Criteria", level=3),
        node("orderedList", node("listItem", _LINE), order=2),
        node("taskList", node("taskItem", "Do it", state="TODO")),
        node("table", node("tableRow", node("tableHeader", _LINE), node("tableCell", _LINE))),
        node("codeBlock", "x = 1", language="python"),
        node("paragraph", node("date", timestamp="0"), node("inlineCard", url="https://a.example")),
        node("blockquote", node("expand", _LINE, title="More")),
    )
]

DESCRIPTIONS = [
    "Fixes #12, closes acme/shop#3 and resolves [it](https://forge.example/acme/shop/issues/4).\n"
    "Jira: SHOP-12, https://jira.example/browse/SHOP-13 <!-- hidden --> `code`\n> Quoted",
    "## Acceptance criteria\n- [ ] Orders of 10 or more get 5% off\n- [x] At most $1,000.50\n"
    "1. Between two and twenty-five items, within 30 days, under 1.5 MB, 3-5 tries, >= 18\n",
    "Scenario: a cart\n  Given 3 items\n  When I pay before 17:00\n  Then it must ship\n\n"
    '| Plan | Limit |\n|-|-|\n| Pro | up to 2k |\n<img src="https://example.com/a.png">',
    f'Revert "Shorten sessions (#7)"\n\nThis reverts commit {SHA}.\nRegression from #7\n'
    "Co-authored-by: Claude <noreply@anthropic.com>\nRequested by @sample",
]
NAMES = [
    "https://forge.example/acme/shop/-/merge_requests/12/diffs#note_1",
    "forge.example:3000/acme/shop#12",
    "- [shop](https://forge.example/acme/shop), acme/web # ours",
    "https://pr-{number}.shop.example/{branch}",
]
