from django.test import Client

from reviewhub.models import AuditEntry, Mode, Repository, Team


def connect(admin, forge, **fields):
    typed = {"kind": "gitea", "web_url": forge.web_url, "path": forge.path, "token": forge.token}
    return admin.client.post("/settings/", typed | fields, follow=True)


def change(admin, part, **fields):
    address = f"/settings/repositories/{admin.hub.repository().pk}/{part}/"
    return admin.client.post(address, fields, follow=True)


def test_connecting_reads_the_pulls_and_shows_the_secret_once(hub, admin):
    other = hub.forge.add_repository()
    number = other.open_agent_pull()

    reply = connect(admin, other)
    hub.work()

    repository = hub.repository(on=other)
    secret = repository.connection.webhook_secret
    assert secret in reply.text
    assert repository.connection.webhook_url in reply.text
    assert "no-store" in reply["Cache-Control"]
    assert hub.pull(number, on=other).verdict == "waiting"
    own = f"/settings/repositories/{repository.pk}/"
    later = [admin.get(each).text for each in ("/settings/", "/settings/audit/", own)]
    later.append(admin.get(f"{own}reconnect/").text)
    later.append(connect(admin, other).text)
    assert not [page for page in [*later, reply.text] if other.token in page]
    assert not [page for page in later if secret in page]


def test_a_refused_connection_names_the_cause_and_keeps_what_was_typed(hub, admin):
    reply = connect(admin, hub.forge, path="sample/missing")

    assert reply.status_code == 422
    assert "sample/missing" in reply.context["form"].non_field_errors()[0]
    assert 'value="sample/missing"' in reply.text
    assert Repository.objects.count() == 1


def test_switching_to_enforce_posts_the_statuses_of_open_pulls(hub, admin):
    change(admin, "gate", mode="observe")
    number = hub.ready_pull()
    assert hub.status(number) is None

    change(admin, "gate", mode="enforce")

    assert hub.status(number) == "pending"


def test_enforcing_and_checking_every_pull_at_once_never_posts_success(hub, admin):
    change(admin, "gate", mode="observe")
    number = hub.forge.open_pull(files={"src/auth/session.py": "minutes = 5\n"})
    hub.sync()

    change(admin, "gate", mode="enforce", checks_every_pull="on")
    hub.work()

    assert hub.forge.gate_history(hub.forge.head(number)) == ["pending"]


def test_checking_every_pull_closes_the_gate_on_a_persons_pull(hub, admin):
    number = hub.forge.open_pull(files={"src/auth/session.py": "minutes = 5\n"})
    hub.sync()
    assert hub.status(number) == "success"

    change(admin, "gate", mode="enforce", checks_every_pull="on")

    assert hub.status(number) == "pending"
    assert AuditEntry.objects.get(event="repository.changed").actor == admin.user


def test_naming_the_suite_leaves_other_statuses_out_of_it(hub, admin):
    number = hub.ready_pull()
    hub.forge.set_status(hub.forge.head(number), "spelling", "failure")
    hub.sync()
    assert hub.pull(number).suite == "red"

    change(admin, "gate", mode="enforce", suite_names=" ci/* \r\n\r\n")
    hub.work()

    assert hub.pull(number).suite == "green"


def test_a_restricted_repository_is_seen_by_its_teams_and_stays_shut_without_them(
    hub, admin, reviewer, lead
):
    hub.ready_pull(title="Raise the limit")
    team = Team.objects.create(name="Payments")
    team.members.add(reviewer.user)

    change(admin, "access", is_restricted="on", teams=[team.pk])
    assert "Raise the limit" in reviewer.get("/").text
    assert "Raise the limit" not in lead.get("/").text

    admin.client.post(f"/settings/teams/{team.pk}/delete/")
    assert "Raise the limit" not in reviewer.get("/").text

    change(admin, "access", is_restricted="off")
    assert "Raise the limit" in lead.get("/").text


def test_a_new_webhook_secret_ends_the_old_one(hub, admin):
    hub.forge.open_agent_pull()
    headers, body = hub.webhooks()[0]

    reply = change(admin, "forge", do="secret")

    connection = hub.repository().connection
    assert connection.webhook_secret in reply.text
    signed_before = Client().post(f"/hooks/{connection.pk}/", body, "text/json", headers=headers)
    assert signed_before.status_code == 401


def test_removing_stops_the_posts_and_forgets_the_token_but_keeps_the_history(hub, admin):
    number = hub.ready_pull()

    change(admin, "remove")
    hub.forge.push(number)
    hub.sync()

    assert hub.status(number) is None
    assert hub.repository().connection.token == ""
    refused = change(admin, "gate", mode="observe")
    assert (refused.status_code, hub.repository().mode) == (422, Mode.ENFORCE)
    assert "has been removed" in refused.text

    connect(admin, hub.forge)
    assert hub.status(number) == "pending"
    assert hub.pull(number).revisions.count() == 2
