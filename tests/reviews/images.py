"""Sample images, as a browser would send them."""

from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def image_bytes(kind="PNG", size=(40, 20), colour="red", mode="RGB", **options):
    encoded = BytesIO()
    Image.new(mode, size, colour).save(encoded, kind, **options)
    return encoded.getvalue()


def upload(content=None, name="shot.png", **details):
    content = image_bytes(**details) if content is None else content
    return SimpleUploadedFile(name, content, "image/png")
