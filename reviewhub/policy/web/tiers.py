"""The tiers: where each starts, and what it asks for."""

from django.http import HttpResponse

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain import tier_edits
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.policy_edits import edited, own_parts
from reviewhub.policy.web.editing import base_of, edit, scope_of
from reviewhub.policy.web.row_forms import InheritForm
from reviewhub.policy.web.tier_forms import StayForm, TierRows


def index(request: SignedInRequest) -> HttpResponse:
    scope, base = scope_of(request), base_of(request)
    own = own_parts(base, scope).tiers
    shown = own or base.tiers
    rows = TierRows(
        sent(request),
        tiers=shown,
        rules=tier_edits.rules_bound_to_tiers(base, scope),
        inherited_rules=tier_edits.inherited_rules(base, scope),
    )
    stay = StayForm(sent(request), initial={"stay_seconds": base.stay_seconds})
    inherit = InheritForm(sent(request))
    goes_back = bool(scope) and inherit.is_chosen

    def change(policy: Policy) -> Policy:
        if goes_back:
            return edited(policy, scope, tiers=None)
        if rows.tiers() != shown:
            policy = tier_edits.with_tiers(policy, scope, rows.tiers(), rows.renamed())
        return policy if scope else edited(policy, "", **stay.cleaned_data)

    return edit(
        request,
        "tiers",
        forms=[] if goes_back else [rows] if scope else [rows, stay],
        change=change,
        note=f"Changed the tiers of {scope}" if scope else "Changed the tiers",
        back=request.get_full_path(),
        section="tiers",
        rows=rows,
        stay=stay,
        inherit=inherit,
        is_own=bool(scope and own),
    )


urlpatterns = [admin_path("policy/tiers/", index, READ + WRITE, name="policy_tiers")]
