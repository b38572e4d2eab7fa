from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0033_confirmed_answers"),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="element",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="failed_requests",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="finding",
            name="recorded_steps",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="finding",
            name="window",
            field=models.JSONField(null=True),
        ),
    ]
