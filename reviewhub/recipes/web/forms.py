"""The recipe's forms. One form serves every kind, and keeps only the chosen kind's fields."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.http import QueryDict

from reviewhub.recipes.domain import validation, wording
from reviewhub.recipes.domain.recipe import Reach, Recipe, RecipeKind

_CODE = {"spellcheck": "false", "autocapitalize": "off", "class": "source-text"}
_SIGN_IN = """open /login
fill Email with test@example.com
fill Password with $TEST_PASSWORD
click Sign in"""
_LIMITS = ("build_reach", "run_reach", "memory_mb", "processes", "build_minutes")


def _line(help_text: str, placeholder: str = "") -> forms.CharField:
    widget = forms.TextInput({**_CODE, "placeholder": placeholder})
    return forms.CharField(widget=widget, help_text=help_text)


def _lines(help_text: str, rows: int = 2) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea({**_CODE, "rows": rows}), help_text=help_text)


def _reach() -> forms.TypedChoiceField:
    return forms.TypedChoiceField(choices=list(wording.REACHES.items()), coerce=Reach)


class RecipeForm(forms.Form):
    based_on = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**31 - 1)
    kind = forms.TypedChoiceField(choices=list(wording.KINDS.items()), coerce=RecipeKind)
    compose = _lines(
        "Saving approves this copy; a pull cannot change it. ${NAME} takes a variable or a secret.",
        rows=16,
    )
    service = _line("The one that reviewers open.", "web")
    folder = _line("From the repository's root, which is a single dot. With a build, its output.")
    image = _line("Commands run in it, with the checkout at /workspace.")
    dockerfile = _line("Instead of an image: its path in the repository.")
    install = _lines(
        "Optional, such as npm ci. It sees only the files that list dependencies, "
        "and is cached until they change."
    )
    build = _lines("Optional, such as npm run build. It sees the checkout, and runs each time.")
    command = _lines("Starts the service, or the prompt. Left empty: the image's own, or sh.")
    port = forms.IntegerField(help_text="Where it answers HTTP, inside the container.")
    seed = _lines("Optional. Fills the database with sample data, once the service has started.")
    variables = _lines("One NAME=value a line. Reviewers and forks can read them.", rows=3)
    note = forms.CharField(
        widget=forms.Textarea({"rows": 2}), help_text="Shown on each pull, such as a test login."
    )
    sign_in = forms.CharField(
        widget=forms.Textarea({**_CODE, "rows": 4, "placeholder": _SIGN_IN}),
        help_text="Optional. Fields go by label. $NAME takes a secret; agents read the rest.",
    )
    build_reach = _reach()
    run_reach = _reach()
    memory_mb = forms.IntegerField()
    processes = forms.IntegerField()
    build_minutes = forms.IntegerField()

    recipe: Recipe

    def __init__(
        self, data: QueryDict | None, *, shown: Recipe, based_on: int, secret_names: Collection[str]
    ) -> None:
        initial = shown.model_dump() | {"variables": wording.variable_lines(shown)}
        super().__init__(data and data.copy(), initial=initial | {"based_on": based_on})
        self._secret_names = secret_names
        for name, label in wording.LABELS.items():
            self.fields[name].label, self.fields[name].required = label, name == "kind"

    @property
    def main_fields(self) -> list[tuple[forms.BoundField, str]]:
        return self._with_kinds([name for name in wording.LABELS if name not in ("kind", *_LIMITS)])

    @property
    def limit_fields(self) -> list[tuple[forms.BoundField, str]]:
        return self._with_kinds(_LIMITS)

    @property
    def shows_limits(self) -> bool:
        return any(
            field.errors or str(field.value()) != str(Recipe.model_fields[field.name].default)
            for field, _ in self.limit_fields
        )

    def clean_variables(self) -> dict[str, str]:
        """Takes a pasted .env file too."""
        variables = {}
        lines = self.cleaned_data["variables"].removeprefix("\ufeff").split("\n")
        for number, line in enumerate(map(str.strip, lines), start=1):
            if not line or line.startswith("#"):
                continue
            name, equals, value = map(str.strip, line.removeprefix("export ").partition("="))
            if not equals:
                raise forms.ValidationError(f"Line {number} has no =. Write it as NAME=value.")
            if name in variables:
                raise forms.ValidationError(f"Line {number} repeats {name}.")
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            variables[name] = value[1:-1] if is_quoted else value
        return variables

    def clean(self) -> None:
        if "kind" not in self.cleaned_data:
            return
        own = validation.FIELDS[self.cleaned_data["kind"]]
        # The page hides these, so nobody could see their errors.
        for name in wording.LABELS.keys() - own:
            self.errors.pop(name, None)
        given: dict[str, Any] = {
            name: value.replace("\r\n", "\n").removeprefix("\ufeff")
            if type(value) is str
            else value
            for name, value in self.cleaned_data.items()
            if name in own and value not in ("", None)
        }
        self.recipe = Recipe(**given)
        for name, fault in validation.faults(self.recipe, self._secret_names).items():
            if name not in self.errors:
                self.add_error(name, fault)

    def _with_kinds(self, names: Collection[str]) -> list[tuple[forms.BoundField, str]]:
        return [
            (self[name], " ".join(kind for kind, own in validation.FIELDS.items() if name in own))
            for name in names
        ]


class WriteOnlyTextarea(forms.Textarea):
    """A password field would drop the line breaks of a pasted key."""

    def format_value(self, value: Any) -> None:
        return None


class SecretForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({**_CODE, "autocomplete": "off"}))
    value = forms.CharField(widget=WriteOnlyTextarea({**_CODE, "rows": 2, "autocomplete": "off"}))
    is_for_reviewers = forms.BooleanField(
        label="Also hand it to reviewers' machines",
        required=False,
        help_text="For reviewhub try. Every reviewer of this repository can then read it.",
    )
