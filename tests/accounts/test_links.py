"""The set-up link and invitations."""

import re

import pytest
from django.test import Client

from reviewhub.models import Invitation, Role, User
from reviewhub.policy.queries import policies
from reviewhub.system.actions import setup
from tests.stories.hub import PASSWORD


def opened(link):
    client = Client()
    return client, client.get(link, follow=True)


def make_admin(client, name="first", **fields):
    typed = {"username": name, "password": PASSWORD, "others_review": "yes"}
    return client.post("/setup/admin/", typed | fields)


def invite(admin, **fields):
    reply = admin.client.post("/settings/invitations/", {"role": "reviewer"} | fields, follow=True)
    return re.search(r"/join/\?key=[\w-]+", reply.text)[0]


def join(client, name="newcomer", **fields):
    return client.post("/join/", {"username": name, "password": PASSWORD} | fields)


@pytest.fixture
def link(new_hub):
    return f"/setup/admin/?key={setup.renew_link()}"


@pytest.mark.parametrize(("others", "is_independent"), [("yes", True), ("no", False)])
def test_the_link_makes_an_admin_and_a_policy_that_fits(link, others, is_independent):
    client, _ = opened(link)

    make_admin(client, others_review=others)

    assert client.get("/settings/").status_code == 200
    high = policies.in_force().tier("high")
    assert (high.independent, high.sign_offs) == (is_independent, 1)


def test_the_key_is_in_no_page_address_or_row(link):
    client, reply = opened(link)

    kept = [reply.text, reply.redirect_chain, dict(client.session), *Invitation.objects.values()]
    assert reply.status_code == 200
    assert link.split("=")[1] not in str(kept)


def test_of_two_who_opened_the_link_only_the_first_becomes_admin(link):
    (first, _), (second, _) = opened(link), opened(link)

    make_admin(first)
    late = make_admin(second, "second")

    assert late.status_code == 410
    assert "has its admin" in late.text
    assert User.objects.get().username == "first"


def test_a_refused_password_does_not_spend_the_link(link):
    client, _ = opened(link)
    assert "too short" in make_admin(client, password="short").text
    assert make_admin(client).status_code == 302


def test_the_link_lasts_an_hour(new_hub, link):
    new_hub.wait(minutes=59)
    client, page = opened(link)
    assert page.status_code == 200

    new_hub.wait(minutes=1)

    assert "has expired. Restart" in make_admin(client).text
    assert not User.objects.exists()


def test_only_the_newest_link_works_and_never_as_an_invitation(link):
    key = setup.renew_link()

    for wrong in (link, "/setup/admin/", "/setup/admin/?key=", "/setup/admin/?key=%00"):
        assert "not the current set-up link" in make_admin(opened(wrong)[0]).text
    assert join(opened(f"/join/?key={key}")[0]).status_code == 410
    assert not User.objects.exists()


def test_an_invitation_makes_one_account_on_the_admins_terms(admin):
    link = invite(admin, role="lead", forge_login="@Sample-Newcomer")
    (first, _), (second, _) = opened(link), opened(link)

    assert "already exists" in join(first, "admin").text
    join(first, role="admin", forge_login="sample-other")

    user = User.objects.get(username="newcomer")
    assert (user.role, user.identities.get().login) == (Role.LEAD, "sample-newcomer")
    assert first.get("/").status_code == 200
    assert "has been used" in join(second, "another").text
    later = admin.get("/settings/people/").text + admin.get("/settings/audit/").text
    assert link.split("=")[1] not in later + str(Invitation.objects.values().get())


def test_an_invitation_ends_when_revoked_orphaned_or_a_week_old(hub, admin):
    revoked, left = invite(admin), invite(admin)

    admin.client.post(f"/settings/invitations/{Invitation.objects.earliest('pk').pk}/revoke/")
    assert "withdrawn" in join(opened(revoked)[0]).text
    assert opened(left)[1].status_code == 200

    User.objects.update(is_active=False)
    assert "withdrawn" in join(opened(left)[0]).text

    User.objects.update(is_active=True)
    hub.wait(days=7)
    assert "has expired" in join(opened(left)[0]).text


def test_a_forge_login_that_is_taken_cannot_be_invited(admin, reviewer):
    typed = {"role": "reviewer", "forge_login": "sample-reviewer"}
    assert "already linked to reviewer" in admin.client.post("/setup/reviewers/", typed).text
    assert not Invitation.objects.exists()
