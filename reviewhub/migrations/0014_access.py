from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def keep_reach(apps: Any, schema_editor: Any) -> None:
    """Nothing loses access, or merges would hang. Health asks an admin about each."""
    repositories = apps.get_model("reviewhub", "Repository").objects
    repositories.filter(is_restricted=True).update(is_access_confirmed=True)
    tokens = apps.get_model("reviewhub", "ApiToken").objects
    tokens.filter(repository=None).update(reaches_all=True, is_reach_confirmed=False)


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0013_queue_tallies"),
    ]

    operations = [
        migrations.AddField(
            model_name="apitoken",
            name="is_reach_confirmed",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="apitoken",
            name="reaches_all",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="repository",
            name="is_access_confirmed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="repository",
            name="is_private",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="session_version",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="apitoken",
            name="scope",
            field=models.CharField(
                choices=[
                    ("read", "Read"),
                    ("ci", "Ci"),
                    ("agent", "Agent"),
                    ("metrics", "Metrics"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="PasswordReset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("session_hash", models.CharField(max_length=100)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="password_reset",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_reach, migrations.RunPython.noop),
    ]
