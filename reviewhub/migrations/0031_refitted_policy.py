from copy import deepcopy
from typing import Any

from django.db import migrations

Document = dict[str, Any]

RELEASED_CUT_OFFS = [0, 20, 37]
TOP_SHARES = [None, 0.65, 0.15]
POINTS_TAKEN = {
    "auth": 4,
    "payments": 4,
    "migrations": 4,
    "tests-deleted": 2,
    "ci": 4,
    "new-dependency": 3,
    "binaries": 4,
}
# Points were all that these gave.
SWITCHED_OFF = {"own-tests": ["code_with_tests"], "user-facing": ["user_facing"]}


def refit(apps: Any, schema_editor: Any) -> None:
    """Once only, and as a version of its own, so that an admin can see it and undo it."""
    versions = apps.get_model("reviewhub", "PolicyVersion").objects
    newest = versions.order_by("number").last()
    if newest is None:
        return
    document = deepcopy(newest.document)
    for holder in (document, *document.get("overrides", ())):
        _add_shares(holder.get("tiers") or [])
    for rule in document.get("rules", ()):
        _refit_rule(rule)
    if document != newest.document:
        note = "Tiers by share and refitted points, where the defaults were kept"
        versions.create(number=newest.number + 1, document=document, note=note)


def _add_shares(tiers: list[Document]) -> None:
    if [tier["min_score"] for tier in tiers] == RELEASED_CUT_OFFS:
        for tier, share in zip(tiers, TOP_SHARES, strict=True):
            tier["top_share"] = share


def _refit_rule(rule: Document) -> None:
    name, points = rule["name"], rule.get("points", 0)
    if rule.get("lowest_tier") or rule.get("checklist"):
        if points == POINTS_TAKEN.get(name):
            rule["points"] = 0.0
    elif name in SWITCHED_OFF and points == 2:
        when = {key: value for key, value in rule["when"].items() if value}
        if when == {"signals": SWITCHED_OFF[name]}:
            rule["enabled"] = False


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0030_tiers_by_share")]

    operations = [migrations.RunPython(refit, migrations.RunPython.noop)]
