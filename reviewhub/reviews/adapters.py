"""Reading an uploaded image, of which only the pixels are kept, and scaling one down."""

from io import BytesIO
from typing import IO

from PIL import Image, ImageOps

from reviewhub.reviews.domain.findings import (
    LARGEST_SCREENSHOT,
    MAX_MEGABYTES,
    MAX_PIXELS,
    MEDIA_TYPES,
    Picture,
)

_READ = [media_type.removeprefix("image/").upper() for media_type in MEDIA_TYPES]
# A photograph would grow several times over as a PNG. MPO is a camera's JPEG.
_WRITTEN_AS = {"JPEG": "JPEG", "MPO": "JPEG", "WEBP": "WEBP"}
_TOO_LARGE = f"has more than {MAX_PIXELS // 1_000_000} million pixels. Crop it"


class BadImage(Exception):
    """Its message finishes a sentence that begins with the file's name."""


def read_picture(file: IO[bytes]) -> Picture:
    content = file.read(LARGEST_SCREENSHOT + 1)
    if len(content) > LARGEST_SCREENSHOT:
        raise BadImage(f"is larger than {MAX_MEGABYTES} MB. Crop it, or save it as a JPEG")
    try:
        with Image.open(BytesIO(content), formats=_READ) as image:
            # Opening reads only the header, so nothing has been decompressed yet.
            if image.width * image.height > MAX_PIXELS:
                raise BadImage(_TOO_LARGE)
            return _encoded_afresh(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise BadImage(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise BadImage("is not a PNG, JPEG, GIF or WebP image, or is damaged") from None


def scaled_down(content: bytes, *, longest_side: int) -> Picture:
    with Image.open(BytesIO(content), formats=_READ) as image:
        image.thumbnail((longest_side, longest_side))
        return _encoded_afresh(image)


def _encoded_afresh(image: Image.Image) -> Picture:
    """Re-encodes the image. An animation keeps only its first frame."""
    written_as = _WRITTEN_AS.get(image.format or "", "PNG")
    ImageOps.exif_transpose(image, in_place=True)
    pixels = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels.info = {}
    encoded = BytesIO()
    pixels.save(encoded, written_as, quality=90)
    return Picture(encoded.getvalue(), f"image/{written_as.lower()}", *pixels.size)
