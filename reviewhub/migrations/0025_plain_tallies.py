from typing import Any

from django.db import migrations, models

from reviewhub.reports.actions.report_tallies import replace_tallies


def rebuild(apps: Any, schema_editor: Any) -> None:
    for pk in apps.get_model("reviewhub", "Repository").objects.values_list("pk", flat=True):
        replace_tallies(
            pk,
            entry_model=apps.get_model("reviewhub", "ReportEntry"),
            tally_model=apps.get_model("reviewhub", "ReportTally"),
        )


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0024_delete_queue_tallies")]

    operations = [
        migrations.DeleteModel(name="ReportTally"),
        migrations.CreateModel(
            name="ReportTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("span", models.IntegerField()),
                ("is_agent_work", models.BooleanField()),
                ("tier", models.CharField(blank=True, max_length=30)),
                ("figure", models.CharField(max_length=32)),
                ("part", models.CharField(blank=True, max_length=24)),
                ("value", models.BigIntegerField()),
                ("count", models.BigIntegerField()),
                ("check_microseconds", models.BigIntegerField()),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="+",
                        to="reviewhub.repository",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=(
                            "span",
                            "tier",
                            "figure",
                            "part",
                            "value",
                            "repository",
                            "is_agent_work",
                        ),
                        name="one_tally",
                    )
                ],
            },
        ),
        migrations.RunPython(rebuild, migrations.RunPython.noop),
    ]
