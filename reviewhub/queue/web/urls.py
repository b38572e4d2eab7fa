from django.urls import path

from reviewhub.queue.web import views

urlpatterns = [path("", views.page, name="queue")]
