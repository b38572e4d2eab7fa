"""What ReviewHub's database holds, read with plain SQL. No verdict or tier is read."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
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
    FROM reviewhub_ruling r JOIN reviewhub_pull p ON p.id = r.pull_id
    WHERE {where} ORDER BY r.id
"""
_ENDS = """
    SELECT p.number, a.at, NULL
    FROM reviewhub_auditentry a JOIN reviewhub_pull p ON p.id = a.pull_id
    WHERE a.event IN ('pull.closed', 'pull.merged', 'pull.bypassed') AND {where}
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
    UNION ALL SELECT 'message', u.username, c.revision_id, '', m.requested_at
        FROM reviewhub_agentmessage m JOIN reviewhub_humancheck c ON c.id = m.human_check_id
        JOIN reviewhub_user u ON u.id = c.reviewer_id
    UNION ALL SELECT 'issue', u.username, 0, f.title, i.requested_at
        FROM reviewhub_followup i JOIN reviewhub_finding f ON f.id = i.finding_id
        JOIN reviewhub_user u ON u.id = i.requested_by_id
    UNION ALL SELECT 'second check', u.username, s.revision_id, '', s.done_at
        FROM reviewhub_secondcheck s JOIN reviewhub_user u ON u.id = s.checker_id
        WHERE s.state = 'done'
    -- After the merge, what a second check finds is not filed as a finding.
    UNION ALL SELECT 'finding', u.username, s.revision_id, f.title, s.asked_at
        FROM reviewhub_secondfinding f JOIN reviewhub_secondcheck s ON s.id = f.second_check_id
        JOIN reviewhub_user u ON u.id = s.checker_id WHERE f.finding_id IS NULL
"""
_PULLS = "reviewhub_pull p JOIN reviewhub_repository r ON r.id = p.repository_id"
_WORK = {
    "messages": """
        SELECT p.number, m.state, m.failure FROM reviewhub_agentmessage m
        JOIN reviewhub_humancheck c ON c.id = m.human_check_id
        JOIN reviewhub_pull p ON p.id = c.pull_id
    """,
    "issues": """
        SELECT f.title, i.state, i.failure
        FROM reviewhub_followup i JOIN reviewhub_finding f ON f.id = i.finding_id
    """,
    "named": f"""
        SELECT r.path, p.number, u.username FROM {_PULLS}
        LEFT JOIN reviewhub_involvement i ON i.pull_id = p.id AND i.named_at IS NOT NULL
        LEFT JOIN reviewhub_user u ON u.id = i.reviewer_id
        WHERE p.state = 'open' AND p.stage = 'ready'
    """,
    "environments": """
        SELECT number, state, sha FROM reviewhub_environment
        WHERE source = 'recipe' AND state != 'gone'
    """,
    "builds": """
        SELECT p.number FROM reviewhub_environmentjob j JOIN reviewhub_pull p ON p.id = j.pull_id
    """,
    "unplayed": """
        SELECT p.number FROM reviewhub_replayrun x JOIN reviewhub_finding f ON f.id = x.finding_id
        JOIN reviewhub_pull p ON p.id = f.pull_id
        WHERE x.result = '' AND f.state = 'open' AND p.state = 'open'
    """,
    "code_owners": """
        SELECT r.path, c.text FROM reviewhub_repository r
        LEFT JOIN reviewhub_codeownersfile c ON c.repository_id = r.id
    """,
    "failing": "SELECT kind, key, last_error FROM reviewhub_work WHERE failures > 0",
}
# A finished job leaves no row, and most are too quick to be seen by looking now and then.
_ON_A_LEASE = """
    CREATE TRIGGER drill_run AFTER UPDATE OF lease ON reviewhub_work
    FOR EACH ROW WHEN (NEW.lease != '')
"""
_NOTE_RUN = "INSERT INTO drill_runs VALUES (NEW.kind);"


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


