"""A commit's files as `git archive` packs them."""

import io
import tarfile

from tests.forges.loopback import Response


def archive_response(commit, top):
    packed = io.BytesIO()
    headers = {"comment": commit.sha}
    with tarfile.open(fileobj=packed, mode="w:gz", pax_headers=headers) as archive:
        folder = tarfile.TarInfo(top)
        folder.type, folder.mode = tarfile.DIRTYPE, 0o775
        archive.addfile(folder)
        for path, content in sorted(commit.tree.items()):
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size = len(content)
            member.mode = 0o775 if commit.modes.get(path) == "100755" else 0o664
            archive.addfile(member, io.BytesIO(content))
    return Response(200, packed.getvalue(), {"Content-Type": "application/octet-stream"})


def files_in(packed):
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:gz") as archive:
        return {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
