"""Which apprise URLs may be stored. Each check gives the service's name, or None."""

import re

# No query: apprise's options can name a file or another address to fetch.
_REST = r"(?:[A-Za-z0-9_.:@#/=+-]|%3[Dd])+"
_HOSTED = {
    "Slack": r"slack://|https://hooks\.slack\.com/services/",
    "Discord": r"discord://|https://discord(?:app)?\.com/api/webhooks/",
    "Telegram": r"tgram://",
    "Google Chat": r"gchat://",
    "Webex": r"wxteams://|webex://",
}
HOSTED_SERVICES = ", ".join(_HOSTED)


def hosted_service(address: str) -> str | None:
    """A service that apprise reaches at a fixed host, whatever the address says."""
    return next(
        (name for name, start in _HOSTED.items() if re.fullmatch(f"(?:{start}){_REST}", address)),
        None,
    )


def any_service(address: str) -> str | None:
    shape = re.fullmatch(r"([A-Za-z0-9]{1,32})://\S+", address)
    return hosted_service(address) or (shape[1].lower() if shape else None)
