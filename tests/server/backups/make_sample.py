"""Makes a kept backup. Only `scripts/make-sample-backup` runs it; everything in it is sample data.

The first repository holds the report's worked example. The second fills the remaining tables.
"""

from contextlib import ExitStack
from datetime import datetime

import pytest
from allauth.mfa.models import Authenticator

from reviewhub import models
from reviewhub.accounts.actions import invitations, resets, teams
from reviewhub.accounts.web.second_factor import EncryptedSecrets
from reviewhub.config import clock
from reviewhub.environments.actions import bunnyshell
from reviewhub.evidence.actions import contract_files, contracts
from reviewhub.evidence.queries import contract_signing
from reviewhub.models import Role
from reviewhub.naming.actions import code_owners
from reviewhub.notifications.actions import notifications, settings
from reviewhub.notifications.domain import NoticeTopic
from reviewhub.reviews.actions import findings
from reviewhub.server.backups import key_file
from reviewhub.server.backups.making import LEFT_OUT, back_up
from reviewhub.server.backups.schema import Schema
from tests.installation import ROOT
from tests.reports import worked_example
from tests.reviews.images import upload
from tests.server.backups import files
from tests.stories.hub import Hub
from tests.stories.person import Person

NOWHERE = "http://127.0.0.1:9"
JUNIT = b'<testsuite><testcase classname="sample" name="test_sample"/></testsuite>'


@pytest.mark.django_db(transaction=True)
def test_make_a_sample_backup(hub, forge, reviewer, lead, admin, settings):
    numbers = worked_example.play(hub, forge, reviewer)
    with ExitStack() as stack:
        other = Hub(forge.add_repository("sample-open"), stack)
        other.connect()
        pull = _open_pull(other, reviewer.user, lead.user)
    hub.wait(days=7)
    for letter in "CJ":
        form = {"pull": f"{forge.path}#{numbers[letter]}", "found_on": clock.now().date()}
        lead.client.post("/escapes/new/", {**form, "title": "Sample escape", "severity": "bug"})
    hub.wait(days=33)
    _about_the_pull(pull)
    _about_the_repository(pull.repository)
    _about_the_site(admin.user, pull.repository)

    path = files.KEPT / f"sample-{Schema.of_database().migrations[-1][:4]}.zip"
    made = back_up(path, with_key=True)

    assert {name for name, table in made.tables.items() if not table.rows} == LEFT_OUT
    text = str(files.tables(path))
    assert str(ROOT) not in text
    assert str(settings.DATA_DIR) not in text
    for file in (path, key_file.beside(path)):
        file.chmod(0o644)


def _open_pull(hub, reviewer, lead):
    number = hub.ready_pull(title="Sample data, for tests only")
    hub.deliver()
    hub.upload(number, "junit.xml", JUNIT)
    contract = contracts.draft(
        repository=hub.repository(),
        actor=lead,
        name="Sample contract",
        requirement="A sample requirement.",
        kind="property",
        guards=["sample/"],
        file="README.md",
        tests=["test_sample"],
    )
    contract_files.ask_for(contract=contract)
    hub.work()
    contracts.sign(
        contract=contract, signer=lead, blob=contract_signing.version_to_sign(contract).blob
    )
    person = Person(hub, reviewer)
    person.check(number)
    finding = person.report(number, "Sample finding", screenshots=[upload()])
    findings.reply_to_finding(finding=finding, sha="a" * 40, text="Sample", sent_by="Sample")
    Person(hub, lead).waive(number)
    hub.work()
    return hub.pull(number)


def _about_the_pull(pull):
    ticket = pull.tickets.create(reference="SAMPLE-1", title="Sample ticket", is_read=True)
    ticket.edits.create(sign_off=pull.human_checks.earliest("pk"), title="Sample, before an edit")
    pull.occasions.get_or_create(topic=NoticeTopic.READY)
    pull.current.commit.members.create(number=pull.number, head_sha=pull.head_sha)
    pull.fork_approvals.create(sha=pull.head_sha, lead=pull.waivers.get().lead)
    models.Transcript.objects.create(visit=models.Visit.objects.latest("pk"), text="$ sample")
    pull.findings.earliest("pk").replay_runs.create(
        role="found",
        sha=pull.head_sha,
        revision=pull.current,
        result="could_not_replay",
        picture=files.EVERY_BYTE,
    )
    models.PreviewReading.objects.get_or_create(pull=pull)
    models.BunnyshellEnvironment.objects.create(pull=pull, remote_id="sample")
    pull.repository.self_tests.create(
        sha="b" * 40,
        result="passed",
        summary=files.AWKWARD_TEXT,
        steps=files.AWKWARD_JSON,
        sent_by="Sample agent",
        received_at=datetime.fromisoformat(files.MOMENT),
    )


