from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from reviewhub.models import User


class SignedInRequest(HttpRequest):
    """What a view gets once the middleware has let the request through."""

    user: User
    htmx: HtmxDetails
