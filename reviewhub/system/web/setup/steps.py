"""The steps. Each is done when its result exists, however that came about."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from reviewhub.accounts.queries import setup
from reviewhub.core.web.settings import status_for
from reviewhub.forges.domain.forge_setup import Answer


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    title: str
    is_done: bool

    @property
    def url(self) -> str:
        return reverse(f"setup:{self.name}")


def steps() -> list[Step]:
    if not setup.has_admin():
        return _steps(admin=False, repository=False, reviewers=False, gate=False)
    repository = setup.newest_repository()
    return _steps(
        admin=True,
        repository=repository is not None,
        reviewers=setup.has_company() or setup.self_check_will_do(),
        gate=repository is not None and setup.survey_of(repository).is_required is Answer.YES,
    )


def show_step(request: HttpRequest, name: str, **context: object) -> HttpResponse:
    context |= {"steps": steps(), "current": name}
    return render(request, f"setup/{name}.html", context, status=status_for(context))


def _steps(**done: bool) -> list[Step]:
    return [Step(name, name.capitalize(), is_done) for name, is_done in done.items()]
