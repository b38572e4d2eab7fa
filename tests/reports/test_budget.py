"""The weekly budget: its model, worked by hand, and its tab."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest

from reviewhub.config import clock
from reviewhub.core.domain.tiers import Tier
from reviewhub.models import AuditEntry, HumanCheck, Mode, Repository, Site
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.shares import RecentScores
from reviewhub.policy.queries import policies
from reviewhub.reports.domain import budget
from reviewhub.reports.domain.budget import (
    CheckedPull,
    Plan,
    RepositoryPulls,
    ScoredPull,
    Workload,
)
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.queries.budget import workload
from tests.notifications.test_digest import MONDAY, THAT_WEEK, tick
from tests.reports.advice_history import merged_pull, other_repository
from tests.stories import merges
from tests.stories.hub import NEW_FLOW

PAGE = "/reports/budget/"
# The default tiers: low from 0, with 10% sampled; medium from 20, or the riskiest 65%; high from
# 37, or the riskiest 15%.
POLICY = default_policy()

# 100 pulls in two weeks: 35 score 10, 50 score 30, and 15 score 50. A rule holds 5 of the lowest
# in the high tier.
PULLS = [
    *[ScoredPull(10, lowest_rank=2)] * 5,
    *[ScoredPull(10)] * 30,
    *[ScoredPull(30)] * 50,
    *[ScoredPull(50)] * 15,
]
# Score  Checked  Minutes each  Had a bug
#    10        5             2          0
#    30       20             5          2
#    50       15            10          6
# In all, 40 pulls took 10 + 100 + 150 = 260 minutes, or 6.5 each, and 8 / 40 = 0.2 had a bug.
CHECKED = [
    *[CheckedPull(10, 2, False)] * 5,
    *[CheckedPull(30, 5, n < 2) for n in range(20)],
    *[CheckedPull(50, 10, n < 6) for n in range(15)],
]
SHOP = RepositoryPulls("forge.test/acme/shop", RecentScores(each.score for each in PULLS), PULLS)
WORKLOAD = Workload([SHOP], weekly=0.5, checked=CHECKED)


def test_the_worked_example():
    outlook = budget.outlook(WORKLOAD, POLICY, hours=2)

    # Five average pulls add 32.5 minutes and 1 bug to each band:
    #   low     (10 + 32.5) / 10 = 4.25 minutes    (0 + 1) / 10 = 0.10
    #   medium (100 + 32.5) / 25 = 5.3             (2 + 1) / 25 = 0.12
    #   high   (150 + 32.5) / 20 = 9.125           (6 + 1) / 20 = 0.35
    assert [band.minutes for band in outlook.bands] == pytest.approx([4.25, 5.3, 9.125])
    assert [band.bug_rate for band in outlook.bands] == pytest.approx([0.1, 0.12, 0.35])

    # All 100 pulls hold 35 * 0.1 + 50 * 0.12 + 15 * 0.35 = 14.75 bugs.
    # Today checks 15 high, 50 medium, the rule's 5, and 10% of 30, which is 3: 73 in two weeks.
    #   minutes  15 * 9.125 + 50 * 5.3 + 8 * 4.25 = 435.875, or 3.632 hours a week
    #   bugs     5.25 + 6 + 0.8 = 12.05, or 81.7%
    today = outlook.today
    assert (today.pulls, today.hours, today.reached) == pytest.approx(
        (36.5, 3.632, 0.817), abs=1e-3
    )

    # Two hours a week are 240 minutes for these pulls, too few for the 50 that score 30. Equal
    # scores stay together, so 35% is the largest share that leaves them out: it reaches 20 of them,
    # and 40% would reach half. The 15 high and the rule's 5 take 136.875 + 21.25 = 158.125 minutes.
    # The other 80 would take 265 + 127.5 = 392.5, and the 81.875 left pay for 20.9% of that.
    #   minutes  158.125 + 0.2 * 392.5 = 236.625, or 1.972 hours a week
    #   bugs     5.25 + 0.5 + 0.2 * (6 + 3) = 7.55, or 51.2%
    proposal = outlook.proposal
    assert proposal.plan == Plan(share_percent=35, sample_percent=20)
    assert (proposal.hours, proposal.reached) == pytest.approx((1.972, 0.512), abs=1e-3)

    # High keeps its proportion: 35% * 15 / 65 = 8.1%.
    low, medium, high = budget.with_plan(POLICY, proposal.plan).tiers
    assert (low.sample_rate, medium.top_share, high.top_share) == (0.2, 0.35, 0.081)

    # Checking everything: 136.875 + 265 + 35 * 4.25 = 550.625 minutes, or 4.589 hours a week.
    last = outlook.curve[-1]
    assert (last.hours, last.reached) == pytest.approx((4.589, 1), abs=1e-3)


def test_no_budget_is_so_small_that_it_drops_a_rules_pulls_or_the_sample():
    proposal = budget.outlook(WORKLOAD, POLICY, hours=0.1).proposal
    # The rule's 5, and 5% of the other 95, in two weeks.
    assert proposal.pulls == pytest.approx(4.875)
    assert not budget.fits(proposal, 0.1)


def test_with_no_checks_every_pull_takes_five_minutes_and_is_as_likely_to_have_a_bug():
    today = budget.outlook(replace(WORKLOAD, checked=[]), POLICY, None).today
    assert (today.hours, today.reached) == pytest.approx((36.5 * 5 / 60, 0.73))


def test_a_repository_with_tiers_of_its_own_keeps_its_load():
    own = (Tier(name="all", min_score=0, sign_offs=2),)
    policy = edited(POLICY, "acme/shop", tiers=own)
    pulls = [ScoredPull(30)] * 6
    only = Workload([replace(SHOP, pulls=pulls)], weekly=1, checked=[])
    # Six pulls, each twice, for five minutes.
    assert budget.outlook(only, policy, hours=0.1).proposal.hours == pytest.approx(1)


def test_second_checks_take_hours_too():
    today = budget.outlook(replace(WORKLOAD, checked_again=0.2), POLICY, None).today
    # A fifth more than the worked example's 3.632 hours, for the same pulls.
    assert (today.pulls, today.hours) == pytest.approx((36.5, 4.359), abs=1e-3)


def test_a_growing_backlog_counts_as_load():
    def week(came):
        counts = {
            Figure.CHECKS: {"": 10},
            Figure.BACKLOG_IN: {"": came},
            Figure.BACKLOG_OUT: {"": 10},
        }
        return Figures(counts, check_seconds=2 * 3600)

    assert budget.overload(week(10), 2) == ""
    # Ten pulls took two hours, and five more are waiting.
    assert "about 3 hours" in budget.overload(week(15), 2)


@pytest.mark.slow
def test_a_second_look_adds_to_its_pulls_minutes(hub, reviewer, lead):
    number = hub.ready_pull()
    finding = reviewer.report(number)
    reviewer.request_changes(number)
    hub.forge.push(number)
    hub.make_ready(number)
    reviewer.resolve(finding)
    reviewer.check(number)
    assert hub.forge.merge(number)
    hub.sync()
    assert HumanCheck.objects.update(seconds=120) == 2

    (checked,) = workload(lead.user, policies.in_force()).checked

    assert (checked.minutes, checked.had_bug) == (4, True)


def proposal_shown(admin):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', admin.get(PAGE).text))


@pytest.fixture
def with_budget(hub, lead):
    merges.merged_pull(hub)
    lead.client.post(PAGE, {"hours": "0.1"})


def test_a_lead_hands_the_proposal_over_and_an_admin_applies_it(hub, lead, admin, with_budget):
    merged_pull(hub.repository(), clock.now(), reviewer=lead.user)
    assert "apply-budget" not in lead.get(PAGE).text
    lead.client.post(f"{PAGE}hand-over/")
    assert "A lead asks you" in admin.get("/reports/").text
    shown = proposal_shown(admin)
    assert "Checks per week" in lead.get(f"{PAGE}preview/", **shown).text

    admin.client.post(f"{PAGE}apply/", shown)

    # The one pull is medium, and so the only choice left is the least sample.
    assert (policies.newest_number(), policies.in_force().tiers[0].sample_rate) == (2, 0.05)
    assert "budget of 6 minutes" in AuditEntry.objects.get(event="policy.saved").summary
    assert "This is the policy in force" in admin.get(PAGE).text
    assert "A lead asks you" not in admin.get("/reports/").text


def test_a_proposal_is_refused_if_the_policy_changed_meanwhile(admin, with_budget):
    shown = proposal_shown(admin)
    theirs = edited(policies.in_force(), "", stay_seconds=45)
    save_policy(policy=theirs, author=admin.user)

    reply = admin.client.post(f"{PAGE}apply/", shown, follow=True)

    assert "Nothing was applied" in reply.text
    assert policies.in_force() == theirs


def test_a_spent_budget_never_opens_the_gate(hub, lead, admin, with_budget):
    other = other_repository(hub, "sample/other", removed_at=clock.now())
    for days in (0, 7):
        merged_pull(other, clock.now() - timedelta(days), reviewer=lead.user, seconds=9000)
    waiting = hub.ready_pull()
    assert "Last week" in lead.get("/reports/").text
    assert hub.status(waiting) == "pending"

    admin.client.post(f"{PAGE}apply/", proposal_shown(admin))
    later = hub.ready_pull(files=NEW_FLOW)

    assert policies.newest_number() == 2
    assert (hub.status(waiting), hub.status(later)) == ("pending", "pending")


def test_only_leads_are_told_of_the_load(hub, lead, reviewer, settings, mailoutbox):
    settings.EMAIL_CONFIGURED = True
    Site.objects.update_or_create(pk=1, defaults={"budget_hours": 2})
    merged_pull(hub.repository(), THAT_WEEK, reviewer=reviewer.user, seconds=3 * 3600)

    tick(hub, MONDAY)

    (told,) = (each for each in mailoutbox if "budget" in each.body)
    assert told.to == [lead.user.email]
    assert "about 3 hours, and the budget is 2 hours" in told.body
    assert PAGE not in reviewer.get("/reports/time/").text


def test_a_leads_figures_leave_out_repositories_that_are_closed_to_them(lead, with_budget):
    assert "Proposal for" in lead.get(PAGE).text
    Repository.objects.update(is_restricted=True)
    assert "Nothing to estimate from" in lead.get(PAGE).text


@pytest.mark.parametrize("typed", ["0", "-1", "nan", "1e9", "four"])
def test_a_wrong_budget_is_refused_and_kept_in_its_field(lead, typed):
    reply = lead.client.post(PAGE, {"hours": typed})
    assert (reply.status_code, f'value="{typed}"' in reply.text) == (422, True)
    assert not Site.objects.filter(budget_hours__isnull=False).exists()


def test_an_observed_repository_is_no_load_yet(hub, lead, with_budget):
    # One check of ten hours, so that even one pull in four weeks is over six minutes a week.
    merged_pull(hub.repository(), clock.now(), reviewer=lead.user, seconds=36_000)
    assert "The load has outgrown" in lead.get(PAGE).text

    Repository.objects.update(mode=Mode.OBSERVE)

    page = lead.get(PAGE).text
    assert "The load has outgrown" not in page
    assert "Enforcing every repository would outgrow the budget" in page
