"""The forms that a recipe's paths and names must have. Each check returns its value."""

import posixpath
import re

_IMAGE = re.compile(
    r"([a-zA-Z0-9][a-zA-Z0-9.-]*(:[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*"
    r"(:[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127})?(@sha256:[0-9a-f]{64})?"
)
# Podman reads these as a way to load an image from the runner's own disk.
_TRANSPORTS = {"dir", "oci", "oci-archive", "docker-archive", "docker-daemon", "sif", "tarball"}
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
# A colon or a comma would start a new field in an engine's options.
_NOT_IN_PATHS = re.compile(r'[\x00-\x1f\x7f\\:,"]')


class InvalidRecipe(ValueError):
    pass


def checkout_path(text: str) -> str:
    """Normalised. A symbolic link can still lead out, so whoever opens it must resolve it."""
    path = posixpath.normpath(text or ".")
    if path.startswith(("/", "~")) or path.split("/")[0] == "..":
        raise InvalidRecipe(f"“{text}” is outside the checkout. Start at the repository's root.")
    if path.startswith("-"):
        raise InvalidRecipe(f"“{text}” cannot start with a dash.")
    return _plain_path(path)


def container_path(text: str) -> str:
    if not text.startswith("/"):
        raise InvalidRecipe(f"“{text}” must be a whole path in the container, such as /data.")
    return _plain_path(posixpath.normpath(text))


def image_name(text: str) -> str:
    transport, colon, _ = text.partition(":")
    is_transport = colon and (transport in _TRANSPORTS or transport == "containers-storage")
    if len(text) > 255 or is_transport or ".." in text or not _IMAGE.fullmatch(text):
        raise InvalidRecipe(f"“{text[:80]}” is not an image's name. Write it like python:3.13.")
    return text


def variable_name(text: str) -> str:
    if not _VARIABLE.fullmatch(text):
        raise InvalidRecipe(
            f"“{text[:80]}” is not a variable's name. "
            "Use letters, digits and _, and do not start with a digit."
        )
    return text


def _plain_path(path: str) -> str:
    if len(path) > 255:
        raise InvalidRecipe("A path can be 255 characters long at most.")
    if _NOT_IN_PATHS.search(path):
        raise InvalidRecipe(f"“{path}” cannot hold a colon, comma, quote or backslash.")
    return path
