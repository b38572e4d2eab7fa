from django.urls import include, path

from reviewhub.accounts.web import invitations
from reviewhub.sync import web as sync
from reviewhub.system.web import health

urlpatterns = [
    path("", include("reviewhub.queue.web.views")),
    path("", include("reviewhub.reviews.web.urls")),
    path("contracts/", include("reviewhub.evidence.web.urls")),
    path("reports/", include("reviewhub.reports.web.urls")),
    path("escapes/", include("reviewhub.escapes.web.urls")),
    path("settings/", include("reviewhub.system.web.settings_urls")),
    path("setup/", include("reviewhub.system.web.setup")),
    path("join/", invitations.join, name="join"),
    path("accounts/", include("reviewhub.accounts.web.accounts")),
    path("", include("reviewhub.reviews.web.probe")),
    path("you/record/", include("reviewhub.system.web.own_record")),
    path("you/notifications/", include("reviewhub.notifications.web.notifications")),
    path("hooks/<int:connection_id>/", sync.receive, name="hook"),
    path("ping", health.ping, name="ping"),
    path("healthz", health.healthz, name="healthz"),
]
