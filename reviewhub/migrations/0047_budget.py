from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0046_announced_replays"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="budget_applied_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="site",
            name="budget_handed_over_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="site",
            name="budget_hours",
            field=models.FloatField(null=True),
        ),
    ]
