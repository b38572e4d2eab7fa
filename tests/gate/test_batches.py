"""Evaluating many pulls at once gives exactly what evaluating each by itself does."""

import re
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from random import Random

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from reviewhub.config import clock
from reviewhub.core.actions import locks
from reviewhub.core.actions.errors import Refused
from reviewhub.gate.actions import gate, overrides
from reviewhub.gate.jobs import statuses
from reviewhub.models import (
    AuditEntry,
    PendingJob,
    Pull,
    ReportEntry,
    ReportTally,
    Repository,
    VerdictHistory,
)
from reviewhub.models.notifications import Occasion
from reviewhub.models.pulls import Involvement
from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import default_policy
from tests.reports.random_history import RandomHistory
from tests.statements import sql_of

pytestmark = pytest.mark.postgres


WRITTEN = (
    Pull,
    VerdictHistory,
    Involvement,
    Occasion,
    PendingJob,
    AuditEntry,
    ReportEntry,
    ReportTally,
)


def test_a_batch_agrees_with_one_pull_at_a_time(db, monkeypatch):
    monkeypatch.setattr(statuses, "MIN_BATCH_SIZE", 4)
    history = busy_team()
    assert len(verdicts()) >= 3
    policy, admin = default_policy(), history.admin
    stricter = [each.model_copy(update={"min_score": each.min_score // 4}) for each in policy.tiers]

    with clock.fixed_at(history.now + timedelta(hours=1)):
        policies.save_policy(policy=policy.model_copy(update={"tiers": (*stricter,)}), author=admin)
        evaluate_both_ways()
        unpaused = verdicts()

        overrides.pause_gate(reason="An outage", length=timedelta(hours=1), actor=admin)
        evaluate_both_ways()
        assert not {"waiting", "blocked"} & set(verdicts())

        overrides.end_pause(actor=admin)
        evaluate_both_ways()
        assert verdicts() == unpaused

        # With nothing new, only jobs for the comments that were never posted are written.
        PendingJob.objects.all().delete()
        with CaptureQueriesContext(connection) as queries:
            in_batches()
        statements = "\n".join(sql_of(queries))
        assert set(re.findall(r"(?:INSERT INTO|UPDATE) \W?(reviewhub_\w+)", statements)) == {
            PendingJob._meta.db_table
        }
        assert set(PendingJob.objects.values_list("kind", flat=True)) == {
            "post_comment",
            "name_reviewers",
        }


def busy_team():
    """Open pulls with sign-offs, findings, pushes, waivers and evidence among them."""
    history = RandomHistory(Random(1))
    rarer = [history.push, history.waive, history.upload_mutants, history.settle_a_finding]
    looks = [history.look_and_sign, history.look_and_find]
    for step in [history.open_a_pull] * 14 + (looks * 2 + rarer) * 2:
        history.now += timedelta(hours=1)
        with clock.fixed_at(history.now), suppress(Refused):
            step()
    return history


def evaluate_both_ways():
    PendingJob.objects.all().delete()
    before = stored()
    with transaction.atomic():
        for pull in Pull.objects.all():
            gate.refresh(locks.pull(pull), rescore=True)
        one_at_a_time = stored()
        transaction.set_rollback(True)
    assert stored() == before != one_at_a_time

    in_batches()

    assert stored() == one_at_a_time


def in_batches():
    for repository in Repository.objects.all():
        statuses.reevaluate_repository(None, repository)


def verdicts():
    return Counter(Pull.objects.values_list("verdict", flat=True))


def stored():
    """Without the ids of new rows, which depend on the order of writing."""
    # A batch has its reviewers named by one job, not by one for each pull.
    return {
        table.__name__: sorted(
            repr(row | {"id": None})
            for row in table.objects.values()
            if row.get("kind") != "name_reviewers"
        )
        for table in WRITTEN
    }
