"""What runs when something changes."""

from reviewhub.core.actions import hooks
from reviewhub.gate.actions import disclosure, gate
from reviewhub.notifications.actions import notifications
from reviewhub.policy.actions import policies
from reviewhub.queue.actions import involvements
from reviewhub.reports.actions import recounting, report_entries
from reviewhub.rollout.actions import estimates


def connect_hooks() -> None:
    gate.evaluated.receivers = [
        involvements.refresh,
        lambda batch, _: notifications.owe_notices(batch),
    ]
    hooks.pulls_changed.receivers = [report_entries.recount_each]
    hooks.escapes_imported.receivers = [recounting.count_or_owe_escaped]
    hooks.fix_offered.receivers = [notifications.allow_another_fix_notice]
    hooks.person_renamed.receivers = [disclosure.repost_pull]
    hooks.repository_connected.receivers = [lambda _: policies.version_id_in_force()]
    hooks.repository_added_by_app.receivers = [estimates.owe_estimate]
    hooks.audience_changed.receivers = [disclosure.repost]
