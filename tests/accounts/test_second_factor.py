import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.test import Client

from reviewhub.models import AuditEntry
from reviewhub.server.backups.making import back_up
from reviewhub.server.backups.restoring import restore
from tests.browsing import signed_in
from tests.stories.hub import PASSWORD
from tests.stories.second_factor import PAGE, code_for, codes_in, turn_on

ASK = f"{PAGE}authenticate/"


def after_password(password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": "reviewer", "password": password})
    return client


def is_in(client):
    return client.get("/ping").status_code == 204


def gets_in_with(code, password=PASSWORD):
    client = after_password(password)
    client.post(ASK, {"code": code})
    return is_in(client)


def test_once_it_is_on_the_password_alone_lets_nobody_in(reviewer):
    assert reviewer.get(f"{PAGE}totp/activate/").url.startswith("/accounts/reauthenticate/")
    key, recovery = turn_on(reviewer)

    assert not is_in(after_password())
    assert not gets_in_with("wrong")
    assert after_password().post(ASK).status_code < 500
    for code in (code_for(key), recovery[0]):
        assert (gets_in_with(code), gets_in_with(code)) == (True, False)
    assert key not in str(list(Authenticator.objects.values()))
    assert "Recovery codes left: 9" in reviewer.get(PAGE).text


def test_new_recovery_codes_end_the_old_and_turning_off_ends_all(reviewer):
    _, old = turn_on(reviewer)

    new = codes_in(reviewer.client.post(f"{PAGE}recovery-codes/generate/", follow=True))
    assert (gets_in_with(old[0]), gets_in_with(new[0])) == (False, True)
    assert new[1] in reviewer.get(f"{PAGE}recovery-codes/download/").text

    reviewer.client.post(f"{PAGE}totp/deactivate/")
    assert is_in(after_password())
    assert AuditEntry.objects.filter(event="user.second_factor_changed").count() == 3


def test_a_reset_link_clears_a_lock_on_codes_but_does_not_skip_them(reviewer, admin, client):
    key, _ = turn_on(reviewer)
    for _ in range(5):
        gets_in_with("wrong")
    assert not gets_in_with(code_for(key))

    made = admin.client.post(f"/settings/people/{reviewer.user.pk}/reset-link/", follow=True)
    client.post(client.get(made.context["reset_link"]).url, {"password": "another-sample"})

    assert not is_in(client)
    assert not is_in(after_password("another-sample"))
    assert gets_in_with(code_for(key), "another-sample")


@pytest.mark.parametrize("where", ["people", "shell"])
def test_an_admin_resets_it(reviewer, admin, client, where):
    turn_on(reviewer)
    person = f"/settings/people/{reviewer.user.pk}/"
    link = admin.client.post(f"{person}reset-link/", follow=True).context["reset_link"]

    if where == "people":
        admin.client.post(f"{person}reset-second-factor/")
    else:
        call_command("user", "reset-second-factor", "reviewer")

    assert (is_in(reviewer.client), is_in(admin.client)) == (False, True)
    assert is_in(after_password())
    assert client.get(link, follow=True).status_code == 200


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("with_key", [True, False])
@pytest.mark.slow
def test_a_restore_never_drops_it(reviewer, tmp_path, settings, with_key):
    key, recovery = turn_on(reviewer)
    back_up(tmp_path / "backup.zip", with_key=with_key)
    call_command("flush", interactive=False)
    settings.SECRET_KEY = "the sample key of another installation"

    restore(tmp_path / "backup.zip")

    assert not is_in(after_password())
    assert gets_in_with(code_for(key)) == gets_in_with(recovery[0]) == with_key
    if not with_key:
        assert "Ask an admin to reset it" in after_password().post(ASK, {"code": "1"}).text


@pytest.mark.django_db(transaction=True)
def test_setting_it_up_and_signing_in_from_a_browser(reviewer, live_server, page):
    with signed_in(page, live_server, reviewer):
        page.goto(f"{live_server.url}/accounts/providers/")
        page.get_by_role("link", name="Set up second factor").click()
        page.get_by_role("link", name="Set up an authenticator app").click()
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Confirm").click()
        key = page.get_by_label("Key", exact=True).input_value()
        page.get_by_label("Code", exact=True).fill(code_for(key))
        page.get_by_role("button", name="Turn on").click()
        page.get_by_role("heading", name="Recovery codes").wait_for()

        page.context.clear_cookies()
        page.goto(f"{live_server.url}/reports/")
        page.get_by_label("Username").fill("reviewer")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Code").fill(code_for(key))
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/reports/")
