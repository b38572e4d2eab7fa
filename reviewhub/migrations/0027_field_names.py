from django.db import migrations, models

from reviewhub.config import clock


def renamed(model, name, field):
    """The field's old name stays as its column."""
    return migrations.SeparateDatabaseAndState(
        state_operations=[
            migrations.RenameField(model, field.db_column, name),
            migrations.AlterField(model, name, field),
        ]
    )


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
        renamed("bunnyshellaccount", "encrypted_token", models.TextField(db_column="sealed_token")),
        renamed(
            "githubapp", "encrypted_private_key", models.TextField(db_column="sealed_private_key")
        ),
        renamed(
            "githubapp",
            "encrypted_webhook_secret",
            models.TextField(db_column="sealed_webhook_secret"),
        ),
        renamed("chatchannel", "encrypted_address", models.TextField(db_column="sealed_address")),
        renamed(
            "connection", "encrypted_token", models.TextField(blank=True, db_column="sealed_token")
        ),
        renamed(
            "connection",
            "encrypted_webhook_secret",
            models.TextField(db_column="sealed_webhook_secret"),
        ),
        renamed(
            "connection",
            "encrypted_installation_token",
            models.TextField(blank=True, default="", db_column="sealed_installation_token"),
        ),
        renamed(
            "signinprovider",
            "encrypted_secret",
            models.TextField(blank=True, db_column="sealed_secret"),
        ),
        renamed("tracker", "encrypted_token", models.TextField(db_column="sealed_token")),
    ]
