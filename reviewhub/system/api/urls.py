from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger

from reviewhub.accounts.api import ApiBearerToken, BearerToken
from reviewhub.config.rates import RateLimitExceeded
from reviewhub.core import api as core_api
from reviewhub.environments import api as environments
from reviewhub.escapes import api as escapes
from reviewhub.evidence import api as evidence
from reviewhub.queue import api as queue
from reviewhub.recipes import api as runners
from reviewhub.replays import api as replays
from reviewhub.replays import runner_api as replay_runs
from reviewhub.reports.api import reports
from reviewhub.reviews.api import agents, findings, waiting
from reviewhub.system.api.metrics import metrics

View = Callable[..., HttpResponse]

api = NinjaAPI(
    title="ReviewHub API",
    version="1",
    description="Make a token with `reviewhub token add`, and send it as a Bearer token.",
    urls_namespace="api",
    auth=ApiBearerToken(),
    # Swagger would otherwise send this server's address to an online validator.
    docs=Swagger(settings={"validatorUrl": None}),
)
core_api.handle_errors(api)
for area in (
    queue,
    environments,
    evidence,
    findings,
    replays,
    escapes,
    agents,
    waiting,
    reports,
    runners,
    replay_runs,
):
    api.add_router("", area.router)


@csrf_exempt
def _unknown_route(request: HttpRequest, rest: str = "") -> HttpResponse:
    try:
        if BearerToken()(request) is None:
            return core_api.unauthenticated()
    except RateLimitExceeded as cause:
        return core_api.rate_limited(request, cause)
    return core_api.failure(404, "There is no such route. /api/v1/docs lists them.")


def _outside_sign_in(view: View) -> View:
    """Each operation asks for a token instead, and the docs are public."""

    @login_not_required
    @wraps(view)
    def answer(request: HttpRequest, **parameters: Any) -> HttpResponse:
        response = view(request, **parameters)
        if response.status_code != 405:
            return response
        refusal = core_api.failure(405, f"This route takes {response['Allow']}.")
        refusal["Allow"] = response["Allow"]
        return refusal

    return answer


_ninja_routes, _app_name, _namespace = api.urls
_routes = [
    *(each for each in _ninja_routes if isinstance(each, URLPattern) and each.name != "api-root"),
    # Ninja finds the API's prefix by this name.
    path("", _unknown_route, name="api-root"),
    path("<path:rest>", _unknown_route, name="unknown"),
]
for _route in _routes:
    _route.callback = _outside_sign_in(_route.callback)

urlpatterns = [
    path("api/v1/", (_routes, _app_name, _namespace)),
    path("metrics", metrics, name="metrics"),
]
