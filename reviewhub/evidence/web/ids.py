from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest

from reviewhub.core.queries import parameters


def id_in(request: HttpRequest, name: str) -> int | None:
    """A row's id from the address's query. One that can name no row is a 404."""
    try:
        found: int | None = parameters.number(1, 2**63 - 1).clean(request.GET.get(name))
    except ValidationError:
        raise Http404 from None
    return found
