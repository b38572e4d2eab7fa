from django.urls import path

from reviewhub.reports.web import downloads, lists, tabs, views

urlpatterns = [
    path("", views.page, {"tab": tabs.OVERVIEW}, name="reports"),
    *(path(f"{tab}/", views.page, {"tab": tab}) for tab in tabs.LABELS if tab != tabs.OVERVIEW),
    path("rows/", lists.page, name="report-rows"),
    path("rows.csv", downloads.rows, name="report-rows-file"),
    path("download/<slug:table_name>.csv", downloads.table, name="report-table-file"),
]
