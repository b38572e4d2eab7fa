from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

# At equal times, in this order: a waiver covered a blocker of the same moment.
TIMES = {
    "Revision": "began_at",
    "Finding": "opened_at",
    "Waiver": "given_at",
    "HumanCheck": "submitted_at",
}
PULLS_A_TURN = 500


def number_events(apps: Apps, schema_editor: object) -> None:
    """A merged pull is judged no more, so its events can stay in the order of their ids."""
    pulls: Any = apps.get_model("reviewhub", "Pull")
    ids = iter(list(pulls.objects.exclude(state="merged").values_list("pk", flat=True)))
    while turn := list(islice(ids, PULLS_A_TURN)):
        events = []
        for rank, (name, time) in enumerate(TIMES.items()):
            model: Any = apps.get_model("reviewhub", name)
            rows = model.objects.filter(pull__in=turn, **{f"{time}__isnull": False})
            events += [
                (*row[:2], rank, row[2], model) for row in rows.values_list("pull", time, "pk")
            ]
        for pull_id, its in groupby(sorted(events, key=itemgetter(0, 1, 2, 3)), itemgetter(0)):
            for sequence, (*_, pk, model) in enumerate(its, 1):
                model.objects.filter(pk=pk).update(sequence=sequence)
            pulls.objects.filter(pk=pull_id).update(last_sequence=sequence)


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0021_commit_authors")]

    operations = [
        migrations.AddField("pull", "last_sequence", models.PositiveIntegerField(default=0)),
        *(
            migrations.AddField(name.lower(), "sequence", models.PositiveIntegerField(default=0))
            for name in TIMES
        ),
        migrations.RunPython(number_events, migrations.RunPython.noop),
    ]
