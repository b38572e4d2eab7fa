"""Repacking a forge's archive, so that its paths start at the checkout's root."""

import tarfile
import zlib
from typing import IO

from reviewhub.core.adapters.errors import ForgeUnavailable, TooLarge

MAX_BYTES = 100 * 1000**2
MAX_UNPACKED_BYTES = 1000**3
MAX_ENTRIES = 100_000
TOO_LARGE = (
    f"The commit's files are too large. The most is {MAX_BYTES // 1000**2} MB packed, "
    f"{MAX_UNPACKED_BYTES // 1000**3} GB unpacked and {MAX_ENTRIES:,} files."
)


def repack(source: IO[bytes], target: IO[bytes]) -> None:
    try:
        with (
            tarfile.open(fileobj=source, mode="r:gz") as packed,
            tarfile.open(fileobj=target, mode="w:gz", compresslevel=1) as repacked,
        ):
            members = _within_limits(packed)
            top = _top_folder(members)
            for member in members:
                if f"{member.name}/" != top:
                    content = packed.extractfile(member) if member.isfile() else None
                    # A long path is also kept in this header, which would outrank the new name.
                    member.name, member.pax_headers = member.name.removeprefix(top), {}
                    repacked.addfile(member, content)
    except (tarfile.TarError, zlib.error, EOFError):
        raise ForgeUnavailable("The forge sent an archive that cannot be read.") from None


def _within_limits(packed: tarfile.TarFile) -> list[tarfile.TarInfo]:
    members, size = [], 0
    for member in packed:
        members.append(member)
        size += member.size
        if size > MAX_UNPACKED_BYTES or len(members) > MAX_ENTRIES:
            raise TooLarge(TOO_LARGE)
    return members


def _top_folder(members: list[tarfile.TarInfo]) -> str:
    """Every forge adds one, unless Gitea has been told not to."""
    tops = {member.name.partition("/")[0] for member in members}
    is_one_file = len(members) == 1 and members[0].name in tops and not members[0].isdir()
    return f"{tops.pop()}/" if len(tops) == 1 and not is_one_file else ""
