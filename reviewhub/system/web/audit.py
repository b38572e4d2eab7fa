from django.http import HttpResponse

from reviewhub.core.queries import access
from reviewhub.core.web.listing import paginate
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, admin_path, show
from reviewhub.system.queries import administration


def index(request: SignedInRequest) -> HttpResponse:
    search = request.GET.get("q", "")
    entries = administration.search_audit_log(search).filter(access.not_hidden(request.user))
    return show(
        request,
        "system/audit.html",
        search=search,
        page=paginate(entries, request.GET),
    )


urlpatterns = [admin_path("audit/", index, READ, name="audit")]
