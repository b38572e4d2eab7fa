from django.urls import path

from reviewhub.demo import views

urlpatterns = [
    path("guide/dismiss/", views.dismiss_guide, name="demo-dismiss-guide"),
    path("pulls/<int:pull_id>/fix/", views.push_fix, name="demo-fix"),
    path("pulls/<int:pull_id>/merge/", views.merge, name="demo-merge"),
    path("forge/<path:path>/pulls/<int:number>", views.forge_pull),
    path("forge/<path:path>/issues/<int:number>", views.forge_issue),
    path("forge/<path:path>", views.forge_elsewhere),
    path("forge/", views.forge_elsewhere),
]
