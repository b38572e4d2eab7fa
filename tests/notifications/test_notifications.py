import json
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reviewhub.gate.actions import gate
from reviewhub.models import Mode, PendingJob, PolicyVersion, Team
from reviewhub.models.notifications import ChatChannel
from tests.stories.hub import NEW_FLOW

YOURS = "/you/notifications/"
SHARED = "/settings/notifications/"
FIX = {"src/checkout/limits.py": "limit = 11\n"}


@pytest.fixture(autouse=True)
def _mail_server(settings):
    settings.EMAIL_CONFIGURED = True


@pytest.fixture
def chat():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.posts.append({"path": self.path, **body})
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 200
        server.address = f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def add_channel(admin, address, team=""):
    admin.client.post(SHARED, {"name": "Reviews", "address": address, "team": team})
    return ChatChannel.objects.latest("pk")


def set_suite(hub, number, state):
    hub.forge.set_status(hub.forge.head(number), "ci/tests", state)
    hub.sync()


@pytest.mark.slow
def test_those_whose_sign_off_counts_hear_once(hub, reviewer, requester, mailoutbox):
    hub.ready_pull()
    number = hub.ready_pull(files=NEW_FLOW, title="Gift cards\nBcc: x@example.com & <more>")
    set_suite(hub, number, "failure")
    set_suite(hub, number, "success")
    hub.forge.push(number, files=FIX)
    hub.make_ready(number)

    (mail,) = mailoutbox
    assert mail.recipients() == ["reviewer@example.com"]
    assert mail.subject.endswith("Gift cards Bcc: x@example.com & <more>")
    assert hub.pull(number).page_url in mail.body
    assert YOURS in mail.body


def test_a_red_suite_holds_the_notice_until_it_is_green(hub, reviewer, mailoutbox):
    number = hub.forge.open_agent_pull(files=NEW_FLOW)
    set_suite(hub, number, "failure")
    assert not mailoutbox

    set_suite(hub, number, "success")
    assert len(mailoutbox) == 1


def test_a_draft_notifies_nobody(hub, reviewer, mailoutbox):
    hub.ready_pull(files=NEW_FLOW, draft=True)
    assert not mailoutbox


def test_pulls_that_were_there_before_connecting_stay_quiet(new_hub, mailoutbox):
    new_hub.add_user("reviewer")
    number = new_hub.forge.open_agent_pull(files=NEW_FLOW)
    new_hub.wait(minutes=5)
    new_hub.connect()
    new_hub.make_ready(number)

    assert new_hub.pull(number).stage == "ready"
    assert not mailoutbox


def test_an_observed_repository_is_quiet_even_once_enforced(new_hub, mailoutbox):
    new_hub.add_user("reviewer")
    repository = new_hub.connect(mode=Mode.OBSERVE)
    number = new_hub.ready_pull(files=NEW_FLOW)
    repository.mode = Mode.ENFORCE
    repository.save(update_fields=["mode"])
    gate.reevaluate(pull=new_hub.pull(number))
    new_hub.work()

    assert not mailoutbox


def test_a_policy_that_lifts_pulls_announces_none(hub, reviewer, mailoutbox):
    number = hub.ready_pull()
    version = PolicyVersion.objects.latest("number")
    version.pk, version.number = None, version.number + 1
    version.document["tiers"][1]["min_score"] = 1
    version.document["tiers"][2]["min_score"] = 2
    version.save()
    for _ in range(2):
        gate.reevaluate(pull=hub.pull(number))
        hub.work()

    assert hub.pull(number).tier == "high"
    assert not mailoutbox


def test_a_fix_comes_back_to_its_finder_once(hub, reviewer, lead, mailoutbox):
    number = hub.ready_pull()
    reviewer.report(number, severity="blocker")
    hub.forge.push(number, files=FIX)
    hub.sync()
    assert not mailoutbox

    hub.make_ready(number)
    set_suite(hub, number, "failure")
    set_suite(hub, number, "success")

    (mail,) = mailoutbox
    assert mail.to == ["reviewer@example.com"]
    assert mail.subject.startswith("A fix is back")


