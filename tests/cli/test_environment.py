import io
import json
import os

import pytest
from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.cli.main import main
from reviewhub.models import Environment
from reviewhub.models.tokens import Scope
from tests.forges.loopback import LoopbackServer, Response, json_response

WEB, API, ADMIN = (f"https://{name}-pr42.preview.example" for name in ("frontend", "api", "admin"))
EXPECTED = {"frontend": WEB, "api": API, "api 2": ADMIN}
TEXT = f"""\
EnvironmentID | Env1
ComponentID   | Cmp1
Name          | frontend
Endpoints     | {WEB}

EnvironmentID | Env1
ComponentID   | Cmp2
Name          | database

EnvironmentID | Env1
ComponentID   | Cmp3
Name          | api
Endpoints     | {API}
              | {ADMIN}
"""
JSON = json.dumps(
    [{"name": "frontend", "endpoints": [WEB]}, {"name": "api", "endpoints": [API, ADMIN]}], indent=2
)


@pytest.fixture
def server(monkeypatch):
    def answer(request):
        server.received.append(request)
        return server.reply

    server = LoopbackServer(answer)
    server.received, server.reply = [], json_response({})
    monkeypatch.setenv("REVIEWHUB_BASE_URL", server.url)
    monkeypatch.setenv("REVIEWHUB_TOKEN", "sample-token")
    yield server
    server.stop()


@pytest.fixture
def run(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CI_", "GITHUB_", "CIRCLE_"))]:
        monkeypatch.delenv(name)

    def run(*more, stdin=b"", repository="sample/shop"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main(["environment", "set", "--repository", repository, "--number", "1", *more])

    return run


def sent(server):
    return {each["name"]: each["url"] for each in (json.loads(r.body) for r in server.received)}


@pytest.mark.parametrize("output", [TEXT, JSON], ids=["text", "json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.slow
def test_endpoints_are_read_however_they_were_saved(server, run, output, encoding):
    noisy = f"\x1b[?25lA new release is at https://example.com/bns\n{output}\nDone\n"
    coloured = "".join(f"\x1b[1;32m{line}\x1b[0m\r\n" for line in noisy.splitlines())
    assert run(stdin=coloured.encode(encoding)) == 0
    assert sent(server) == EXPECTED


def test_the_shared_sample_is_read(server, run, shared_dir):
    run(stdin=(shared_dir / "data/payloads/bunnyshell/cli.endpoints.synthetic.json").read_bytes())
    assert sent(server) == EXPECTED


@pytest.mark.parametrize("output", [b"[]\n", b"Environment has no defined public endpoints\n"])
def test_no_endpoints_sets_nothing_and_says_so(server, run, capsys, output):
    assert (run(stdin=output), sent(server)) == (0, {})
    assert "nothing was set" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "is empty"),
        ("Error: Invalid credentials", "Invalid credentials"),
        ('{"error": "Not Found"}', "Not Found"),
        ('[{"name": "web"}]', "`endpoints`"),
        (JSON[:40], "not valid JSON"),
        (f"{JSON}\n{JSON}", "more than one"),
        (TEXT.replace(ADMIN, "javascript:alert(1)"), "javascript:"),
        (f"Endpoints | {WEB}", "line 1"),
        (TEXT.replace("\n", "|\n"), "two columns"),
    ],
)
def test_bad_input_names_its_cause_and_sends_nothing(server, run, capsys, output, cause):
    assert (run(stdin=output.encode()), sent(server)) == (1, {})
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (json_response({"detail": "Send a token"}, 401), "REVIEWHUB_TOKEN"),
        (json_response({"detail": "No such\nrepository"}, 404), "No such repository"),
        (Response(200, b"<html>"), "did not answer like ReviewHub"),
        (Response(502), "HTTP 502"),
        (Response(302, headers={"Location": "/login"}), "redirects to /login"),
        (None, "Could not reach"),
    ],
)
def test_a_failed_call_is_one_line(server, run, capsys, reply, cause):
    server.reply = reply
    assert run("--url", WEB) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_an_unset_variable_is_not_taken_for_no_commit(server, run, capsys):
    with pytest.raises(SystemExit):
        run("--url", WEB, "--sha", "")
    assert "--sha: is empty" in capsys.readouterr().err


def test_the_api_accepts_what_is_sent(server, run, hub, forge, monkeypatch):
    monkeypatch.setenv("REVIEWHUB_TOKEN", add_token(name="Sample", scope=Scope.CI, repository=None))
    run("--sha", "a" * 40, "--name", "api", stdin=TEXT.encode(), repository=forge.path)
    run("--url", WEB, repository=forge.path)
    run("--name", "preview", "--state", "stopped", repository=forge.path)

    for request in server.received:
        client = Client(headers={"Authorization": request.headers["Authorization"]})
        client.generic(request.method, request.path, request.body, "application/json")

    assert set(Environment.objects.values_list("name", "url", "state", "sha")) == {
        ("api", API, "ready", "a" * 40),
        ("preview", WEB, "stopped", ""),
    }


def test_in_ci_it_takes_the_jobs_commit(server, run, monkeypatch, tmp_path):
    head, merge = "a" * 40, "b" * 40
    run("--url", WEB)
    (tmp_path / "event.json").write_text(json.dumps({"pull_request": {"head": {"sha": head}}}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    monkeypatch.setenv("GITHUB_SHA", merge)
    run("--url", WEB)
    run("--url", WEB, "--sha", "c" * 40)

    assert [json.loads(each.body)["sha"] for each in server.received] == [None, head, "c" * 40]
