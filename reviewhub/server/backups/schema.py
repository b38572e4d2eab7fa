"""The tables as they stand after some of the migrations."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

APP = "reviewhub"
SECOND_FACTORS = "mfa"
# What a server leaves behind when it has started and nobody has used it.
_FILLED_BY_STARTING = {
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "django_session",
    "reviewhub_cache",
    "reviewhub_invitation",
    "reviewhub_policyversion",
    "reviewhub_runner",
    "reviewhub_site",
    "reviewhub_work",
}


class Schema:
    def __init__(self, migrations: Collection[str]) -> None:
        self._loader = MigrationLoader(None)
        self._nodes = self._loader.graph.node_map
        self.migrations = sorted(migrations)
        self.unknown = [name for name in self.migrations if (APP, name) not in self._nodes]

    @classmethod
    def of_database(cls) -> "Schema":
        applied = MigrationRecorder(connection).applied_migrations()
        return cls([name for app, name in applied if app == APP])

    @property
    def is_current(self) -> bool:
        return self.migrations == sorted(name for app, name in self._nodes if app == APP)

    def latest(self) -> list[tuple[str, str]]:
        """Those that none of the others depends on."""
        keys = [(APP, name) for name in self.migrations]
        earlier = {parent.key for key in keys for parent in self._nodes[key].parents}
        return [key for key in keys if key not in earlier]

    def models(self) -> dict[str, type[Model]]:
        """By the name of the table."""
        apps = self._loader.project_state(self.latest()).apps
        every = apps.get_models(include_auto_created=True)
        ours = [each for each in every if each._meta.app_label in (APP, SECOND_FACTORS)]
        return {each._meta.db_table: each for each in sorted(ours, key=lambda m: m._meta.db_table)}


def table_in_use() -> str | None:
    """The first table that holds somebody's data."""
    with connection.cursor() as cursor:
        for table in sorted(set(connection.introspection.table_names()) - _FILLED_BY_STARTING):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                return table
    return None


def lock(tables: Collection[str], mode: str) -> None:
    """SQLite needs none: a reader keeps its snapshot, and a writer has the file to itself."""
    if tables and connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                f"LOCK {', '.join(map(connection.ops.quote_name, tables))} IN {mode} MODE"
            )
