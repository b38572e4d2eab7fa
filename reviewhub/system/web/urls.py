from django.urls import include, path

from reviewhub.accounts.web import joining
from reviewhub.escapes.web import editing as escape_editing
from reviewhub.escapes.web import importing, pages
from reviewhub.evidence.web import editing as contract_editing
from reviewhub.evidence.web import register, signing
from reviewhub.naming import web as naming
from reviewhub.replays.web import findings as replays
from reviewhub.replays.web import runs as replay_runs
from reviewhub.reviews.web import (
    checks,
    companion,
    findings,
    follow_ups,
    intent,
    page,
    path_checks,
    recipe_environments,
    try_links,
    visits,
)
from reviewhub.second_checks.web import checking as second_checks
from reviewhub.second_checks.web import settings as second_check_settings
from reviewhub.sync import web as sync
from reviewhub.system.web import liveness

_contracts = [*register.urlpatterns, *contract_editing.urlpatterns, *signing.urlpatterns]
_escapes = [*pages.urlpatterns, *escape_editing.urlpatterns, *importing.urlpatterns]

urlpatterns = [
    path("", include("reviewhub.queue.web.views")),
    *visits.urlpatterns,
    *recipe_environments.urlpatterns,
    *try_links.urlpatterns,
    *checks.urlpatterns,
    *findings.urlpatterns,
    *follow_ups.urlpatterns,
    *replays.urlpatterns,
    *replay_runs.urlpatterns,
    *intent.urlpatterns,
    *page.urlpatterns,
    *naming.urlpatterns,
    *path_checks.urlpatterns,
    *companion.urlpatterns,
    *second_checks.urlpatterns,
    *second_check_settings.urlpatterns,
    path("contracts/", include((_contracts, "contracts"))),
    path("reports/", include("reviewhub.reports.web.urls")),
    path("escapes/", include((_escapes, "escapes"))),
    path("settings/", include("reviewhub.system.web.settings_urls")),
    path("setup/", include("reviewhub.system.web.setup")),
    path("join/", joining.join, name="join"),
    path("accounts/", include("reviewhub.accounts.web.accounts")),
    path("", include("reviewhub.reviews.web.probe")),
    path("you/record/", include("reviewhub.system.web.own_record")),
    path("you/notifications/", include("reviewhub.notifications.web.notifications")),
    path("hooks/<int:connection_id>/", sync.receive, name="hook"),
    path("ping", liveness.ping, name="ping"),
    path("healthz", liveness.healthz, name="healthz"),
]
