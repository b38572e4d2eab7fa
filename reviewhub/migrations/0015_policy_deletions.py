from typing import Any

from django.db import migrations

Document = dict[str, Any]


def name_deletions(apps: Any, schema_editor: Any) -> None:
    """Built-in rules and marks now come back unless a policy names them as switched off."""
    versions = apps.get_model("reviewhub", "PolicyVersion").objects
    # Version 1 is the default that this installation began with.
    first = versions.filter(number=1).first()
    if first is None:
        return
    for version in versions.filter(number__gt=1):
        _name_deletions(version.document, first.document)
        version.save(update_fields=["document"])


def _name_deletions(document: Document, default: Document) -> None:
    kept = {rule["name"] for rule in document.get("rules", ())}
    document["disabled_rules"] = [r["name"] for r in default["rules"] if r["name"] not in kept]
    built_in = {agent["name"]: agent for agent in default["agents"]}
    agents = document.setdefault("agents", [])
    for holder in (document, *document.get("overrides", ())):
        for agent in holder.get("agents", ()):
            agent["disabled_marks"] = _deleted_marks(agent, built_in.get(agent["name"], {}))
    kept = {agent["name"] for agent in agents}
    agents += [agent | {"enabled": False} for name, agent in built_in.items() if name not in kept]


def _deleted_marks(agent: Document, built_in: Document) -> list[str]:
    return [
        mark
        for key, marks in built_in.items()
        if isinstance(marks, list)
        for mark in marks
        if mark.lower() not in map(str.lower, agent.get(key, ()))
    ]


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0014_access")]

    operations = [migrations.RunPython(name_deletions, migrations.RunPython.noop)]
