from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0031_refitted_policy"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="pull",
            index=models.Index(fields=["repository", "state", "ended_at"], name="pull_by_end"),
        ),
    ]
