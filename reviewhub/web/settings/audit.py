"""The Audit log tab."""

from django.http import HttpResponse

from reviewhub.queries import audit
from reviewhub.web.listing import paginate
from reviewhub.web.requests import SignedInRequest
from reviewhub.web.settings.pages import READ, admin_path, show


def index(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    return show(request, "audit", search=search, page=paginate(audit.search(search), request.GET))


urlpatterns = [admin_path("audit/", index, READ, name="audit")]
