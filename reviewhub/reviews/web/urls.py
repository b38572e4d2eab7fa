from reviewhub.reviews.web import (
    adding_environments,
    checks,
    claims,
    findings,
    intent,
    overruling,
    page,
    starting,
    visits,
)

urlpatterns = [
    *adding_environments.urlpatterns,
    *starting.urlpatterns,
    *checks.urlpatterns,
    *claims.urlpatterns,
    *findings.urlpatterns,
    *intent.urlpatterns,
    *overruling.urlpatterns,
    *page.urlpatterns,
    *visits.urlpatterns,
]
