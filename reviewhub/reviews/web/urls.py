from reviewhub.reviews.web import checks, findings, intent, page, visits

urlpatterns = [
    *visits.urlpatterns,
    *checks.urlpatterns,
    *findings.urlpatterns,
    *intent.urlpatterns,
    *page.urlpatterns,
]
