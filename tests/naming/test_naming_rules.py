from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.naming.domain import code_owners
from reviewhub.naming.domain.choice import Candidate, choose
from reviewhub.naming.domain.turns import TurnStep, after_working_time, next_step

GITHUB = """# Sample
*\t@all
*.js @Web dev@example.com # not @this
/docs/* @docs
/apps/free
/app/[id]/ @routes
!*.md @never
"""
GITLAB = """* @all
!*.lock
[Docs][2] @writers
guide/intro.md
my\\ notes/ @notes
^[docs]
/guide/intro.md @last
"""
GITEA = r""".*\\.go @go # not @this
!src/.* @outside
( @broken
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n")])
@pytest.mark.parametrize(
    ("kind", "text", "path", "owners"),
    [
        ("github", GITHUB, "a/b.js", "@web dev@example.com"),
        ("github", GITHUB, "docs/a.md", "@docs"),
        ("github", GITHUB, "docs/deep/a.md", "@all"),
        ("github", GITHUB, "apps/free/a.py", ""),
        ("github", GITHUB, "app/[id]/page.py", "@routes"),
        ("gitlab", GITLAB, "x/guide/intro.md", "@all @writers"),
        ("gitlab", GITLAB, "guide/intro.md", "@all @last"),
        ("gitlab", GITLAB, "my notes/a.lock", "@notes"),
        ("gitea", GITEA, "cmd/a.go", "@go @outside"),
        ("gitea", GITEA, "src/ago", ""),
    ],
)
def test_each_forge_has_its_own_syntax(kind, text, path, owners, saved):
    assert code_owners.parse(saved(text), ForgeKind(kind)).of(path) == set(owners.split())


def test_a_team_matches_by_name_and_a_login_is_no_team():
    person = {"logins": (), "email": "", "teams": ["Web Shop"]}
    assert code_owners.is_among({"@acme/web-shop"}, **person)
    assert not code_owners.is_among({"@web-shop"}, **person)


@pytest.mark.parametrize(("waiting", "chosen"), [(1, 1), (3, 2)])
def test_knowing_the_files_outweighs_a_little_load(waiting, chosen):
    people = [Candidate(1, waiting=waiting, owned=4), Candidate(2)]
    assert choose(people, files=4, seed=0).id == chosen


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2026-03-03T15:00+01:00", "2026-03-04T15:00+01:00"),
        # The clocks change on these two Sundays.
        ("2026-03-27T15:00+01:00", "2026-03-30T15:00+02:00"),
        ("2026-10-23T15:00+02:00", "2026-10-26T15:00+01:00"),
        # Still Friday in UTC.
        ("2026-03-07T00:30+01:00", "2026-03-10T00:00+01:00"),
    ],
)
def test_a_working_day(start, end):
    day, zone = timedelta(days=1), ZoneInfo("Europe/Berlin")
    assert after_working_time(datetime.fromisoformat(start), day, zone) == datetime.fromisoformat(
        end
    )


def test_the_reminder_comes_first_and_the_moves_end():
    since, now = datetime(2026, 3, 2, tzinfo=UTC), datetime(2026, 3, 12, tzinfo=UTC)
    late = {"since": since, "now": now, "zone": UTC}
    reminded = since + timedelta(hours=20)
    assert next_step(reminded_at=None, moves=0, **late) is TurnStep.REMIND
    assert next_step(reminded_at=reminded, moves=2, **late) is TurnStep.MOVE
    assert next_step(reminded_at=reminded, moves=3, **late) is TurnStep.WAIT
