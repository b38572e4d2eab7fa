from tests.access.table import Caller, Route

ROUTES = [Route("GET /metrics", frozenset({Caller.METRICS_TOKEN, Caller.READ_TOKEN}))]
