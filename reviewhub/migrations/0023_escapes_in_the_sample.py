from typing import Any

from django.db import migrations


def enqueue_recount(apps: Any, schema_editor: Any) -> None:
    """Pulls with an escape are counted again in the background, one repository after another."""
    escapes = apps.get_model("reviewhub", "Escape").objects.filter(state="confirmed")
    if first := min(escapes.values_list("pull__repository", flat=True), default=None):
        work = apps.get_model("reviewhub", "Work").objects
        work.get_or_create(kind="recount_days", key=f"{first}:0:escapes")


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0022_event_order")]

    operations = [migrations.RunPython(enqueue_recount, migrations.RunPython.noop)]
