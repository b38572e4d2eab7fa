import json
from urllib.parse import urlsplit

import httpx
import pytest

from tests.installation import free_port, is_listening, wait_until


def open_pulls(api):
    return api.get("/pulls").json()["items"]


def test_the_first_start_shows_progress_and_ignores_a_real_installations_settings(first_start):
    said = first_start.logs()

    assert "past pulls" in said
    assert f"{first_start.url}/" in said
    assert "reviewer, lead, admin; the password is demo" in said
    assert "example.com" not in said
    first_start.assert_nothing_failed()


def test_a_real_installation_is_left_alone(install):
    real = install()
    real.data_dir.mkdir()
    (real.data_dir / "reviewhub.sqlite3").write_text("precious")

    result = real.run("demo", "--port", real.port, "--reset")

    assert result.returncode == 1
    assert "is not empty" in result.stderr
    assert [file.read_text() for file in real.data_dir.iterdir()] == ["precious"]


@pytest.mark.parametrize("argument", ["--pulls=-1", "--port=70000", "--host=localhost"])
def test_a_bad_argument_is_named_and_nothing_is_written(install, argument):
    fresh = install(migrated=False)

    result = fresh.run("demo", argument)

    assert result.returncode == 1
    assert argument.split("=")[0] in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not fresh.data_dir.exists()


def test_a_real_installation_has_no_demo_routes_or_banner(reviewer):
    assert reviewer.client.post("/demo/pulls/1/merge/").status_code == 404
    assert b"Sample data" not in reviewer.client.get("/").content


def test_the_history_has_every_kind_of_ending_and_nothing_in_the_future(demo):
    facts = demo.python(
        "import json; from reviewhub.models import *; from reviewhub.config.clock import now\n"
        "seen = lambda rows, name: sorted(set(rows.values_list(name, flat=True)))\n"
        "merged = Pull.objects.filter(state='merged')\n"
        "print(json.dumps([seen(merged, 'outcome'), seen(merged, 'tier'),"
        " seen(Finding.objects, 'state'), seen(HumanCheck.objects, 'grade'),"
        " seen(Escape.objects, 'state'),"
        " seen(Pull.objects.filter(state='open', number__in=(201, 202, 203)), 'tier'),"
        " (now() - merged.earliest('opened_at').opened_at).days,"
        " AuditEntry.objects.filter(at__gt=now()).count(),"
        " PendingJob.objects.exclude(last_error='').count(),"
        " Pull.objects.filter(revision__commit__status_state='').count()]))"
    )
    outcomes, tiers, findings, grades, escapes, buggy, days, *leftovers = json.loads(facts)

    assert outcomes == [
        "bypassed",
        "no_environment",
        "not_required",
        "unvisited",
        "visited",
        "waived",
    ]
    assert tiers == ["high", "low", "medium"]
    assert findings == ["accepted", "dismissed", "fixed", "open"]
    assert {"none", "opened", "stayed", "ran"} <= set(grades)
    assert escapes == ["confirmed", "suggested"]
    assert buggy == ["high"]
    assert 170 < days < 190
    assert leftovers == [0, 0, 0]


def test_starting_again_moves_the_shop_and_a_kill_leaves_no_orphan(demo):
    process = demo.start_demo()
    with demo.api() as api:
        pulls = open_pulls(api)
    shops = [each["url"] for pull in pulls for each in pull["environments"] if each["url"]]

    assert "discount" in pulls[0]["title"]
    assert {pull["suite"] for pull in pulls} == {"green", "red", "pending"}
    assert {pull["verdict"] for pull in pulls} == {"waiting", "blocked", "passed", "not_required"}
    for url in shops:
        assert httpx.get(url, trust_env=False, follow_redirects=True).status_code == 200
    with httpx.Client(base_url=demo.url, follow_redirects=True, trust_env=False) as browser:
        demo.sign_in(browser, "reviewer")
        pages = {pull["number"]: browser.get(f"/pulls/{pull['id']}/").text for pull in pulls}
    assert [number for number in pages if "surviving mutants" in pages[number]] == [202]
    assert "self-test" in pages[202]
    assert "BLE001" in pages[203]
    assert "critical path" in pages[203]
    assert "Free shipping from $50" in pages[206]
    assert "already running" in demo.run("demo", "--port", free_port()).stderr
    assert demo.run("sync").returncode == 0
    demo.assert_nothing_failed()

    process.kill()

    for port in (demo.port, urlsplit(shops[0]).port):
        wait_until(lambda port=port: not is_listening(port), "the demo's ports to close")


def test_the_buttons_turn_a_red_suite_green_but_do_not_merge_past_the_gate(demo):
    demo.start_demo()
    browser = httpx.Client(base_url=demo.url, follow_redirects=True, trust_env=False)
    with demo.api() as api, browser:
        demo.sign_in(browser, "lead")
        red = next(pull for pull in open_pulls(api) if pull["suite"] == "red")

        def now():
            return next(pull for pull in open_pulls(api) if pull["id"] == red["id"])

        demo.post(browser, f"/demo/pulls/{red['id']}/fix/")
        wait_until(lambda: now()["environments"][0]["state"] == "ready", "the new build")
        refusal = demo.post(browser, f"/demo/pulls/{red['id']}/merge/")

        assert now()["suite"] == "green"
        assert now()["head_sha"] != red["head_sha"]
        assert refusal.status_code == 422
        assert "only when the human check passes" in refusal.text
    demo.assert_nothing_failed()


def test_copies_bring_the_pulls_to_the_number_asked_for_with_one_in_fifty_open(demo):
    demo.start_demo("--pulls", "2000")
    counts = demo.python(
        "from reviewhub.models import *; from django.db.models import F\n"
        "pulls = Pull.objects.filter(revision__pull=F('pk'), revision__commit__sha=F('head_sha'))\n"
        "print(pulls.count(), pulls.filter(state='open').count(), Pull.objects.last().pk)"
    )
    total, still_open, last = map(int, counts.split())

    assert (total, still_open) == (2000, 40)
    with httpx.Client(base_url=demo.url, follow_redirects=True, trust_env=False) as browser:
        demo.sign_in(browser, "admin")
        for path in ("/", "/reports/", f"/pulls/{last}/", "/demo/forge/sample/shop/issues/701"):
            page = browser.get(path)
            assert page.status_code == 200
            assert "Sample data" in page.text
    demo.assert_nothing_failed()
