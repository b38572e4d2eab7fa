"""What GitHub tells about an App."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Registration:
    external_id: int
    name: str
    slug: str
    owner: str
    page_url: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Installation:
    external_id: int
    account: str
    is_suspended: bool


@dataclass(frozen=True, slots=True)
class InstallationToken:
    text: str = field(repr=False)
    expires_at: datetime
