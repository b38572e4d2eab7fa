from reviewhub.escapes.web import editing, importing, pages

app_name = "escapes"
urlpatterns = [*pages.urlpatterns, *editing.urlpatterns, *importing.urlpatterns]
