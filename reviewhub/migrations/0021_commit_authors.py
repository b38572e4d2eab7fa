import re
from typing import Any

from django.db import migrations, models

ASSIGNED = "is the only person assigned"


def rejudge_open_pulls(apps: Any, schema_editor: Any) -> None:
    """Closed ones are included, since they can be reopened. Merged ones are history."""
    pulls = apps.get_model("reviewhub", "Pull").objects.exclude(state="merged")
    work = apps.get_model("reviewhub", "Work").objects

    def enqueue(kind: str, key: object, repository_id: int | None) -> None:
        work.get_or_create(kind=kind, key=str(key), defaults={"repository_id": repository_id})

    assigned = pulls.filter(requester_source=ASSIGNED)
    for pk in set(assigned.values_list("repository_id", flat=True)):
        enqueue("recount_days", f"{pk}:0", None)
    checks = apps.get_model("reviewhub", "HumanCheck").objects.filter(pull__in=assigned)
    checks.filter(independence__in=("independent", "self")).update(independence="unknown")
    assigned.update(requester="", requester_source="")

    for pull in pulls.select_related("revision", "repository__connection").iterator(200):
        _mark_base_merges(pull.revision)
        pull.commit_authors = _authors(pull.revision.commits)
        pull.save(update_fields=["commit_authors"])
        if pull.repository.connection.kind == "gitlab":
            # Its commits were stored without accounts. With no base, the diff is read again.
            pull.revision.base_sha = ""
            if pull.state == "open" and not pull.repository.removed_at:
                enqueue("read_pull", f"{pull.repository_id}:{pull.number}", pull.repository_id)
        pull.revision.save(update_fields=["commits", "base_sha"])

    connected = pulls.filter(state="open", repository__removed_at=None)
    for pk in set(connected.values_list("repository_id", flat=True)):
        enqueue("judge_repository", pk, pk)


def _mark_base_merges(revision: Any) -> None:
    """Parents were not stored, so Git's and the forges' usual messages have to tell."""
    base = re.escape(revision.base_branch)
    message = re.compile(rf"Merge (?:remote-tracking )?branch '(?:[^']+/)?{base}'")
    for commit in revision.commits:
        commit["is_base_merge"] = bool(message.match(commit.get("message", "")))


def _authors(commits: list[dict[str, Any]]) -> list[str]:
    written = (commit for commit in commits if not commit["is_base_merge"])
    names = (commit.get("author_login") or commit.get("author_email") for commit in written)
    return sorted({name.lower() for name in names if name})


def forget_assignees(apps: Any, schema_editor: Any) -> None:
    """Nothing reads them now, so anonymising would no longer find a name there."""
    past = apps.get_model("reviewhub", "PastPull").objects.filter(change__isnull=False)
    for pull in past.iterator(200):
        if pull.change.pop("assignees", None):
            pull.save(update_fields=["change"])


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0020_forge_checks")]

    operations = [
        migrations.RemoveField(model_name="pull", name="assignees"),
        migrations.AddField(
            model_name="pull", name="commit_authors", field=models.JSONField(default=list)
        ),
        migrations.RunPython(rejudge_open_pulls, migrations.RunPython.noop),
        migrations.RunPython(forget_assignees, migrations.RunPython.noop),
    ]
