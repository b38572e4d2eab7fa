from django.urls import path

from reviewhub.reports.web import budget, downloads, lists, second_checks, tabs, views

urlpatterns = [
    path("", views.page, {"tab": tabs.OVERVIEW}, name="reports"),
    *(path(f"{tab}/", views.page, {"tab": tab}) for tab in tabs.LABELS if tab != tabs.OVERVIEW),
    path("misses/rows/", second_checks.rows_page),
    path("budget/", budget.page, name="budget"),
    path("budget/preview/", budget.plan_preview, name="budget-preview"),
    path("budget/apply/", budget.apply, name="budget-apply"),
    path("budget/hand-over/", budget.hand_over, name="budget-hand-over"),
    path("rows/", lists.page, name="report-rows"),
    path("rows.csv", downloads.rows, name="report-rows-file"),
    path("download/<slug:table_name>.csv", downloads.table, name="report-table-file"),
]
