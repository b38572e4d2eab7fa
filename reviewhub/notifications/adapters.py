"""Posting to a chat service, through apprise."""

import logging

from reviewhub.notifications.domain import Message

# Each chat service has its own markup and escapes, but all show look-alike characters as text.
_LOOK_ALIKES = str.maketrans(
    {"@": "\uff20", "<": "\u2039", ">": "\u203a", "[": "\uff3b", "]": "\uff3d", "`": "'"}
)


class ChatError(Exception):
    """Never holds the address, nor the service's reply, which may repeat it."""


class UnusableAddress(ChatError):
    pass


def post(address: str, message: Message) -> None:
    # Here, because its plugins take tens of megabytes that most installations never need.
    import apprise

    # Its log lines quote addresses.
    logging.getLogger("apprise").propagate = False
    logging.getLogger("apprise").addHandler(logging.NullHandler())

    client = apprise.Apprise(asset=apprise.AppriseAsset(app_id="ReviewHub", http_redirects=False))
    service = apprise.Apprise.instantiate(address, asset=client.asset)
    if service is None or not client.add(service):
        raise UnusableAddress("The address is incomplete, or names no known service. Replace it.")
    lines = [*map(_inert, message.lines), message.link, f"Turn these off: {message.opt_out_link}"]
    if not client.notify(
        title=_inert(message.subject), body="\n".join(lines), body_format=apprise.NotifyFormat.TEXT
    ):
        raise ChatError("The chat service refused the message, or could not be reached.")


def _inert(text: str) -> str:
    return text.translate(_LOOK_ALIKES).replace("://", ":\u200b//")
