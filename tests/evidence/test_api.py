import json

import pytest

from reviewhub.gate.actions.settings import change_gate
from reviewhub.models import Mode, Upload

MEGABYTE = 1024 * 1024
MULTIPART = "multipart/form-data; boundary=edge"


def junit(**results):
    inside = {"passed": "", "failed": "<failure/>"}
    cases = (f'<testcase name="{name}">{inside[each]}</testcase>' for name, each in results.items())
    return f"<testsuite>{''.join(cases)}</testsuite>".encode()


def form(*files):
    opening = '--edge\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'
    parts = (opening.format(name).encode() + content + b"\r\n" for name, content in files)
    return b"".join(parts) + b"--edge--\r\n"


@pytest.fixture
def send(hub, caller):
    hub.connect()
    client = caller()

    def send(sha, body, query="", **environ):
        address = f"/api/v1/evidence?repository={hub.forge.path}&sha={sha}{query}"
        return client.generic("POST", address, body, MULTIPART, **environ)

    return send


def counts(hub, number):
    tests = hub.pull(number).current.evidence.tests
    return tests.passed, tests.failed


def test_shards_and_folders_add_up_and_a_rerun_replaces_its_own(hub, send):
    number = hub.ready_pull()
    sha = hub.forge.head(number)
    send(sha, form(("a/junit.xml", junit(a="passed")), ("junit.xml", junit(b="passed"))))
    send(sha, form(("b/junit.xml", junit(c="passed"))))
    hub.upload(number, "junit.xml", junit(d="failed"), shard="2")
    assert counts(hub, number) == (3, 1)

    reply = hub.upload(number, "junit.xml", junit(d="passed"), shard="2")
    assert counts(hub, number) == (4, 0)
    assert (reply["pulls"], reply["files"][0]["replaced"]) == ([number], True)

    send(sha, form(("junit.xml", junit(b="passed")), ("junit.xml", junit(e="failed"))))
    assert counts(hub, number) == (4, 1)
    send(sha, form(("junit.xml", junit(b="passed", e="passed"))))
    assert counts(hub, number) == (5, 0)


def test_a_matrix_jobs_pass_never_overwrites_anothers_failure(hub, send):
    number = hub.ready_pull()

    def job(result, run, attempt):
        report = form(("junit.xml", junit(a=result)))
        send(hub.forge.head(number), report, f"&shard=CI/test&run={run}&attempt={attempt}")
        return counts(hub, number)

    assert [job(each, 7, 1) for each in ("failed", "passed", "failed")][-1] == (1, 2)
    assert job("passed", 7, 2) == (2, 1), "one of the two failed jobs was run again"
    assert hub.pull(number).suite == "red"
    assert job("passed", 7, 3) == (3, 0)
    assert job("passed", 8, 1) == (1, 0), "a new run starts afresh"


def test_two_runs_at_once_do_not_delete_each_others_failures(hub, send):
    number = hub.ready_pull()

    for result, run in (("failed", 9), ("failed", 10), ("passed", 9), ("passed", 10)):
        report = form(("junit.xml", junit(a=result)))
        send(hub.forge.head(number), report, f"&shard=CI/test&run={run}")

    assert counts(hub, number) == (1, 1)


def test_the_c_sharp_compilers_error_stands_on_its_line(hub, send, shared_dir):
    number = hub.ready_pull(files={"src/Cart.cs": "// A line\n" * 20})

    hub.upload(number, "out.sarif", (shared_dir / "data/ordinary/compiler.sarif").read_bytes())

    analysis = hub.pull(number).current.evidence.analysis
    assert (analysis.errors, analysis.remarks[0].path, analysis.remarks[0].line) == (
        1,
        "src/Cart.cs",
        12,
    )


def test_a_failure_keeps_the_suite_red_until_a_rerun_passes(hub, send, admin):
    number = hub.ready_pull()
    hub.upload(number, "junit.xml", junit(a="failed"))
    assert hub.pull(number).suite == "red"
    change_gate(
        repository=hub.repository(),
        mode=Mode.ENFORCE,
        checks_every_pull=False,
        suite_names=["ci/*"],
        actor=admin.user,
    )
    hub.sync()
    assert hub.pull(number).suite == "red"

    hub.upload(number, "junit.xml", junit(a="passed"))
    assert hub.pull(number).suite == "green"

    old_head = hub.forge.head(number)
    hub.forge.push(number)
    hub.sync()
    hub.upload(old_head, "late.xml", junit(b="failed"))
    assert hub.repository().commits.get(sha=old_head).suite == "red"
    assert hub.pull(number).current.evidence.tests is None


