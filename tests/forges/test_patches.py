import pytest

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.diffs import FileStatus
from reviewhub.forges.adapters.patches import read_patch

NO_NEWLINE = b"\\ No newline at end of file\n"


def edit(body, place=b"-1 +1"):
    return b"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ " + place + b" @@\n" + body


def only_file(diff):
    (file,) = read_patch(diff).files
    return file


@pytest.mark.parametrize(
    ("names", "path"),
    [
        (b"a/x b/y z.py b/x b/y z.py", "x b/y z.py"),
        (rb'"a/caf\303\251 \"1\".py" "b/caf\303\251 \"1\".py"', 'café "1".py'),
        (rb'"a/caf\351" "b/caf\351"', r"caf\xe9"),
    ],
)
def test_awkward_paths_are_read(names, path):
    assert only_file(b"diff --git " + names + b"\nold mode 100644\nnew mode 100755\n").path == path


def test_changes_that_differ_only_in_invisible_ways_have_different_digests():
    endings = [b"\n", b"\r\n", b"\n" + NO_NEWLINE, b"\xe9\n", b"\xe8\n", b"\0\n", b"\rc\n"]
    diffs = [edit(b"-a\n+b" + ending) for ending in endings]
    diffs.append(diffs[0].replace(b"\n---", b"\nold mode 100644\nnew mode 100755\n---"))

    files = [only_file(diff) for diff in diffs]

    assert len({file.digest for file in files}) == len(diffs)
    assert {(file.additions, file.deletions) for file in files} == {(1, 1)}


def test_line_numbers_and_context_do_not_change_a_digest():
    moved = edit(b"-a\n+b\n context\n" + NO_NEWLINE, b"-8,2 +8,2")
    assert only_file(moved).digest == only_file(edit(b"-a\n+b\n")).digest


def test_lines_that_look_like_headers_are_content():
    file = only_file(edit(b"--- a/x\n+++ b/x\n+diff --git a/x b/x\n", b"-1 +1,2"))
    assert (file.path, file.additions, file.deletions) == ("f", 2, 1)


def test_a_binary_file_is_identified_only_by_its_full_hash():
    binary = b"diff --git a/f b/f\nindex %b..%b 100644\nBinary files a/f and b/f differ\n"
    assert only_file(binary % (b"1" * 7, b"2" * 7)).digest == ""
    assert only_file(binary % (b"1" * 40, b"2" * 40)).digest != ""


def test_a_file_that_becomes_a_link_counts_once():
    removed = b"diff --git a/f b/f\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-a\n"
    added = b"diff --git a/f b/f\nnew file mode 120000\n@@ -0,0 +1 @@\n+target\n"
    assert only_file(removed + added).status is FileStatus.MODIFIED


def test_a_cut_diff_keeps_its_whole_files():
    patch = read_patch(edit(b"-a\n+b\n") + edit(b"-a"), cut_short=True)
    assert (len(patch.files), patch.cut_short) == (1, True)


@pytest.mark.parametrize("diff", [b"<html>", edit(b"-a\n"), edit(b"-a\n+b\n", b"nowhere")])
def test_a_damaged_diff_is_an_error(diff):
    with pytest.raises(ForgeError):
        read_patch(diff)
