from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path
from reviewhub.system.web.setup import first_admin, gate, repository, reviewers
from reviewhub.system.web.setup.steps import steps


def resume(request: SignedInRequest) -> HttpResponse:
    return redirect(next((step.url for step in steps() if not step.is_done), "setup:gate"))


app_name = "setup"
urlpatterns = [
    admin_path("", resume, READ, name="resume"),
    path("admin/", first_admin.first_admin, name="admin"),
    admin_path("repository/", repository.connect, READ + WRITE, name="repository"),
    admin_path("reviewers/", reviewers.invite, READ + WRITE, name="reviewers"),
    admin_path("reviewers/login/", reviewers.link_own_login, WRITE, name="own_login"),
    admin_path("reviewers/policy/", reviewers.change_who_reviews, WRITE, name="who_reviews"),
    admin_path("gate/", gate.gate, READ + WRITE, name="gate"),
    admin_path("gate/pulls/", gate.arrivals, READ, name="arrivals"),
]