@dataclass
class Work:
    """What the jobs have made of what was asked, as the rows of `_WORK`."""

    messages: Sequence[tuple] = ()
    issues: Sequence[tuple] = ()
    # A ready pull for which nobody is named has one row, with None.
    named: Sequence[tuple] = ()
    environments: Sequence[tuple] = ()
    builds: Sequence[tuple] = ()
    unplayed: Sequence[tuple] = ()
    code_owners: Sequence[tuple] = ()
    failing: Sequence[tuple] = ()


def read(hub, path):
    stored = Stored()
    where = f"p.repository_id = {repository_id(hub, path)}"
    turns = [row for query in (_MOVES, _ENDS) for row in _rows(hub, query.format(where=where))]
    # Revisions come last, so that one made meanwhile cannot be named and yet be missing.
    for number, at, revision_id in turns:
        stored.held[number].append((_seconds(at), revision_id))
    for *key, at in _rows(hub, _ACTS):
        stored.acts[tuple(key)].append(_seconds(at))
    for revision_id, *place, is_read in _rows(hub, _REVISIONS):
        stored.places[revision_id] = Place(*place)
        if not is_read:
            stored.unread.add(revision_id)
    stored.webhooks = {guid for (guid,) in _rows(hub, "SELECT guid FROM reviewhub_delivery")}
    return stored


def work(hub):
    return Work(**{name: _rows(hub, query) for name, query in _WORK.items()})


def note_runs(hub):
    """Has the database write down the kind of each job that a worker takes."""
    trigger = f"{_ON_A_LEASE} BEGIN {_NOTE_RUN} END"
    if hub.postgres:
        trigger = f"""
            CREATE FUNCTION drill_run() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN {_NOTE_RUN} RETURN NULL; END $$;
            {_ON_A_LEASE} EXECUTE FUNCTION drill_run()
        """
    with closing(_connect(hub, mode="rw")) as connection:
        connection.execute("CREATE TABLE drill_runs (kind text)")
        connection.execute(trigger)
        connection.commit()


def runs(hub):
    return Counter(dict(_rows(hub, "SELECT kind, count(*) FROM drill_runs GROUP BY kind")))


def second_checks(hub):
    """Those that wait: (repository, number, pull's id, revision's id, checker)."""
    query = f"""
        SELECT r.path, p.number, p.id, s.revision_id, u.username FROM {_PULLS}
        JOIN reviewhub_secondcheck s ON s.pull_id = p.id
        JOIN reviewhub_user u ON u.id = s.checker_id WHERE s.state = 'asked'
    """
    return _rows(hub, query)


def repository_id(hub, path):
    return dict(_rows(hub, "SELECT path, id FROM reviewhub_repository"))[path]


def pulls(hub):
    """(id, head) by (repository, number)."""
    rows = _rows(hub, f"SELECT r.path, p.number, p.id, p.head_sha FROM {_PULLS}")
    return {(path, number): (pull_id, sha) for path, number, pull_id, sha in rows}


def pull_id(hub, number):
    """In the repository that was connected first."""
    first = "SELECT min(id) FROM reviewhub_repository"
    query = f"SELECT number, id FROM reviewhub_pull WHERE repository_id = ({first})"
    return dict(_rows(hub, query))[number]


def backlog(hub):
    """Jobs that wait their turn, leaving out those that wait on purpose."""
    purposeful = """failures > 0 OR kind IN (
        'await_head', 'post_comment', 'notify', 'send_agent_messages', 'file_issue', 'watch_replays'
    )"""
    return _rows(hub, f"SELECT count(*) FROM reviewhub_work WHERE NOT ({purposeful})")[0][0]


def _rows(hub, query):
    with closing(_connect(hub, mode="ro")) as connection:
        return connection.execute(query).fetchall()


def _connect(hub, *, mode):
    if url := hub.env.get("REVIEWHUB_DATABASE_URL"):
        return psycopg.connect(url, connect_timeout=10)
    return sqlite3.connect(f"{hub.database.as_uri()}?mode={mode}", uri=True)


def _seconds(moment):
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    return moment.timestamp()
