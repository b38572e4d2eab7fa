from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def count_open_pulls(apps: Any, schema_editor: Any) -> None:
    tally = apps.get_model("reviewhub", "QueueTally")
    still_open = apps.get_model("reviewhub", "Pull").objects.filter(state="open")
    alike = still_open.values("repository_id", "stage", "is_queued", "tier_rank", "tier", "agent")
    tally.objects.bulk_create(tally(**each) for each in alike.annotate(pulls=models.Count("*")))


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0012_entries_counted_from_the_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="QueueTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=16)),
                ("is_queued", models.BooleanField()),
                ("tier_rank", models.PositiveSmallIntegerField()),
                ("tier", models.CharField(blank=True, max_length=30)),
                ("agent", models.CharField(blank=True, max_length=50)),
                ("pulls", models.PositiveIntegerField()),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviewhub.repository",
                    ),
                ),
            ],
        ),
        migrations.RunPython(count_open_pulls, migrations.RunPython.noop),
    ]
