"""The questions that every check starts with."""

from django.http import HttpResponse

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.policy_edits import edited, own_parts
from reviewhub.policy.web.checklist_forms import QuestionRows
from reviewhub.policy.web.editing import base_of, edit, scope_of
from reviewhub.policy.web.row_forms import InheritForm
from reviewhub.reviews.domain.checklist import MOST_REQUIRED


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
        most_required=MOST_REQUIRED,
    )


urlpatterns = [admin_path("policy/checklist/", index, READ + WRITE, name="policy_checklist")]
