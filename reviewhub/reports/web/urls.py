from django.urls import path

from reviewhub.reports.web import downloads, lists, views

urlpatterns = [
    path("", views.page, name="reports"),
    path("rows/", lists.page, name="report-rows"),
    path("rows.csv", downloads.rows, name="report-rows-file"),
    path("download/<slug:table_name>.csv", downloads.table, name="report-table-file"),
]
