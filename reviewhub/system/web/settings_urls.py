from django.urls import path

from reviewhub.accounts.web import people, posting_apps, providers, teams, tokens
from reviewhub.environments.web import bunnyshell, previews
from reviewhub.forges.web import github_apps
from reviewhub.intent import web as intent
from reviewhub.notifications.web import channels
from reviewhub.policy.web import agents, checklist, overrides, rules, tiers, versions
from reviewhub.recipes.web import settings as recipes
from reviewhub.replays.web import runs as replay_runs
from reviewhub.reports.web import settings
from reviewhub.rollout import web as rollout
from reviewhub.sync import web as sync
from reviewhub.system.web import audit, health, repositories

app_name = "settings"

# One module for each tab in templates/core/settings_tabs.html.
urlpatterns = [
    *repositories.urlpatterns,
    *rollout.urlpatterns,
    *health.urlpatterns,
    *previews.urlpatterns,
    *recipes.urlpatterns,
    *replay_runs.settings_urlpatterns,
    *github_apps.urlpatterns,
    path("github-app/webhook/", sync.receive_for_app, name="github_app_webhook"),
    *bunnyshell.urlpatterns,
    *intent.urlpatterns,
    *providers.urlpatterns,
    *posting_apps.urlpatterns,
    *agents.urlpatterns,
    *checklist.urlpatterns,
    *overrides.urlpatterns,
    *rules.urlpatterns,
    *tiers.urlpatterns,
    *versions.urlpatterns,
    *people.urlpatterns,
    *teams.urlpatterns,
    *tokens.urlpatterns,
    *channels.urlpatterns,
    *settings.urlpatterns,
    *audit.urlpatterns,
]
