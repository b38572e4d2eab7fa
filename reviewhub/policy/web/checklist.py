from math import inf

from django import forms
from django.http import HttpResponse, QueryDict

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.policy import Policy, Question
from reviewhub.policy.web.editing import base_of, edit, scope_of
from reviewhub.policy.web.row_forms import InheritForm, RowForm, as_opened, refuse_repeats
from reviewhub.reviews.domain.checklist import MAX_REQUIRED


def index(request: SignedInRequest) -> HttpResponse:
    scope, base = scope_of(request), base_of(request)
    own = own_parts(base, scope).checklist
    shown = own or base.checklist
    rows = QuestionRows(sent(request), questions=shown)
    inherit = InheritForm(sent(request))
    goes_back = bool(scope) and inherit.is_chosen

    def change(policy: Policy) -> Policy:
        if goes_back:
            return edited(policy, scope, checklist=None)
        questions = rows.questions()
        if questions == shown:
            return policy
        return edited(policy, scope, checklist=None if questions == policy.checklist else questions)

    return edit(
        request,
        "checklist",
        forms=[] if goes_back else [rows],
        change=change,
        note=f"Changed the checklist of {scope}" if scope else "Changed the checklist",
        back=request.get_full_path(),
        section="checklist",
        rows=rows,
        inherit=inherit,
        is_own=bool(scope and own),
        most_required=MAX_REQUIRED,
    )


class QuestionForm(RowForm):
    place = forms.IntegerField(label="Order", required=False, min_value=0)
    text = forms.CharField(
        label="Question",
        max_length=300,
        error_messages={"required": "Write the question, or tick Remove."},
    )
    required = forms.BooleanField(required=False, initial=True)

    def rank(self) -> tuple[float, float]:
        """A question moved to an occupied position takes it, whether it moved up or down."""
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


urlpatterns = [admin_path("policy/checklist/", index, READ + WRITE, name="policy_checklist")]
