import re

import pytest
from django.apps import apps
from django.contrib.auth import get_user
from django.core import serializers
from django.test import Client

from reviewhub.core.queries.access import logins_on
from reviewhub.models import Role, User
from tests.accounts.sign_in_provider import CLIENT_ID, SECRET, Account, FakeProvider
from tests.stories.person import Person
from tests.stories.second_factor import code_for, turn_on

every_kind = pytest.mark.parametrize("kind", ["github", "gitlab", "oidc"])
NEWCOMER = Account(41, "Sample-New", email="sample@example.com")
MEMBER = Account(42, "sample-member", groups=("acme",))


@pytest.fixture
def admin(new_hub):
    return Person(new_hub, new_hub.add_user("admin", Role.ADMIN))


@pytest.fixture
def add(admin, request):
    def add(kind="github", name="Sample", **fields):
        fake = FakeProvider(kind)
        request.addfinalizer(fake.server.stop)
        new = {"kind": kind, "url": fake.url, "name": name}
        fake.page = admin.client.post("/settings/sign-in/", new).url
        fake.routes = fake.page.replace("/settings/sign-in/", "/accounts/providers/")
        fields = {"name": name, "client_id": CLIENT_ID, "secret": SECRET, **fields}
        assert admin.client.post(fake.page, fields).status_code == 302
        return fake

    return add


def arrive(fake, account, client=None, by="start", **fields):
    """Returns the last reply, with `who` is then signed in."""
    client = client or Client()
    reply = client.get(*fake.consent(client.post(f"{fake.routes}{by}/", fields), account))
    user = get_user(client)
    reply.who = user if user.is_authenticated else None
    return reply


def invite(admin, **fields):
    """Returns a browser that has opened the link."""
    page = admin.client.post("/settings/invitations/", {"role": "lead", **fields}, follow=True).text
    client = Client()
    client.get(re.search(r"/join/\?key=[\w-]+", page)[0])
    return client


@every_kind
def test_an_invitation_link_lets_one_person_in_and_no_secret_is_kept(add, admin, kind):
    fake, client = add(kind), invite(admin)
    assert "Continue with Sample" in client.get("/join/").text
    assert "has not been invited" in arrive(fake, NEWCOMER).text

    user = arrive(fake, NEWCOMER, client, invited="yes").who

    assert (user.username, user.role, user.has_usable_password()) == ("Sample-New", "lead", False)
    assert logins_on(user, fake.host) == (set() if kind == "oidc" else {"sample-new"})
    assert arrive(fake, NEWCOMER).who == user
    assert "has been used" in arrive(fake, MEMBER, client, invited="yes").text
    rows = (row for model in apps.get_models() for row in model._default_manager.all())
    kept = serializers.serialize("json", rows) + admin.get(fake.page).text
    kept += str(dict(client.session))
    assert not any(secret in kept for secret in [SECRET, *fake.tokens])


@every_kind
def test_a_member_is_a_reviewer_until_they_leave(add, kind):
    fake = add(kind, groups="other\nacme")

    assert arrive(fake, MEMBER).who.role == "reviewer"
    assert arrive(fake, Account(9, "sample-outsider", ("acme-fans",), ("acme",))).who is None
    left = arrive(fake, Account(MEMBER.id, MEMBER.login))
    assert (left.status_code, left.who) == (403, None)
    assert "no longer in" in left.text


def test_a_github_team_does_not_admit_its_whole_organisation(add):
    fake = add(groups="acme/qa")

    assert arrive(fake, MEMBER).who is None
    assert arrive(fake, Account(5, "sample-tester", ("acme", "acme/qa"))).who


def test_a_renamed_login_keeps_its_account_and_a_reused_one_takes_nothing(add, admin):
    fake = add(groups="acme")
    admin.client.post(
        f"/settings/people/{admin.user.pk}/logins/", {"login": "sample-old", "host": fake.host}
    )
    assert arrive(fake, Account(1, "Sample-Old")).who == admin.user

    assert arrive(fake, Account(2, "sample-old")).who is None
    assert arrive(fake, Account(1, "sample-renamed")).who == admin.user
    assert arrive(fake, Account(2, "sample-old", ("acme",))).who.role == "reviewer"
    assert logins_on(admin.user, fake.host) == {"sample-renamed"}


