"""Someone with an authenticator app."""

import re
import time
from base64 import b32decode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from tests.stories.hub import PASSWORD

PAGE = "/accounts/2fa/"


def code_for(key):
    return TOTP(b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()


def codes_in(page):
    return re.findall(r"<li><code>(\d+)</code>", page.text)


def turn_on(person):
    """Returns the app's key and the recovery codes."""
    person.client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    key = re.search(r'id="key" value="(\w+)"', person.get(f"{PAGE}totp/activate/").text)[1]
    shown = person.client.post(f"{PAGE}totp/activate/", {"code": code_for(key)}, follow=True)
    return key, codes_in(shown)
