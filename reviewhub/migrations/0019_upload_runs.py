from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0018_second_factor"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="attempt",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="upload",
            name="run",
            field=models.CharField(blank=True, max_length=100),
        ),
    ]
