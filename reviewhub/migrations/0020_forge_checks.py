from django.apps.registry import Apps
from django.db import migrations, models


def read_modes_again(apps: Apps, schema_editor: object) -> None:
    """GitHub's diffs were stored without modes. Fingerprints stay until the modes are read."""
    pulls = apps.get_model("reviewhub", "Pull").objects.filter(
        repository__connection__kind="github", revision__is_read=True
    )
    jobs = apps.get_model("reviewhub", "Work").objects
    revisions = apps.get_model("reviewhub", "Revision").objects
    rows = pulls.exclude(state="merged").values_list("repository", "number", "state", "revision")
    for repository_id, number, state, revision_id in list(rows):
        revision = revisions.only("files").get(pk=revision_id)
        revision.files = [{**file, "mode": None} for file in revision.files]
        revision.save(update_fields=["files"])
        if state == "open":
            key = f"{repository_id}:{number}"
            jobs.get_or_create(kind="read_pull", key=key, repository_id=repository_id)


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0019_upload_runs")]

    operations = [
        migrations.AddField(
            model_name="connection",
            name="rejected_token_mark",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="repository",
            name="has_working_webhook",
            field=models.BooleanField(null=True),
        ),
        migrations.RunPython(read_modes_again, migrations.RunPython.noop),
    ]
