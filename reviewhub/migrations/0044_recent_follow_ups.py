from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Q

from reviewhub.config import clock


def list_recent_findings(apps: Any, schema_editor: Any) -> None:
    """Older ones would bury the list. They can still be filed from their pulls' pages."""
    follow_up = apps.get_model("reviewhub", "FollowUp")
    is_recent = Q(pull__state="merged", pull__ended_at__gte=clock.now() - timedelta(days=30))
    findings = apps.get_model("reviewhub", "Finding").objects.filter(
        (is_recent & Q(state__in=["open", "accepted"])) | Q(pull__state="open", state="accepted")
    )
    rows = findings.values_list("pk", "pull__repository", "finder")
    follow_up.objects.bulk_create(
        follow_up(finding_id=pk, repository_id=repository, finder_id=finder, state="waiting")
        for pk, repository, finder in rows
    )


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0043_follow_ups")]

    operations = [migrations.RunPython(list_recent_findings, migrations.RunPython.noop)]
