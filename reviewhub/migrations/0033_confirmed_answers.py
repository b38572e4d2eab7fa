from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0032_pull_by_end"),
    ]

    operations = [
        migrations.AddField(
            model_name="humancheck",
            name="confirmed_keys",
            field=models.JSONField(default=list),
        ),
    ]
