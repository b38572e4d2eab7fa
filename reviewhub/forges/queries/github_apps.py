"""GitHub Apps and their installations, as the settings show them."""

from dataclasses import dataclass

from django.db.models import Count, Q

from reviewhub.models import Connection, Work
from reviewhub.models.github_apps import GitHubApp


@dataclass(frozen=True, slots=True)
class AppState:
    app: GitHubApp
    # Each has `repository_count`.
    installations: list[Connection]
    # Owed, if the installations are about to be read or could not be.
    reading: Work | None


def app_states(*, job: str) -> list[AppState]:
    owed = {row.key: row for row in Work.objects.filter(kind=job)}
    count = Count("repositories", filter=Q(repositories__removed_at=None))
    return [
        AppState(
            app,
            list(app.installations.annotate(repository_count=count).order_by("-pk")),
            owed.get(str(app.pk)),
        )
        for app in GitHubApp.objects.order_by("pk")
    ]
