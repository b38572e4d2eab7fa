"""Entries and their tallies follow a pull's history, and nothing else."""

import pytest
from django.core.management import call_command

from reviewhub.models import ReportEntry, ReportTally, Team
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import default_policy
from reviewhub.reports import queries as reports
from tests.gate.test_required_evidence import FILES, stryker
from tests.reports.afresh import recount_all

pytestmark = pytest.mark.postgres


def entries():
    return sorted(ReportEntry.objects.values_list("figure", "tier", "mutation"))


def tallies():
    return sorted(row[1:] for row in ReportTally.objects.values_list())


def test_a_new_policy_moves_nothing_that_an_open_pull_has_counted(hub, reviewer):
    number = hub.ready_pull(files=FILES)
    reviewer.report(number)
    hub.upload(number, "mutation.json", stryker("Killed", "Survived"))
    counted = entries()
    assert {("catches", "medium", "weak"), ("backlog-in", "medium", "weak")} <= set(counted)

    renamed = {"high": "top", "medium": "middle"}
    tiers = [
        dict(tier) | {"name": renamed.get(tier.name, tier.name), "mutation_threshold": 50}
        for tier in default_policy().tiers
    ]
    save_policy(policy=edited(default_policy(), "", tiers=tiers, rules=[]), author=None)
    hub.work()
    recount_all()

    assert hub.pull(number).tier != "medium"
    assert hub.pull(number).mutation == "strong"
    assert entries() == counted


def test_tallies_kept_step_by_step_equal_those_made_afresh(hub, forge, reviewer, lead):
    first, second = hub.ready_pull(), hub.ready_pull()
    reviewer.report(first)
    reviewer.request_changes(first)
    hub.wait(days=9)
    reviewer.resolve(hub.pull(first).findings.get(), "dismissed", "Meant to be so")
    reviewer.check(first)
    lead.waive(second)
    forge.merge(first)
    hub.sync()
    kept = tallies()

    recount_all()

    assert {"merges", "waivers", "checks"} <= {figure for figure, *_ in entries()}
    assert tallies() == kept


def checks_seen_by(person):
    return reports.report(person.user, reports.parse_filters(person.user, {})).figures.checks


def test_rebuild_mends_tallies_that_are_wrong_or_lost(hub, reviewer, lead, capsys):
    reviewer.check(hub.ready_pull())
    kept = tallies()
    ReportTally.objects.filter(figure="checks").update(count=7)
    ReportTally.objects.filter(figure="open-rate").delete()
    assert checks_seen_by(lead) == 7

    call_command("rebuild")

    assert (checks_seen_by(lead), tallies()) == (1, kept)
    assert capsys.readouterr().out == "Rebuilt the report's totals for 1 repository.\n"


def test_a_count_does_not_wrap_round(hub, reviewer, lead):
    reviewer.check(hub.ready_pull())
    ReportTally.objects.filter(figure="checks").update(count=2**32 - 1)

    reviewer.check(hub.ready_pull())

    assert checks_seen_by(lead) == 2**32


def test_groups_give_away_no_colleague(hub, reviewer, lead, admin):
    reviewer.check(hub.ready_pull())
    lead.check(hub.ready_pull())
    Team.objects.create(name="all").members.set([reviewer.user, lead.user, admin.user])
    Team.objects.create(name="one").members.set([lead.user])
    others = [hub.add_user(name) for name in ("fourth", "fifth")]
    Team.objects.create(name="overlap").members.set([lead.user, *others])

    def checks(person, **params):
        report = reports.report(person.user, reports.parse_filters(person.user, params))
        return [(group.name, group.figures.checks) for group in report.groups]

    assert checks(lead, group="reviewer") == [("lead", 1), ("reviewer", 1)]
    assert checks(reviewer, group="reviewer") == [("reviewer", 1)]
    assert checks(lead, group="team") == [("all", 2), ("one", 1), ("overlap", 1)]
    assert checks(lead, group="team", team="all") == [("all", 2)]
