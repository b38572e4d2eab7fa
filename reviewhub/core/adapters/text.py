"""Text from a forge, made safe to store."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL and lone surrogates, though JSON and git carry both."""
    return _UNSTORABLE.sub("\ufffd", text)


def _storable_or_empty(value: Any) -> Any:
    if value is None:
        return ""
    return storable(value) if isinstance(value, str) else value


# For the fields of a reply, where null means empty.
Text = Annotated[str, BeforeValidator(_storable_or_empty)]
