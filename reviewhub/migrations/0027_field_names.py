from typing import Any

from django.db import migrations, models

from reviewhub.config import clock


def renamed(model: str, name: str, field: Any) -> migrations.SeparateDatabaseAndState:
    rename = migrations.RenameField(model, field.db_column, name)
    keep_column = migrations.AlterField(model, name, field)
    return migrations.SeparateDatabaseAndState(state_operations=[rename, keep_column])


def encrypted(model: str, name: str, **options: Any) -> migrations.SeparateDatabaseAndState:
    field: Any = models.TextField(db_column=f"sealed_{name}", **options)
    return renamed(model, f"encrypted_{name}", field)


class Migration(migrations.Migration):
    """Names in the code only. The tables and columns keep theirs."""

    dependencies = [("reviewhub", "0026_model_names")]

    operations = [
        migrations.AlterModelTable("work", "reviewhub_work"),
        migrations.RenameModel("Work", "PendingJob"),
        renamed(
            "pendingjob", "enqueue_count", models.PositiveIntegerField(default=1, db_column="owed")
        ),
        renamed(
            "pendingjob",
            "enqueued_at",
            models.DateTimeField(default=clock.now, db_column="owed_since"),
        ),
        renamed(
            "revision", "evidence_summary", models.JSONField(default=dict, db_column="weighed")
        ),
        renamed(
            "involvement",
            "state",
            models.CharField(
                max_length=16,
                choices=[
                    ("none", "None"),
                    ("fix_is_back", "Fix is back"),
                    ("sign_off_ended", "Sign off ended"),
                    ("signed", "Signed"),
                    ("not_counted", "Not counted"),
                ],
                default="none",
                db_column="footing",
            ),
        ),
        encrypted("bunnyshellaccount", "token"),
        encrypted("githubapp", "private_key"),
        encrypted("githubapp", "webhook_secret"),
        encrypted("chatchannel", "address"),
        encrypted("connection", "token", blank=True),
        encrypted("connection", "webhook_secret"),
        encrypted("connection", "installation_token", blank=True, default=""),
        encrypted("signinprovider", "secret", blank=True),
        encrypted("tracker", "token"),
    ]