def test_a_mail_server_that_is_down_is_shown(hub, reviewer, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        reviewer.client.post(f"{YOURS}test/")
        hub.work()

    assert "could not be handed over" in reviewer.get(YOURS).text


def test_opting_out_of_one_kind_keeps_the_other(hub, reviewer, mailoutbox):
    reviewer.client.post(YOURS, {"email": "new@example.com", "fix": "on"})
    number = hub.ready_pull(files=NEW_FLOW)
    assert not mailoutbox

    reviewer.report(number, severity="blocker")
    hub.forge.push(number, files=FIX)
    hub.make_ready(number)
    assert [mail.to for mail in mailoutbox] == [["new@example.com"]]


def test_a_restricted_pull_reaches_only_its_team(hub, admin, reviewer, lead, chat, mailoutbox):
    team = Team.objects.create(name="Inside")
    team.members.add(lead.user)
    admin.client.post(
        f"/settings/repositories/{hub.repository().pk}/access/",
        {"is_restricted": "on", "teams": team.pk},
    )
    add_channel(admin, f"{chat.address}/general")
    add_channel(admin, f"{chat.address}/inside", team.pk)
    hub.ready_pull(files=NEW_FLOW, title="Gift cards @channel <!here> [a](http://example.com)")

    assert {mail.to[0] for mail in mailoutbox} == {"admin@example.com", "lead@example.com"}
    (post,) = chat.posts
    assert post["path"] == "/inside"
    assert "Gift cards" in post["title"]
    assert not any(markup in post["title"] for markup in ("@", "<!", "](", "://"))


def test_a_failure_is_retried_then_shown_without_the_address(hub, admin, chat, caplog):
    caplog.set_level(logging.INFO)
    chat.status = 500
    channel = add_channel(admin, f"{chat.address}/sample-secret")
    admin.client.post(f"{SHARED}{channel.pk}/test/")
    assert not chat.posts
    for _ in range(6):
        hub.work()
        hub.wait(minutes=11)

    page = admin.get(SHARED).text
    assert len(chat.posts) == 4
    assert "refused the message" in page
    assert "sample-secret" not in page + caplog.text + channel.encrypted_address
    assert not PendingJob.objects.filter(kind="notify").exists()


def test_a_retry_is_dropped_once_the_pull_is_checked(hub, admin, reviewer, chat):
    chat.status = 500
    add_channel(admin, chat.address)
    reviewer.check(hub.ready_pull(files=NEW_FLOW))
    hub.wait(minutes=1)
    hub.work()

    assert len(chat.posts) == 1
    assert "The pull had moved on" in admin.get(SHARED).text


def test_an_unknown_service_is_named_as_the_cause(hub, admin):
    channel = add_channel(admin, "nosuchservice://127.0.0.1:9")
    admin.client.post(f"{SHARED}{channel.pk}/test/")
    hub.work()
    assert "names no known service" in admin.get(SHARED).text


def test_a_test_reaches_each_of_a_persons_addresses(hub, reviewer, chat, mailoutbox):
    channel = ChatChannel(owner=reviewer.user, service="json")
    channel.address = chat.address
    channel.save()
    reviewer.client.post(f"{YOURS}test/")
    hub.work()

    assert len(mailoutbox) == 1
    assert YOURS in chat.posts[0]["message"]


def test_a_persons_chat_address_must_be_on_a_fixed_host(reviewer):
    for address in ("json://127.0.0.1:9", "slack://a/b/c?template=http://127.0.0.1:9/"):
        reply = reviewer.client.post(f"{YOURS}chat/", {"address": address})
        assert reply.status_code == 422
        assert "127.0.0.1:9" not in reply.text

    reply = reviewer.client.post(f"{YOURS}chat/", {"address": "slack://a/b/sample-c"}, follow=True)
    assert "your address on Slack" in reply.text
    assert "sample-c" not in reply.text


def test_the_page_says_why_nothing_can_be_sent(reviewer, settings):
    settings.EMAIL_CONFIGURED = False
    page = reviewer.get(YOURS).text
    assert "Nothing can be sent" in page
    assert "REVIEWHUB_EMAIL_URL" in page


def test_a_request_for_changes_brings_the_fix_back_too(hub, reviewer, lead, mailoutbox):
    number = hub.ready_pull()
    finding = reviewer.report(number)
    reviewer.request_changes(number)
    hub.forge.push(number, files=FIX)
    hub.sync()
    lead.resolve(finding, "dismissed", reason="The limit is meant to be ten")
    hub.make_ready(number)

    assert [mail.to for mail in mailoutbox] == [["reviewer@example.com"]]
