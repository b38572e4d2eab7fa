"""Value types for set-up checks and GitHub Apps."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field


class CheckResult(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Permission:
    purpose: str
    # As the forge's own token page names it.
    name: str
    # Without an essential one, the repository is not connected.
    is_essential: bool = False


@dataclass(frozen=True, slots=True)
class PermissionCheck:
    permission: Permission
    answer: CheckResult
    # What to do about it, or why there is no answer.
    advice: str = ""

    @property
    def is_fatal(self) -> bool:
        return self.permission.is_essential and self.answer is CheckResult.NO


@dataclass(frozen=True, slots=True)
class SetupCheck:
    # The alias is the key in the stored JSON.
    permission_checks: Annotated[tuple[PermissionCheck, ...], Field(alias="trials")] = ()
    is_required: CheckResult = CheckResult.UNKNOWN
    has_webhook: CheckResult = CheckResult.UNKNOWN
    # Why no token could make the status required.
    plan_limit: str = ""


class Reachability(StrEnum):
    """Whether a forge can send us webhooks, guessed from its address and ours."""

    LIKELY = "likely"
    # We are on a private address, which a forge calls only if its operator allows that.
    PRIVATE = "private"
    NEVER = "never"


def reach(*, own_url: str, forge_url: str) -> Reachability:
    own, forge = (urlsplit(url).hostname or "" for url in (own_url, forge_url))
    if _is_loopback(own):
        return Reachability.PRIVATE if _is_loopback(forge) else Reachability.NEVER
    if _is_private(own):
        is_hosted = is_hosted_github(forge) or forge == "gitlab.com"
        return Reachability.NEVER if is_hosted else Reachability.PRIVATE
    return Reachability.LIKELY


def is_this_machine_only(url: str) -> bool:
    return _is_loopback(urlsplit(url).hostname or "")


def is_hosted_github(host: str) -> bool:
    return host in ("github.com", "www.github.com") or host.endswith(".ghe.com")


@dataclass(frozen=True, slots=True)
class AppRegistration:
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


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.split(".")[-1] == "localhost"


def _is_private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal", ".lan"))
