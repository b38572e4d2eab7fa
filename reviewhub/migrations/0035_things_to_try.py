from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0034_recorded_findings"),
    ]

    operations = [
        migrations.AddField(
            model_name="repository",
            name="path_checks",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="repository",
            name="path_pages",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="revision",
            name="things",
            field=models.JSONField(default=dict),
        ),
    ]
