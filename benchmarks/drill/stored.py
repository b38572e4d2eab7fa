"""What ReviewHub's database holds, read with plain SQL. No verdict or tier is read."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime

import psycopg

from benchmarks.drill.ledger import Place

UNREACHABLE = (sqlite3.OperationalError, psycopg.OperationalError)

_REVISIONS = """
    SELECT r.id, p.number, r.sha, r.base_branch, r.is_read
    FROM reviewhub_revision r JOIN reviewhub_pull p ON p.id = r.pull_id
"""
_MOVES = """
    SELECT p.number, r.at, r.revision_id
    FROM reviewhub_ruling r JOIN reviewhub_pull p ON p.id = r.pull_id ORDER BY r.id
"""
_ENDS = """
    SELECT p.number, a.at, NULL
    FROM reviewhub_auditentry a JOIN reviewhub_pull p ON p.id = a.pull_id
    WHERE a.event IN ('pull.closed', 'pull.merged', 'pull.bypassed')
"""
_ACTS = """
    SELECT 'visit', u.username, c.revision_id, '', v.opened_at FROM reviewhub_visit v
        JOIN reviewhub_humancheck c ON c.id = v.human_check_id
        JOIN reviewhub_user u ON u.id = c.reviewer_id
    UNION ALL SELECT 'sign-off', u.username, c.revision_id, '', c.submitted_at
        FROM reviewhub_humancheck c JOIN reviewhub_user u ON u.id = c.reviewer_id
        WHERE c.state = 'signed_off'
    UNION ALL SELECT 'finding', u.username, f.revision_id, f.title, f.raised_at
        FROM reviewhub_finding f JOIN reviewhub_user u ON u.id = f.finder_id
    UNION ALL SELECT 'fix', u.username, 0, f.title, f.resolved_at
        FROM reviewhub_finding f JOIN reviewhub_user u ON u.id = f.resolved_by_id
        WHERE f.state = 'fixed'
    UNION ALL SELECT 'waiver', u.username, w.revision_id, w.reason, w.given_at
        FROM reviewhub_waiver w JOIN reviewhub_user u ON u.id = w.lead_id
"""


@dataclass
class Stored:
    places: dict[int, Place] = field(default_factory=dict)
    # Revisions whose diff was never read. Nothing can be carried from these.
    unread: set[int] = field(default_factory=set)
    # By pull number, oldest first: (since when, the revision held, or None once it has ended).
    held: dict[int, list] = field(default_factory=lambda: defaultdict(list))
    # By (kind, person, revision, text): when each such row was written.
    acts: dict[tuple, list] = field(default_factory=lambda: defaultdict(list))
    webhooks: set[str] = field(default_factory=set)

    def times_of(self, act):
        return self.acts[act.kind, act.person, act.revision_id, act.text]


def read(hub):
    stored = Stored()
    # Revisions come last, so that one made meanwhile cannot be named and yet be missing.
    for number, at, revision_id in _rows(hub, _MOVES) + _rows(hub, _ENDS):
        stored.held[number].append((_seconds(at), revision_id))
    for *key, at in _rows(hub, _ACTS):
        stored.acts[tuple(key)].append(_seconds(at))
    for revision_id, *place, is_read in _rows(hub, _REVISIONS):
        stored.places[revision_id] = Place(*place)
        if not is_read:
            stored.unread.add(revision_id)
    stored.webhooks = {guid for (guid,) in _rows(hub, "SELECT guid FROM reviewhub_delivery")}
    return stored


def pulls(hub):
    """(id, head) by number."""
    rows = _rows(hub, "SELECT number, id, head_sha FROM reviewhub_pull")
    return {number: (pull_id, sha) for number, pull_id, sha in rows}


def pull_id(hub, number):
    """In the repository that was connected first."""
    first = "SELECT min(id) FROM reviewhub_repository"
    query = f"SELECT number, id FROM reviewhub_pull WHERE repository_id = ({first})"
    return dict(_rows(hub, query))[number]


def backlog(hub):
    """Jobs that wait their turn, leaving out those that wait on purpose."""
    purposeful = "failures > 0 OR kind IN ('await_head', 'post_comment', 'notify')"
    return _rows(hub, f"SELECT count(*) FROM reviewhub_work WHERE NOT ({purposeful})")[0][0]


def _rows(hub, query):
    if url := hub.env.get("REVIEWHUB_DATABASE_URL"):
        connection = psycopg.connect(url, connect_timeout=10)
    else:
        connection = sqlite3.connect(
            f"{(hub.data_dir / 'reviewhub.sqlite3').as_uri()}?mode=ro", uri=True
        )
    with closing(connection):
        return connection.execute(query).fetchall()


def _seconds(moment):
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    return moment.timestamp()
