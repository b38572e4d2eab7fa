"""/metrics, for Prometheus. Read from the database, so every web process gives the same figures."""

from collections.abc import Iterator

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from prometheus_client.registry import Collector

from reviewhub.accounts.api import BearerToken
from reviewhub.config import clock, rates
from reviewhub.core import api
from reviewhub.core.actions.outbox import Job
from reviewhub.core.queries import access
from reviewhub.system.queries import metrics as metrics_queries


@login_not_required
@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        token = BearerToken()(request)
    except rates.RateLimitExceeded as cause:
        return api.rate_limited(request, cause)
    if token is None:
        return api.unauthenticated()
    if not access.may_read_metrics(token):
        return api.failure(403, "Metrics need a token with the `metrics` scope.")
    registry = CollectorRegistry()
    registry.register(_Collector())
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)


class _Collector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from _jobs()
        yield from _forges()


def _jobs() -> Iterator[GaugeMetricFamily]:
    pending = _gauge("work_backlog", "Pending jobs.", "kind")
    failing = _gauge("work_failing", "Jobs whose last try failed.", "kind")
    lag = _gauge("work_lag_seconds", "Wait of the oldest job that is due.", "kind")
    # Zeros too, since an alert cannot compare a series that is missing.
    empty = {job.value: metrics_queries.Backlog(job.value, 0, 0, 0) for job in Job}
    for backlog in (empty | {each.kind: each for each in metrics_queries.backlogs()}).values():
        pending.add_metric([backlog.kind], backlog.pending)
        failing.add_metric([backlog.kind], backlog.failing)
        lag.add_metric([backlog.kind], backlog.lag_seconds)
    stalled = _gauge("work_stalled", "1 if no worker shows life.")
    stalled.add_metric([], metrics_queries.is_work_stalled())
    yield from (pending, failing, lag, stalled)


def _forges() -> Iterator[GaugeMetricFamily]:
    labels = ("connection", "host")
    limit = _gauge("rate_budget_limit", "Requests that the forge allows in a window.", *labels)
    remaining = _gauge("rate_budget_remaining", "Requests left in this window.", *labels)
    held = _gauge("rate_limited_seconds", "What is left of a wait that the forge set.", *labels)
    poll_age = _gauge("poll_age_seconds", "Age of the stalest repository's last poll.", *labels)
    now, ages = clock.now(), metrics_queries.poll_ages()
    for connection in metrics_queries.connections_in_use():
        names = [str(connection.pk), connection.host]
        if quota := connection.quota:
            limit.add_metric(names, quota.limit)
            remaining.add_metric(names, quota.remaining if now < quota.resets_at else quota.limit)
        held.add_metric(names, max(((connection.limited_until or now) - now).total_seconds(), 0))
        poll_age.add_metric(names, ages.get(connection.pk, 0))
    yield from (limit, remaining, held, poll_age)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"reviewhub_{name}", meaning, labels=labels)
