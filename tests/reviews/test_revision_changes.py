from reviewhub.core.domain.diffs import FileChange
from reviewhub.reviews.domain.revision_changes import compare_files


def files(**digests):
    return [FileChange(path, digest=digest) for path, digest in digests.items()]


def test_files_are_compared_by_digest_and_one_without_is_never_called_unchanged():
    earlier = files(same="1", edited="2", gone="3", binary="")
    current = files(same="1", edited="4", new="5", binary="")

    found = {file.path: file.difference for file in compare_files(earlier, current)}

    assert found == {
        "edited": "changed",
        "gone": "dropped",
        "new": "added",
        "binary": "may have changed",
    }
