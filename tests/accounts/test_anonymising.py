from dataclasses import replace

import pytest
from django.apps import apps

from reviewhub.accounts.actions import invitations, people, teams
from reviewhub.accounts.domain.pseudonyms import Renaming
from reviewhub.core.actions.errors import Refused
from reviewhub.models import Pull, Role, User
from reviewhub.reports import queries as reports
from reviewhub.reports.domain.figures import Grouping
from reviewhub.reviews.actions import authorship
from tests.management.conftest import run  # noqa: F401
from tests.reports.afresh import recount_all
from tests.stories.hub import NEW_FLOW
from tests.stories.person import Person

pytestmark = pytest.mark.postgres


def columns_holding(*words):
    return {
        f"{model.__name__}.{column}"
        for model in apps.get_app_config("reviewhub").get_models()
        for row in model.objects.values()
        for column, value in row.items()
        if any(word in str(value).lower() for word in words)
    }


def every_report(viewer, person):
    """Whole, under each grouping and for that person alone, with reviewers' names left out."""
    person.refresh_from_db()
    found = []
    for params in [{"reviewer": person.username}, *({"group": each.value} for each in Grouping)]:
        report = reports.report(viewer, reports.parse_filters(viewer, params | {"everyone": "1"}))
        groups = {each.key.replace(person.username, "them"): each.figures for each in report.groups}
        found.append((replace(report, groups=()), groups))
    return found


def test_anonymising_removes_the_names_and_moves_no_figure_or_verdict(hub, forge, reviewer, admin):
    actor = admin.user
    invitations.invite(role=Role.LEAD, forge_login=forge.author, actor=actor)
    user = people.add_user(
        username="Sample.Leaver", role=Role.LEAD, password=None, forge_login=forge.author
    )
    for email in ("leaver-before@example.com", "leaver@example.com"):
        people.change_account(user=user, role=Role.LEAD, email=email, actor=actor)
    user.linked_accounts.create(issuer="https://id.example", subject="leaver-1", login="leaver")
    team = teams.add_team(name="Sample", actor=actor)
    teams.change_team(team=team, name="Sample", members=[user, reviewer.user], actor=actor)
    leaver = Person(hub, user)
    merged, waived, signed = (hub.ready_pull() for _ in range(3))
    self_checked, marked = hub.ready_pull(files=NEW_FLOW), forge.open_pull()
    hub.sync()
    authorship.mark_as_agent_work(pull=hub.pull(marked), actor=user)
    authorship.set_requester(pull=hub.pull(signed), lead=user, login="sample-other")
    leaver.resolve(leaver.report(merged, severity="bug"), "accepted")
    for number in (merged, signed, self_checked):
        leaver.check(number)
    leaver.waive(waived)
    hub.work()
    assert forge.merge(merged)
    hub.sync()
    before = every_report(actor, user)
    verdicts = dict(Pull.objects.values_list("number", "verdict"))
    assert (verdicts[signed], verdicts[self_checked]) == ("passed", "waiting")
    assert before[0][0].figures.catch_rate.count == 1
    address = f"/settings/people/{user.pk}/"

    admin.client.post(f"{address}deactivate/")
    admin.client.post(f"{address}anonymise/", {"username": "someone else"})
    assert User.objects.filter(username="Sample.Leaver").exists()
    assert every_report(actor, user) == before
    page = admin.client.post(f"{address}anonymise/", {"username": user.username}, follow=True)

    assert f"former-person-{user.pk}" in page.text
    # Who reported a status, and the repository's own path, are the forge's.
    stays = {"Commit.runs", "Repository.path", "Pull.web_url", "AuditEntry.summary"}
    assert columns_holding("leaver") == set()
    assert columns_holding(forge.author) <= stays
    assert (
        columns_holding(f"{forge.author},", f"from {forge.author}", f"login {forge.author}")
        == set()
    )
    hub.wait(minutes=1)
    hub.sync()
    people.reevaluate_where_signed(user)
    hub.work()
    assert dict(Pull.objects.values_list("number", "verdict")) == verdicts
    # They wrote its commit.
    signer = f"former-person-{user.pk} (self-check)"
    assert forge.gate(forge.head(signed)).description == f"Signed off by {signer}"
    assert "Leaver" not in forge.comments(signed)[0][1]
    recount_all()
    assert every_report(actor, user) == before
    admin.client.post(f"{address}reactivate/")
    assert not User.objects.get(pk=user.pk).is_active


def test_the_command_asks_first_and_keeps_the_last_admin(run, admin, lead):  # noqa: F811
    for arguments, cause in [
        (("anonymise", "lead"), "cannot be undone"),
        (("anonymise", "admin", "--yes"), "last active admin"),
        (("deactivate", "nobody"), "no account named"),
    ]:
        with pytest.raises(Refused, match=cause):
            run("user", *arguments)
    run("user", "deactivate", "LEAD")
    assert lead.get("/").status_code == 302
    run("user", "reactivate", "lead")
    assert User.objects.filter(is_active=True).count() == 2

    run("user", "anonymise", "lead", "--yes")

    assert set(User.objects.values_list("username", "is_active")) == {
        ("admin", True),
        (f"former-person-{lead.user.pk}", False),
    }


@pytest.mark.parametrize(
    ("event", "before", "after"),
    [
        ("user.added", "added the account lead as lead", "added the account X as lead"),
        ("user.added", "added the account lead.2 as lead", None),
        ("user.changed", "changed other's role from lead to admin", None),
        ("user.linked", "linked lead to older on every forge", "linked X to X on every forge"),
        ("user.linked", "linked other to lead on every forge", None),
        (
            "user.unlinked",
            "now has the login a on b, which lead had",
            "now has the login a on b, which X had",
        ),
        (
            "team.changed",
            "changed the team lead: added a, lead",
            "changed the team lead: added a, X",
        ),
        (
            "pull.merged",
            "Merged: Signed off by a (self-check), lead",
            "Merged: Signed off by a (self-check), X",
        ),
        (
            "pull.merged",
            "Merged: Waived by lead: the lead time",
            "Merged: Waived by X: the lead time",
        ),
        ("pull.merged", "Merged: Signed off by lead-2, mislead", None),
        (
            "requester.set",
            "changed the requester from Login to lead",
            "changed the requester from X to lead",
        ),
    ],
)
def test_a_username_that_is_an_ordinary_word_goes_only_where_it_is_a_name(event, before, after):
    renaming = Renaming("X", "lead", frozenset())

    assert renaming.audit_summary(event, before, {"login"}, is_actor=False) == (after or before)
