"""Hooks that let a feature notify later ones of a change. `system.jobs.wiring` connects them."""

from collections.abc import Callable, Collection, Sequence
from typing import Generic, ParamSpec

from reviewhub.models import Pull, Repository

_Arguments = ParamSpec("_Arguments")


class Hook(Generic[_Arguments]):
    """Its receivers run in order, in the caller's transaction and under the caller's lock."""

    receivers: Sequence[Callable[_Arguments, object]]

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        for receiver in self.receivers:
            receiver(*args, **kwargs)


# Sent when a pull's facts, checks, findings or escapes change.
pulls_changed: Hook[[Sequence[Pull]]] = Hook()
escapes_imported: Hook[[Collection[Pull]]] = Hook()
fix_offered: Hook[[Pull]] = Hook()
message_failed: Hook[[Pull]] = Hook()
person_renamed: Hook[[Pull]] = Hook()
repository_connected: Hook[[Repository]] = Hook()
repository_added_by_app: Hook[[Repository]] = Hook()
repository_added_by_token: Hook[[Repository]] = Hook()
audience_changed: Hook[[Repository]] = Hook()
