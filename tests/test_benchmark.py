"""The benchmark's measures run on a real server, and refuse a page that is not the real thing."""

from contextlib import closing

import pytest

from benchmarks.speed import environments, footprint, on_a_forge, tables
from benchmarks.speed.browser import Browser
from benchmarks.speed.hub import private_hub
from benchmarks.speed.pages import Pages

# Playing the demo's six months would take most of a minute.
_ADD_LEAD = """
from reviewhub.demo import team
from reviewhub.models import Role
team._add_account("lead", Role.LEAD)
"""


@pytest.mark.slow
def test_the_measures_run_and_check_their_answers():
    with private_hub("sqlite") as hub:
        hub.serve_sample()
        hub.python(_ADD_LEAD)
        with on_a_forge.connected_forge(hub) as (forge, deliver), closing(Browser(hub)) as browser:
            on_a_forge.sign_off_seconds(hub, browser, forge, deliver, sign_offs=1)
            hook = hub.inside("prepare")
            pages = Pages(hub, browser, hook)
            browser.close()

            medians = pages.medians(["queue", "pull", "webhook"], rounds=1)

            assert set(medians) == {"ping", "queue", "pull", "webhook", "admin"}
            assert footprint.queue_kilobytes(browser) < 100
            with pytest.raises(AssertionError, match="has not drawn"):
                pages.report()
            with pytest.raises(AssertionError, match="gave 401"):
                Pages(hub, browser, hook | {"secret": "another"}).webhook()


@pytest.mark.usefixtures("gitea_server", "podman")
def test_a_runner_is_measured():
    assert all(seconds > 0 for seconds in environments.measure(builds=1, openings=1))


def test_a_runner_is_held_against_the_engine_alone():
    table = tables.environments(0.25, 9.0, 5.5)

    assert "| under 1 s | 0.25 s |" in table
    assert "| at most 3 s | 3.5 s (9.0 s against 5.5 s), **missed** |" in table


def test_a_page_is_held_against_the_admin_list_and_a_webhook_against_ping():
    seconds = {"ping": 0.002, "admin": 0.1, "queue": 0.06, "report": 0.15, "webhook": 0.006}

    table = tables.ratios(50_000, {"sqlite": seconds})

    assert "| Queue, 50 rows | 0.5× `admin` | 0.60× (60.0 ms), **missed** |" in table
    assert "| Report, 12 weeks | 1.5× `admin` | 1.50× (150.0 ms) |" in table
    assert "| Webhook acknowledged | 2.5× `ping` | 3.00× (6.0 ms), **missed** |" in table


def test_ten_times_the_pulls_may_take_half_as_long_again():
    fewer, more = {"queue": 0.02, "pull": 0.02}, {"queue": 0.025, "pull": 0.04}

    table = tables.growth(500_000, {"sqlite": fewer}, {"sqlite": more})

    assert "| Queue, 50 rows | 1.5× | 1.25× (25.0 ms) |" in table
    assert "| A pull's page | 1.5× | 2.00× (40.0 ms), **missed** |" in table
