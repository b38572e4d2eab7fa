"""Runs one step of an old data migration on the rows of a test."""

from importlib import import_module

from django.apps import apps

RENAMED_MODELS = {"Work": "PendingJob"}


class _AppsByOldNames:
    def get_model(self, app_label, name):
        return apps.get_model(app_label, RENAMED_MODELS.get(name, name))


def run_step(migration, step):
    """With today's models, since the test's tables have today's columns."""
    getattr(import_module(f"reviewhub.migrations.{migration}"), step)(_AppsByOldNames(), None)
