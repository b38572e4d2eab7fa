"""What a finding's screenshots may be."""

import hashlib
from dataclasses import dataclass

MOST_PER_FINDING = 4
MOST_MEGABYTES = 10
MOST_BYTES = MOST_MEGABYTES * 1024 * 1024
# Room for an 8K display, or a long page. Decoding takes four bytes a pixel.
MOST_PIXELS = 40_000_000
MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
TOO_MANY = f"A finding takes {MOST_PER_FINDING} screenshots at most."


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that we encoded ourselves."""

    content: bytes
    media_type: str
    width: int
    height: int

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()
