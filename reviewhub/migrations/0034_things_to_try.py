from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0033_confirmed_answers"),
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
