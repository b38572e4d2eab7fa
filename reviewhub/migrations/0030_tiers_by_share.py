import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0029_traced_escapes"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="cut_offs_basis",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.AddField(
            model_name="revision",
            name="score_deciles",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="revision",
            name="tier_starts",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="ScoreWindow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scale", models.CharField(max_length=16)),
                ("scores", models.JSONField(default=dict)),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviewhub.repository",
                    ),
                ),
            ],
        ),
    ]
