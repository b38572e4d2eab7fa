from django.conf import settings
from django.urls import include, path

urlpatterns = [
    path("", include("reviewhub.system.api.urls")),
    path("", include("reviewhub.system.web.urls")),
]
if settings.IS_DEMO:
    urlpatterns.append(path("demo/", include("reviewhub.demo.urls")))

handler500 = "reviewhub.core.web.middleware.server_error"
