import pytest
from django.template.loader import render_to_string
from django.test import Client

from tests.stories.hub import PASSWORD

CHANGE = "/accounts/password/change/"


def sign_in(client, password=PASSWORD, **fields):
    return client.post("/accounts/login/", {"login": "reviewer", "password": password, **fields})


def test_signing_in_lands_on_the_queue_and_signing_out_ends_it(reviewer, client):
    assert client.get("/").url == "/accounts/login/?next=/"
    assert "Username" in client.get("/accounts/login/").text

    assert sign_in(client).url == "/"
    assert "Nothing to check" in client.get("/").text
    assert "Sign out?" in client.get("/accounts/logout/").text

    assert "You are signed out" in client.post("/accounts/logout/", follow=True).text
    assert client.get("/ping").status_code == 401


def test_signing_in_returns_to_the_page_asked_for(reviewer, client):
    assert 'name="next" value="/reports/"' in client.get("/accounts/login/?next=/reports/").text
    assert sign_in(client, next="/reports/").url == "/reports/"


def test_wrong_passwords_are_throttled(reviewer, client):
    for _ in range(5):
        assert "do not match" in sign_in(client, "wrong").text

    assert "Wait five minutes" in sign_in(client).text
    assert client.get("/ping").status_code == 401


def guess(times, address):
    for _ in range(times):
        sign_in(Client(REMOTE_ADDR=address), "wrong")


def test_wrong_passwords_from_elsewhere_do_not_lock_the_owner_out(reviewer, client):
    guess(8, "192.0.2.1")

    assert sign_in(Client(REMOTE_ADDR="192.0.2.1")).status_code == 429
    assert sign_in(client).url == "/"


@pytest.mark.slow
def test_guesses_from_many_addresses_are_stopped_but_not_the_owners_browser(reviewer, client):
    sign_in(client)
    client.post("/accounts/logout/")
    guess(5, "127.0.0.1")
    for host in range(19):
        guess(5, f"192.0.2.{host}")

    assert sign_in(Client(REMOTE_ADDR="192.0.2.200")).status_code == 429
    assert sign_in(client).url == "/"


def test_a_new_password_clears_the_lock(reviewer, admin, client):
    guess(12, "127.0.0.1")
    assert sign_in(client).status_code == 429

    address = f"/settings/people/{reviewer.user.pk}/password/"
    admin.client.post(address, {"password": "another-sample"})

    assert sign_in(client, "another-sample").url == "/"


def test_a_flood_of_attempts_is_told_to_wait(db, client):
    last = [client.post("/accounts/login/") for _ in range(31)][-1]

    assert last.status_code == 429
    assert "Wait a minute" in last.text


def test_a_deactivated_account_is_told_whom_to_ask(reviewer, client):
    reviewer.user.is_active = False
    reviewer.user.save()

    assert "Ask an admin to activate it" in sign_in(client).text
    assert client.get("/ping").status_code == 401


def test_changing_the_password_needs_the_current_one(reviewer, client):
    new = {"password1": "another-sample", "password2": "another-sample"}

    refused = reviewer.client.post(CHANGE, {"oldpassword": "wrong", **new})
    assert "not your current password" in refused.text

    changed = reviewer.client.post(CHANGE, {"oldpassword": PASSWORD, **new}, follow=True)
    assert "Your password is changed" in changed.text
    assert sign_in(client, "another-sample").url == "/"


@pytest.mark.parametrize("address", ["/accounts/signup/", "/accounts/password/reset/"])
def test_there_is_no_way_to_let_oneself_in(db, client, address):
    reply = client.get(address)

    assert reply.status_code == 404
    assert "Go to the queue" in reply.text


def test_an_expired_form_says_what_to_do(db):
    reply = sign_in(Client(enforce_csrf_checks=True))

    assert reply.status_code == 403
    assert "reload the page" in reply.text


@pytest.mark.parametrize("name", ["400.html", "403.html", "500.html", "503.html"])
def test_error_pages_need_no_request_or_database(name):
    assert "Go to the queue" in render_to_string(name)
