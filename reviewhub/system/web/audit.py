"""The Audit log tab."""

from django.http import HttpResponse

from reviewhub.core.web.listing import paginate
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, admin_path, show
from reviewhub.system.queries import audit


def index(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    return show(request, "audit", search=search, page=paginate(audit.search(search), request.GET))


urlpatterns = [admin_path("audit/", index, READ, name="audit")]
