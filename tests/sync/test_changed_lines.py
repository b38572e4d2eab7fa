"""A revision's changed lines are kept with their numbers, within limits, and not for ever."""

from reviewhub.core.domain.diffs import FileStatus, read_file_change, within_storage_limit
from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.models import RevisionLines
from reviewhub.system.actions.maintenance import prune_some


def lines_of(hub, number):
    (files,) = files_with_lines([hub.pull(number).current])
    return {file.path: file.lines for file in files}


def test_lines_are_kept_and_an_open_pull_without_them_is_read_again(hub, reviewer):
    number = hub.ready_pull(files={"src/auth/a.py": "A = 1\nB = 2\n"})
    reviewer.check(number)
    expected = {"src/auth/a.py": ((True, 1, "A = 1"), (True, 2, "B = 2"))}
    assert lines_of(hub, number) == expected
    RevisionLines.objects.all().delete()

    hub.poll()

    assert lines_of(hub, number) == expected
    assert (hub.pull(number).revisions.count(), hub.status(number)) == (1, "success")


def test_the_lines_of_a_replaced_revision_are_pruned(hub, forge):
    number = hub.ready_pull(files={"src/a.py": "A = 1\n"})
    forge.push(number, {"src/a.py": "A = 2\n"})
    hub.poll()

    prune_some()

    assert RevisionLines.objects.count() == 1
    assert lines_of(hub, number) == {"src/a.py": ((True, 1, "A = 2"),)}


def test_what_is_past_a_limit_is_marked_as_cut_short():
    def file(lines):
        return read_file_change(path="a.py", status=FileStatus.ADDED, lines=lines)

    many, long, fits = file(["+a"] * 5001), file(["+" + "a" * 2001]), file(["+" + "a" * 2000])
    assert (len(many.lines), many.additions, len(long.lines[0].text)) == (5000, 5001, 2000)
    assert [each.lines_cut_short for each in (many, long, fits)] == [True, True, False]

    large, small = within_storage_limit([file(["+" + "a" * 1000] * 1000), fits])
    assert (large.lines, large.lines_cut_short, small.lines) == ((), True, fits.lines)
