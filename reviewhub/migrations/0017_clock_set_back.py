from django.apps.registry import Apps
from django.db import migrations, models

import reviewhub.config.clock


def mark_running_pause(apps: Apps, schema_editor: object) -> None:
    # A pause has this job until it ends.
    if apps.get_model("reviewhub", "Work").objects.filter(kind="end_pause").exists():
        apps.get_model("reviewhub", "Site").objects.update(is_paused=True)


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0016_posted_findings")]

    operations = [
        migrations.AddField(
            model_name="site",
            name="is_paused",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="work",
            name="scheduled_at",
            field=models.DateTimeField(default=reviewhub.config.clock.now),
        ),
        migrations.RunPython(mark_running_pause, migrations.RunPython.noop),
    ]
