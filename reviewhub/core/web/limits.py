"""Size and rate limits for pages. The API applies its own, and answers in JSON."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

MEGABYTE = 1024 * 1024


def address_of(request: HttpRequest) -> str:
    """The client's IP address, from the proxy if there is one. An IPv6 network counts as one."""
    address = ip_address(get_adapter().get_client_ip(request))
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)[0])
    return str(address)


def declared_bytes(request: HttpRequest) -> int:
    """Django reads no more than this."""
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return 0


def refuse_link_guessing(request: HttpRequest) -> HttpResponse | None:
    """Counted in the database, like sign-in, so that every process sees the same count."""
    # A blank request, since allauth does not count a GET.
    if ratelimit.consume(HttpRequest(), action="open_link", key=address_of(request)):
        return None
    return render(request, "429.html", status=429)