def _about_the_repository(repository):
    here, now = {"repository": repository}, clock.now()
    repository.critical_paths.create(pattern="sample/")
    repository.commenters.create(login="sample-bot", link_label="Sample preview")
    repository.connection.replies.create(key="sample", compressed_body=files.EVERY_BYTE)
    models.PreviewRules.objects.create(**here, names=["preview"])
    version = repository.recipe_versions.create(number=1, document={"kind": "static"}, is_on=False)
    check = models.HumanCheck.objects.filter(pull__repository=repository).earliest("pk")
    models.TryLink.objects.create(
        revision=check.revision, reviewer=check.reviewer, recipe_version=version
    )
    secret = models.RecipeSecret(**here, name="SAMPLE_KEY")
    secret.value = "sample-secret"
    secret.save()
    models.RecipeProposal.objects.create(**here, read_at=now)
    models.PastReading.objects.create(**here, since=now)
    models.PastPull.objects.create(**here, number=900, merged_at=now, failure="Sample failure")
    models.StoredSetupCheck.objects.create(**here, document={}, checked_at=now)
    models.ScoreWindow.objects.create(**here, scale="sample", scores={"900": 12.5})


def _about_the_site(admin, repository):
    models.Site.objects.get_or_create(pk=1)
    team = teams.add_team(name="Sample team", actor=admin)
    team.members.add(admin)
    repository.teams.add(team)
    models.Team.objects.create(pk=files.DELETED_TEAM_ID, name="Sample, deleted").delete()
    invitations.invite(role=Role.REVIEWER, forge_login="sample-invited", actor=admin)
    channel = settings.add_channel(
        name="Sample", address="json://127.0.0.1:9", team=team, actor=admin
    )
    notifications.enqueue_to_channel(channel, NoticeTopic.TEST)
    resets.make_link(user=admin, actor=admin)
    secret = EncryptedSecrets().encrypt("SAMPLE" * 4)
    Authenticator.objects.create(user=admin, type="totp", data={"secret": secret})
    admin.opt_outs.create(topic=NoticeTopic.DIGEST)
    code_owners.record(repository=repository, sha="0" * 40, text="* @sample\n")
    admin.linked_accounts.create(issuer="127.0.0.1:9", subject="1", login="sample-admin")
    bunnyshell.save_account(api_url=NOWHERE, token="sample-token", actor=admin)
    tracker = models.Tracker(kind="jira_data_center", web_url=NOWHERE, api_url=NOWHERE)
    tracker.token = files.TOKEN
    provider = models.SignInProvider(kind="gitea", name="Sample", url=NOWHERE, issuer="127.0.0.1:9")
    provider.secret = "sample-secret"
    app = models.GitHubApp(web_url=NOWHERE, external_id=2**40, name="Sample", slug="sample")
    app.private_key, app.webhook_secret = "sample-key", "sample-secret"
    for row in (tracker, provider, app):
        row.save()
    tracker.teams.add(team)
    posting = models.PostingApp(host="127.0.0.1:9", kind="gitea", url=NOWHERE, client_id="sample")
    posting.secret = "sample-secret"
    posting.save()
    grant = models.PostingGrant(app=posting, user=admin, login="sample-admin")
    grant.token, grant.refresh_token = "sample-token", "sample-refresh-token"
    grant.save()
    check = models.HumanCheck.objects.earliest("pk")
    finding = models.Finding.objects.earliest("pk")
    filed = {"repository": finding.pull.repository, "finder": finding.finder, "state": "filed"}
    models.FollowUp.objects.update_or_create(finding=finding, defaults={**filed, "number": 7})
    second = models.SecondCheck.objects.create(
        pull=check.pull,
        revision=check.revision,
        sign_off=check,
        checker=admin,
        state="done",
        done_at=check.started_at,
    )
    second.findings.create(title="Sample miss", severity="bug")
    check.pull.openings.create(user=admin)
    models.AgentMessage.objects.create(
        human_check=check,
        text="Sample message",
        quotes_findings=True,
        state="sent",
        requested_at=check.started_at,
    )
