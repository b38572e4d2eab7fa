import re

import pytest
from django.test import Client

from reviewhub.models import AuditEntry, Role
from reviewhub.models.people import PasswordReset
from tests.stories.hub import PASSWORD
from tests.stories.person import Person

PAGE = "/accounts/reset/"
NEW = "another-sample"


def press(admin, person, button, **fields):
    return admin.client.post(f"/settings/people/{person.user.pk}/{button}/", fields, follow=True)


def link_for(person, admin):
    page = press(admin, person, "reset-link").text
    return re.search(r'id="reset-link" value="([^"]+)"', page)[1]


def use(link, password=NEW, client=None):
    client = client or Client()
    assert client.get(link).url == PAGE
    return client.post(PAGE, {"password": password}, follow=True)


def signs_in(password, client=None):
    typed = {"login": "reviewer", "password": password}
    return (client or Client()).post("/accounts/login/", typed).status_code == 302


def test_a_link_sets_one_password_and_ends_the_old_sessions(reviewer, admin):
    link = link_for(reviewer, admin)
    assert "reviewer" in Client().get(link, follow=True).text
    assert signs_in(PASSWORD)
    key = link.partition("key=")[2]
    assert key not in str([*PasswordReset.objects.values(), *AuditEntry.objects.values()])
    assert key not in admin.get(f"/settings/people/{reviewer.user.pk}/").text

    assert "too short" in use(link, "1").text
    assert "Your password is set" in use(link).text

    assert (signs_in(NEW), signs_in(PASSWORD)) == (True, False)
    assert reviewer.get("/ping").status_code == 401
    assert use(link, "a-third-sample").status_code == 410


def test_a_link_clears_every_lock(reviewer, admin, client):
    for name in ["reviewer"] * 6 + ["admin"] * 6:
        client.post("/accounts/login/", {"login": name, "password": "wrong"})
    assert not signs_in(PASSWORD, client)

    use(link_for(reviewer, admin), client=client)

    assert signs_in(NEW, client)


@pytest.mark.parametrize("cause", ["a day", "another link", "a password", "deactivating"])
def test_a_link_is_ended_by(hub, reviewer, admin, cause):
    link = link_for(reviewer, admin)

    if cause == "a day":
        hub.wait(hours=24)
    elif cause == "another link":
        link_for(reviewer, admin)
    elif cause == "a password":
        press(admin, reviewer, "password", password="a-third-sample")
    else:
        press(admin, reviewer, "deactivate")
        assert "Reactivate the account first" in press(admin, reviewer, "reset-link").text
        press(admin, reviewer, "reactivate")

    assert use(link).status_code == 410
    assert not signs_in(NEW)


def test_reactivating_revives_no_session_and_no_invitation(hub, admin):
    leaver = Person(hub, hub.add_user("leaver", Role.ADMIN))
    made = leaver.client.post("/settings/invitations/", {"role": "admin"}, follow=True)

    press(admin, leaver, "deactivate")
    press(admin, leaver, "reactivate")

    assert leaver.get("/ping").status_code == 401
    assert Client().get(made.context["invitation_link"], follow=True).status_code == 410
    leaver.client.post("/accounts/login/", {"login": "leaver", "password": PASSWORD})
    assert leaver.get("/ping").status_code == 204


def test_a_weak_password_is_refused_wherever_one_is_set(reviewer, admin):
    change = {"oldpassword": PASSWORD, "password1": "1", "password2": "1"}
    new_person = {"username": "new", "role": "reviewer", "password": "1"}

    for reply in (
        reviewer.client.post("/accounts/password/change/", change),
        press(admin, reviewer, "password", password="1"),
        admin.client.post("/settings/people/", new_person),
    ):
        assert "too short" in reply.text
