from reviewhub.evidence.web import editing, register, signing

app_name = "contracts"
urlpatterns = [*register.urlpatterns, *editing.urlpatterns, *signing.urlpatterns]
