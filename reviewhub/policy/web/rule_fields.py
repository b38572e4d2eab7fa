"""The fields that the forms of a rule share."""

from collections.abc import Iterable

from django import forms

TEXT_LIMIT = 300


class Lines(forms.CharField):
    """A list, with one entry a line."""

    def __init__(self, label: str, help_text: str = "") -> None:
        widget = forms.Textarea({"rows": 2, "spellcheck": "false"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: object) -> tuple[str, ...]:
        lines = [line.strip() for line in super().clean(value).split("\n")]
        for number, line in enumerate(lines, start=1):
            if len(line) > TEXT_LIMIT:
                raise forms.ValidationError(
                    f"Line {number} has {len(line)} characters; keep it to {TEXT_LIMIT}."
                )
        return tuple(filter(None, lines))


def ticks(label: str, words: Iterable[tuple[str, str]]) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices=[(value, text[0].upper() + text[1:]) for value, text in words],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


def size(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, required=False)