def test_among_several_forges_a_login_counts_only_on_the_one_named(add, admin, new_hub):
    ours, other = add(), add("gitlab", name="Other")
    new_hub.add_user("anywhere", forge_login="sample-anywhere")
    invite(admin, forge_login="sample-new", forge_host=ours.host)

    assert arrive(other, Account(3, "sample-anywhere")).who is None
    assert arrive(other, NEWCOMER).who is None
    assert arrive(ours, NEWCOMER).who.role == "lead"


def test_an_invitation_for_one_login_is_not_used_up_by_another(add, admin):
    fake, client = add(), invite(admin, forge_login="sample-new")

    assert "is for sample-new" in arrive(fake, MEMBER, client, invited="yes").text
    assert arrive(fake, NEWCOMER).who.role == "lead"


def test_an_email_address_or_a_name_matches_no_account(add, admin):
    fake = add("oidc", groups="acme")
    User.objects.update(email="sample@example.com")

    assert arrive(fake, Account(1, "admin", email="sample@example.com")).who is None
    user = arrive(fake, Account(1, "admin", ("acme",), email="sample@example.com")).who
    assert (user.username, user.role) == ("admin-2", "reviewer")


def test_a_deactivated_member_stays_out(add, admin):
    fake = add(groups="acme")
    admin.client.post(f"/settings/people/{arrive(fake, MEMBER).who.pk}/deactivate/")

    reply = arrive(fake, MEMBER)

    assert reply.who is None
    assert "deactivated" in reply.text


def test_a_provider_does_not_skip_the_second_factor(add, new_hub):
    fake, person, client = add(), Person(new_hub, new_hub.add_user("reviewer")), Client()
    arrive(fake, NEWCOMER, person.client, by="link")
    key, _ = turn_on(person)

    asked = arrive(fake, NEWCOMER, client, next="/reports/")

    assert asked.who is None
    assert client.post(asked.url, {"code": code_for(key)}).url == "/reports/"
    assert get_user(client) == person.user


def test_a_person_links_a_provider_and_an_admin_unlinks_it(add, admin, new_hub):
    fake, person = add(), Person(new_hub, new_hub.add_user("reviewer"))
    arrive(fake, NEWCOMER, person.client, by="link")

    assert "Sample-New" in person.get("/accounts/providers/").text
    assert arrive(fake, NEWCOMER).who == person.user
    assert "another account" in arrive(fake, NEWCOMER, admin.client, by="link").text

    linked = person.user.linked_accounts.get()
    admin.client.post(f"/settings/people/{person.user.pk}/providers/{linked.pk}/unlink/")
    assert arrive(fake, NEWCOMER).who is None


@pytest.mark.parametrize(
    ("asked", "reached"), [("/reports/", "/reports/"), ("//example.com/", "/"), ("queue", "/")]
)
def test_it_leads_on_to_a_page_of_ours_only(add, asked, reached):
    assert arrive(add(groups="acme"), MEMBER, next=asked).url == reached


def test_a_state_works_once_and_in_one_browser_and_consent_can_be_cancelled(add):
    fake, client = add(groups="acme"), Client()
    path, query = fake.consent(client.post(f"{fake.routes}start/"), MEMBER)

    assert "has expired" in Client().get(path, query).text
    cancelled = client.get(path, {"state": query["state"], "error": "access_denied"})
    assert "was cancelled" in cancelled.text
    assert "has expired" in client.get(path, query).text


@every_kind
def test_a_wrong_secret_or_a_provider_that_is_down_is_explained(add, kind):
    fake, client = add(kind, secret="mistyped"), Client()
    assert "secret may be wrong" in arrive(fake, MEMBER).text

    callback = fake.consent(client.post(f"{fake.routes}start/"), MEMBER)
    fake.server.down = True
    reply = client.get(*callback)

    assert reply.status_code == 503
    assert "Try again in a minute" in reply.text


@pytest.mark.parametrize("wrong", [{"aud": "other"}, {"iss": "other"}, {"exp": 1}, {"sub": "9"}])
def test_an_id_token_that_does_not_fit_is_refused(add, wrong):
    fake = add("oidc", groups="acme")
    fake.id_token_changes = wrong

    reply = arrive(fake, MEMBER)

    assert reply.who is None
    assert "ID token" in reply.text


@pytest.mark.parametrize("url", ["", "git.example.com", "javascript:x", "https://a:b@example.com"])
def test_a_bad_address_is_refused(admin, url):
    reply = admin.client.post("/settings/sign-in/", {"kind": "gitea", "url": url})

    assert reply.status_code == 422
    assert "must look like" in reply.text
