import gzip
import io
import tarfile

import pytest

from reviewhub.runner.proxy.static_archive import BadStaticArchive, unpack_static


def archive_of(*entries):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, kind in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, ".."
            archive.addfile(entry)
    return io.BytesIO(packed.getvalue())


def test_only_the_folders_regular_files_are_written(tmp_path):
    files = ["site/a/index.html", "site2/other", "site/../../out", str(tmp_path / "absolute")]
    links = [("site/link", tarfile.SYMTYPE), ("site/hard", tarfile.LNKTYPE)]
    archive = archive_of(*links, *((name, tarfile.REGTYPE) for name in files))

    unpack_static(archive, tmp_path / "into", folder="./site/")

    written = [path for path in tmp_path.rglob("*") if path.is_symlink() or not path.is_dir()]
    assert written == [tmp_path / "into/site/a/index.html"]


def test_a_huge_file_is_refused_before_it_is_written(tmp_path):
    entry = tarfile.TarInfo("huge")
    entry.size = 2 * 1024**3

    with pytest.raises(BadStaticArchive, match="more than 1 GB"):
        unpack_static(io.BytesIO(gzip.compress(entry.tobuf())), tmp_path, folder=".")
    assert list(tmp_path.iterdir()) == []
