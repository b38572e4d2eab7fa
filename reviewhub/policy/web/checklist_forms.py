from math import inf

from django import forms
from django.http import QueryDict

from reviewhub.policy.domain.policy import Question
from reviewhub.policy.web.row_forms import RowForm, as_opened, refuse_repeats


class QuestionForm(RowForm):
    place = forms.IntegerField(label="Order", required=False, min_value=0)
    text = forms.CharField(
        label="Question",
        max_length=300,
        error_messages={"required": "Write the question, or tick Remove."},
    )
    required = forms.BooleanField(required=False, initial=True)

    def rank(self) -> tuple[float, float]:
        """A question moved to a taken place gets it, whichever way it came."""
        place = self.cleaned_data["place"]
        if place is None:
            return inf, 0
        return place, place - self.initial.get("place", inf)


class QuestionRows(forms.formset_factory(QuestionForm, extra=1)):  # type: ignore[misc]
    def __init__(self, data: QueryDict | None, *, questions: tuple[Question, ...]) -> None:
        rows = [{"place": place, **dict(each)} for place, each in enumerate(questions, 1)]
        initial = as_opened(data, rows, prefix="questions", key="text")
        super().__init__(data, prefix="questions", initial=initial)

    def questions(self) -> tuple[Question, ...]:
        return tuple(
            Question(text=row.cleaned_data["text"], required=row.cleaned_data["required"])
            for row in sorted(self._kept(), key=QuestionForm.rank)
        )

    def clean(self) -> None:
        if not self._kept():
            raise forms.ValidationError("Keep at least one question.")
        refuse_repeats(self._kept(), "text", lambda _: "This question is already in the list.")

    def _kept(self) -> list[QuestionForm]:
        return [row for row in self.forms if row.is_kept]
