import pytest
from django.core.management import CommandError

from reviewhub.escapes.actions import escapes
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState
from reviewhub.escapes.queries.escapes import today
from reviewhub.models import AuditEntry, Escape
from tests.stories.merges import merged_pull


def test_a_dry_run_then_an_import_then_the_same_again(run, hub, reviewer, lead, tmp_path):
    pull = merged_pull(hub)
    name, day = f"{pull.repository.path}#{pull.number}", today()
    for title in ("Suggested", "Dismissed"):
        escape, _ = escapes.record(
            pull=pull, title=title, found_on=day, source=EscapeSource.BROWSER, actor=reviewer.user
        )
    escapes.decide(escape=escape, state=EscapeState.DISMISSED, actor=lead.user)
    file = tmp_path / "bugs.csv"
    file.write_text(
        "pull,found_on,title,severity\n"
        f"{name},{day},Total \x1b[2Jis off,Critical\n{name},{day},Suggested\n"
        f"{name},{day},Dismissed\n{name},{day},suggested\n"
    )
    counted = Escape.objects.filter(state=EscapeState.CONFIRMED)
    logged = AuditEntry.objects.count()

    printed = run("escapes", "import", file, "--dry-run")
    assert f"Row 2: {name} | {day} | blocker | Total \\x1b[2Jis off | new" in printed
    assert (counted.count(), AuditEntry.objects.count()) == (0, logged)

    assert run("escapes", "import", file) == (
        "Imported: 1 new, 1 confirming a suggestion, 1 dismissed earlier, "
        "1 repeating a row above.\n"
    )
    logged = AuditEntry.objects.count()
    assert "0 new, 2 already recorded" in run("escapes", "import", file)
    assert (counted.count(), Escape.objects.count(), AuditEntry.objects.count()) == (2, 3, logged)


def test_all_problems_are_listed_and_nothing_is_half_imported(run, hub, tmp_path, capsys):
    pull = merged_pull(hub)
    path, day = pull.repository.path, today()
    file = tmp_path / "bugs.csv"
    file.write_text(
        f"pull,found_on,title,link\n{path}#{pull.number},{day},Fine\n"
        f"{path}#999,{day},Unknown\n{path}#{pull.number},03/04/2020,Early,ticket 7\n"
    )

    with pytest.raises(CommandError, match=r"Nothing was imported.* 3 problems.*--date-order"):
        run("escapes", "import", file)
    unknown, ambiguous, link = capsys.readouterr().err.splitlines()
    assert unknown.startswith("Row 3:")
    assert "999" in unknown
    assert ambiguous.startswith("Row 4: “03/04/2020” is ambiguous")
    assert link.startswith("Row 4: The link")

    with pytest.raises(CommandError):
        run("escapes", "import", file, "--date-order", "dmy")
    assert "Row 4: 2020-04-03 is before" in capsys.readouterr().err
    assert not Escape.objects.exists()
