from dataclasses import asdict

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviewhub.core.web.listing import PageAddress, paginate, positions
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.system.queries import own_record
from reviewhub.system.queries.own_record import Facts


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    address = PageAddress.of(request, ("show", "page"))
    sections = own_record.sections(request.user)
    shown = next((each for each in sections if each.key == address.params.get("show")), sections[0])
    pager = paginate(shown.rows, request.GET)
    entries = own_record.entries(request.user, shown, positions(pager))
    context = {
        "account": _as_lines(own_record.account(request.user)),
        "sections": sections,
        "shown": shown,
        "entries": [(entry, _as_lines(entry.facts)) for entry in entries],
        "pager": pager,
    }
    return render(request, "system/own_record/record.html", context)


@require_safe
@never_cache
def download(request: SignedInRequest) -> HttpResponse:
    user = request.user
    times = {"Joined": user.joined_at, "Last signed in": user.last_login}
    record: dict[str, object] = {"account": {**own_record.account(user), **times}}
    for section in own_record.sections(user):
        record[section.key] = [asdict(entry) for entry in own_record.entries(user, section)]
    headers = {"Content-Disposition": 'attachment; filename="reviewhub-record.json"'}
    return JsonResponse(record, headers=headers, json_dumps_params={"indent": 2})


def _as_lines(facts: Facts) -> list[tuple[str, list[str]]]:
    return [
        (name, value if isinstance(value, list) else [str(value)]) for name, value in facts.items()
    ]


app_name = "own_record"
urlpatterns = [path("", index, name="index"), path("download/", download, name="download")]
