from tests.access.table import PEOPLE, Route

ROUTES = [
    Route("GET /reports/", PEOPLE),
    Route("GET /reports/", PEOPLE, {"group": "repository"}),
    Route("GET /reports/catches/", PEOPLE),
    Route("GET /reports/time/", PEOPLE),
    Route("GET /reports/misses/", PEOPLE),
    # In the scene's own period the list is withheld, since one person signed all its pulls.
    Route("GET /reports/misses/rows/", PEOPLE, {"until": "2020-01-01"}),
    Route("GET /reports/advice/", PEOPLE),
    Route("GET /reports/figures/", PEOPLE),
    Route("GET /reports/rows/", PEOPLE, {"figure": "catches"}),
    Route("GET /reports/rows/", PEOPLE, {"figure": "backlog-in"}),
    Route("GET /reports/rows.csv", PEOPLE, {"figure": "catches"}),
    Route("GET /reports/download/{table_name}.csv", PEOPLE, {"group": "repository"}),
]


def arrange(scene):
    scene.values["table_name"] = "groups"
