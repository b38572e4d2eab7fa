from reviewhub.policy.web import agents, checklist, overrides, rules, tiers, versions

urlpatterns = [
    *agents.urlpatterns,
    *checklist.urlpatterns,
    *overrides.urlpatterns,
    *rules.urlpatterns,
    *tiers.urlpatterns,
    *versions.urlpatterns,
]