def test_early_reports_wait_for_their_pull_and_a_late_base_is_compared(hub, send):
    number = hub.forge.open_agent_pull()
    assert hub.upload(hub.forge.head(number)[:8], "junit.xml", junit(a="passed"))["pulls"] == []
    hub.sync()
    assert hub.pull(number).suite == "green"

    hub.upload(hub.pull(number).current.base_sha, "junit.xml", junit(a="passed", b="passed"))
    [lost] = hub.pull(number).current.evidence.behaviour.regressions
    assert (lost.test, lost.loss) == ("b", "is gone")

    [file] = hub.upload(number, "junit.xml", junit())["files"]
    assert (file["no_evidence"], hub.pull(number).suite) == ("No test ran.", "none")

    hub.forge.set_status(hub.forge.head(number), "ci/tests", "pending")
    hub.sync()
    hub.upload(number, "junit.xml", junit(a="passed"))
    assert hub.pull(number).suite == "pending"


def test_githubs_test_merge_stands_for_the_head(hub, github):
    hub.connect(github)
    number = github.open_agent_pull()
    merge = github.test_merge(number)
    hub.upload(merge, "early.xml", junit(a="passed"), on=github)
    hub.sync()

    reply = hub.upload(merge, "late.xml", junit(b="passed"), on=github)

    assert reply["sha"] == github.head(number)
    assert hub.pull(number, on=github).current.evidence.tests.passed == 2


def test_bad_input_is_refused_by_name_and_changes_nothing(hub, send):
    number = hub.ready_pull()
    sha, good = hub.forge.head(number), ("junit.xml", junit(a="failed"))
    hub.upload(number, "junit.xml", junit(a="passed"))
    entities = b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>'
    defaults = b'<!DOCTYPE a [<!ATTLIST testcase name CDATA "c">]><testsuite/>'
    big = form(("big.xml", bytes(50 * MEGABYTE + 1)))

    for reply, status, cause in [
        (send(sha, form(good, ("cut.xml", b"<testsuite><te"))), 422, "cut.xml: It is not well-"),
        (send(sha, form(good, ("e.xml", entities))), 422, "e.xml: It declares XML entities"),
        (send(sha, form(good, ("d.xml", defaults))), 422, "d.xml: It declares XML attribute"),
        (send(sha, form(good, ("empty.xml", b""))), 422, "empty.xml: It is empty"),
        (send(sha, form()), 422, "named `file`"),
        (send("main", form(good)), 422, "commit id"),
        (send(sha, form(good), CONTENT_LENGTH=str(60 * MEGABYTE)), 413, "over 50 MB"),
        (send(sha, big), 413, "big.xml: It is over 50 MB"),
        (send(sha, form(good, good)[:-20]), 400, "ends in the middle"),
    ]:
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.json()
    assert (counts(hub, number), Upload.objects.count()) == ((1, 0), 1)


def test_text_that_no_database_takes_is_kept_readable(hub, send):
    number = hub.ready_pull(files={"src/cart.py": "total = 1\n"})
    place = {"physicalLocation": {"artifactLocation": {"uri": "src/cart.py"}}}
    result = {"ruleId": "A", "message": {"text": "a\0b\ud800"}, "locations": [place]}

    hub.upload(number, "out.sarif", json.dumps({"runs": [{"results": [result]}]}).encode(), "\0")

    assert hub.pull(number).current.evidence.analysis.remarks[0].message == "ab?"


def test_mutmuts_files_are_told_apart_and_placed_by_their_names(hub, send):
    number = hub.ready_pull(files={"shop/__init__.py": "a = 1\n", "src/pay/__init__.py": "b = 1\n"})

    for module, name in [
        ("shop", "__init__.py.meta"),
        ("other", "__init__.py.meta"),
        ("pay", "mutants/src/pay/__init__.py.meta"),
    ]:
        key = f"{module}.x_f__mutmut_1"
        meta = {"exit_code_by_key": {key: 0}, "source_span_by_key": {key: [1, 0, 1, 5]}}
        send(hub.forge.head(number), form((name, json.dumps(meta).encode())))

    survivors = hub.pull(number).current.evidence.mutation.survivors
    assert [each.path for each in survivors] == ["shop/__init__.py", "src/pay/__init__.py"]
