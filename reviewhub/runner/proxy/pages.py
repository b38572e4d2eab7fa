"""The few pages that the proxy writes itself."""

import secrets
from html import escape

from aiohttp import web

_STYLE = (
    ":root{color-scheme:light dark}h1{font-size:1.4rem}"
    "body{font:1rem/1.5 system-ui,sans-serif;max-width:34rem;margin:15vh auto;padding:0 1rem}"
)
# The probe's token is in this page's fragment, and must end the next page's.
_FORWARD = (
    "const to=new URL(document.links[0].href),token=location.hash.slice(1);"
    "if(token)to.hash+=(to.hash?'&':'')+token;location.replace(to)"
)


def refusal() -> web.Response:
    """The same for every host name, so that it does not tell which ones exist."""
    return _page(
        403,
        "Open this from ReviewHub",
        "Go to the pull request's page in ReviewHub and press <b>Open</b>. A link to an "
        "environment works once, in one browser, and each commit has an address of its own.",
    )


def forwarding(page: str) -> web.Response:
    """Not a redirect, which would count as a request from the site that linked here."""
    return _page(200, "Opening…", f'<a href="{escape(page)}">Continue</a>', script=_FORWARD)


def confirmation(page: str) -> web.Response:
    local = "/" + page.lstrip("/\\")
    return _page(
        403,
        "Another site sent you here",
        f'If you expected that, continue to <a href="{escape(local)}">{escape(local[:200])}</a>.',
    )


def not_found() -> web.Response:
    return _page(404, "No such file", "Symbolic links and dotfiles are never served.")


def no_answer() -> web.Response:
    return _page(
        502,
        "The environment does not answer",
        "Its program may have stopped. Reload, or look at the pull request's page in ReviewHub.",
    )


def _page(status: int, title: str, html: str, script: str = "") -> web.Response:
    nonce = secrets.token_urlsafe(16)
    policy = f"default-src 'nonce-{nonce}'; base-uri 'none'; frame-ancestors 'none'"
    return web.Response(
        status=status,
        content_type="text/html",
        text=(
            '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
            f'<title>{title}</title><style nonce="{nonce}">{_STYLE}</style>'
            f'<main><h1>{title}</h1><p>{html}</p></main><script nonce="{nonce}">{script}</script>'
        ),
        headers={
            "Cache-Control": "no-store",
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
        },
    )
