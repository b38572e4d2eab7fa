import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import reviewhub.config.clock


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0041_replay_runs"),
    ]

    operations = [
        migrations.CreateModel(
            name="PostingApp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=255, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("github", "Github"),
                            ("gitlab", "Gitlab"),
                            ("gitea", "Gitea"),
                            ("oidc", "Oidc"),
                        ],
                        max_length=16,
                    ),
                ),
                ("url", models.TextField()),
                ("client_id", models.CharField(max_length=255)),
                ("encrypted_secret", models.TextField(db_column="sealed_secret")),
            ],
        ),
        migrations.CreateModel(
            name="AgentMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("quotes_findings", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("sent", "Sent"), ("failed", "Failed")],
                        max_length=16,
                    ),
                ),
                ("requested_at", models.DateTimeField()),
                ("sending_since", models.DateTimeField(null=True)),
                ("failure", models.TextField(blank=True)),
                (
                    "human_check",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="agent_message",
                        to="reviewhub.humancheck",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PostingGrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("login", models.CharField(max_length=255)),
                ("encrypted_token", models.TextField(db_column="sealed_token")),
                (
                    "encrypted_refresh_token",
                    models.TextField(blank=True, db_column="sealed_refresh_token"),
                ),
                ("expires_at", models.DateTimeField(null=True)),
                ("granted_at", models.DateTimeField(default=reviewhub.config.clock.now)),
                (
                    "app",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="reviewhub.postingapp",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="posting_grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("app", "user"), name="one_posting_grant")
                ],
            },
        ),
    ]
