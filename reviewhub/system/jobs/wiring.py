"""Connecting each feature's hooks to their receivers."""

from reviewhub.core.actions import hooks
from reviewhub.gate.actions import gate, settings
from reviewhub.naming.actions import code_owners, reviewers
from reviewhub.notifications.actions import notifications
from reviewhub.policy.actions import policies
from reviewhub.queue import actions as queue
from reviewhub.replays.actions import runs as replay_runs
from reviewhub.reports.actions import entries, recounting
from reviewhub.rollout import actions as rollout


def connect_hooks() -> None:
    gate.evaluating.receivers = [replay_runs.follow]
    gate.evaluated.receivers = [
        queue.refresh,
        lambda batch, _: reviewers.enqueue_naming(batch),
        lambda batch, _: notifications.enqueue_notices(batch),
    ]
    hooks.pulls_changed.receivers = [entries.recount_each]
    hooks.escapes_imported.receivers = [recounting.count_or_enqueue_escaped]
    hooks.fix_offered.receivers = [notifications.allow_another_fix_notice]
    hooks.message_failed.receivers = [notifications.enqueue_unsent_notice]
    hooks.person_renamed.receivers = [settings.repost_pull]
    hooks.repository_connected.receivers = [lambda _: policies.version_id_in_force()]
    hooks.repository_added_by_app.receivers = [code_owners.enqueue_read, rollout.enqueue_estimate]
    hooks.repository_added_by_token.receivers = [
        code_owners.enqueue_read,
        rollout.enqueue_first_reading,
    ]
    hooks.audience_changed.receivers = [settings.repost]
