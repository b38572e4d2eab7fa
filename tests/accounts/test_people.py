import pytest
from django.test import Client

from reviewhub.models import AuditEntry, Role, User
from tests.stories.hub import NEW_FLOW, PASSWORD
from tests.stories.person import Person

NEW_PASSWORD = "another-sample-password"


def change(admin, user, part="", **fields):
    return admin.client.post(f"/settings/people/{user.pk}/{part}", fields, follow=True)


def can_sign_in(username, password):
    client = Client()
    client.post("/accounts/login/", {"login": username, "password": password})
    return client.get("/ping").status_code == 204


def test_an_added_person_can_sign_in(admin):
    typed = {"username": "newcomer", "role": "lead", "password": NEW_PASSWORD}

    admin.client.post("/settings/people/", typed)

    assert can_sign_in("newcomer", NEW_PASSWORD)
    assert User.objects.get(username="newcomer").role == Role.LEAD


def test_a_taken_name_is_refused_and_the_rest_is_kept(admin):
    typed = {"username": "ADMIN", "role": "lead", "password": NEW_PASSWORD, "forge_login": "kept"}

    reply = admin.client.post("/settings/people/", typed)

    assert reply.status_code == 422
    assert "already exists" in reply.text
    assert 'value="kept"' in reply.text


def test_a_change_of_role_and_address_is_one_audit_entry(admin, reviewer):
    change(admin, reviewer.user, role="admin", email="new@example.com")

    assert reviewer.get("/settings/").status_code == 200
    assert AuditEntry.objects.get(actor=admin.user).summary == (
        "changed reviewer's role from reviewer to admin and email address to new@example.com"
    )


@pytest.mark.parametrize(("part", "fields"), [("", {"role": "lead"}), ("deactivate/", {})])
def test_an_admin_can_step_down_only_while_another_is_active(hub, admin, part, fields):
    other = hub.add_user("other", Role.ADMIN)
    change(admin, other, "deactivate/")

    assert "last active admin" in change(admin, admin.user, part, **fields).text
    assert admin.get("/settings/").status_code == 200

    change(admin, other, "reactivate/")
    assert change(admin, admin.user, part, **fields).status_code == 200
    assert admin.get("/settings/").status_code in (302, 403)


def test_deactivating_ends_the_session_and_signing_in_until_reactivated(admin, reviewer):
    change(admin, reviewer.user, "deactivate/")
    assert reviewer.get("/ping").status_code == 401
    assert not can_sign_in("reviewer", PASSWORD)

    change(admin, reviewer.user, "reactivate/")
    assert can_sign_in("reviewer", PASSWORD)


def test_a_new_password_ends_their_sessions_but_not_the_one_that_set_it(admin, reviewer):
    assert "too short" in change(admin, reviewer.user, "password/", password="short").text
    assert reviewer.get("/ping").status_code == 204

    for user in (reviewer.user, admin.user):
        change(admin, user, "password/", password=NEW_PASSWORD)

    assert (reviewer.get("/ping").status_code, admin.get("/ping").status_code) == (401, 204)
    assert can_sign_in("reviewer", NEW_PASSWORD)


def test_linking_a_signer_to_the_requester_closes_the_gate_until_unlinked(hub, admin):
    signer = Person(hub, hub.add_user("signer", forge_login="sample-signer"))
    number = hub.ready_pull(files=NEW_FLOW)
    signer.check(number)
    assert hub.status(number) == "success"

    change(admin, signer.user, "logins/", login=f"@{hub.forge.author.upper()}")
    assert hub.status(number) == "pending"

    identity = signer.user.identities.get(login=hub.forge.author)
    change(admin, signer.user, f"logins/{identity.pk}/unlink/")
    assert hub.status(number) == "success"


def test_a_login_linked_on_every_forge_cannot_be_given_away_on_one(hub, admin, reviewer):
    host = hub.repository().connection.host

    reply = change(admin, admin.user, "logins/", login="sample-reviewer", host=host)

    assert "already linked to reviewer" in reply.text
    assert not admin.user.identities.exists()
