"""The report's three answers, its advice per tier, and what the low tier hides."""

from dataclasses import dataclass

from django.utils.html import escape
from django.utils.safestring import SafeString

from reviewhub.core.domain.tiers import Tier
from reviewhub.core.queries import access, site
from reviewhub.core.web.listing import PageAddress
from reviewhub.models import User
from reviewhub.reports.domain import advice_wording, hidden_bugs
from reviewhub.reports.domain.advice import Advice, Conclusion
from reviewhub.reports.domain.answers import AnswerTone, answers
from reviewhub.reports.domain.figures import ADVICE_DAYS
from reviewhub.reports.domain.report import Report
from reviewhub.reports.queries.advice import advice_per_tier, tiers_in_force
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.web.links import download_link, linked, policy_link

_TONES = {
    Conclusion.EARNING: AnswerTone.GOOD,
    Conclusion.CHECK_MORE: AnswerTone.WARN,
    Conclusion.CONSIDER_SAMPLING: "info",
    Conclusion.INCONCLUSIVE: AnswerTone.QUIET,
}


@dataclass(frozen=True, slots=True)
class _Said:
    name: str
    evidence: SafeString
    question: str = ""
    headline: str = ""
    tone: str = ""
    caveat: str = ""


@dataclass(frozen=True, slots=True)
class _TierAdvice:
    tier: str
    terms: str
    conclusion: str
    tone: str
    evidence: SafeString
    next_step: SafeString
    cautions: list[_Said]
    # Each is an address and its words.
    settings: list[tuple[str, str]]


def context(
    report: Report, filters: ReportFilters, address: PageAddress, user: User
) -> dict[str, object]:
    break_even = site.current().break_even_percent / 100
    tiers, override = tiers_in_force(filters)
    window = filters.for_advice
    span = address.but(weeks="", since=str(window.since), until=str(window.until))
    return {
        "answers": [
            _Said(
                each.name,
                linked(each.evidence, address),
                each.question,
                each.headline,
                each.tone,
                each.caveat,
            )
            for each in answers(report.figures, break_even)
        ],
        "advice": [
            _for_tier(each, tiers.get(each.record.tier), span, override)
            for each in advice_per_tier(report, filters, tiers, break_even)
        ],
        "advice_days": ADVICE_DAYS,
        "advice_until": window.until,
        "advice_download": download_link(address, "advice"),
        "may_act_on_advice": access.may_administer(user),
    }


def _for_tier(advice: Advice, tier: Tier | None, span: PageAddress, override: str) -> _TierAdvice:
    address = span.but(tier=advice.record.tier)
    return _TierAdvice(
        tier=advice.record.tier,
        terms=_terms(tier),
        conclusion=advice.conclusion,
        tone=_TONES[advice.conclusion],
        evidence=linked(advice_wording.evidence(advice), address),
        next_step=linked(advice_wording.next_step(advice), address),
        cautions=[
            _Said(each.name, linked(each.evidence, address))
            for each in advice_wording.cautions(advice)
        ],
        settings=_settings(advice, override) if tier else [],
    )


def _terms(tier: Tier | None) -> str:
    if tier is None:
        return "No longer in the policy"
    if tier.sign_offs:
        return "Every pull needs a check"
    return f"{tier.sample_rate * 100:g}% are drawn" if tier.sample_rate else "No pull is drawn"


def _settings(advice: Advice, override: str) -> list[tuple[str, str]]:
    if advice.is_sampled:
        words = "Change the sample"
    elif advice.is_seldom_opened:
        words = "Require a visit"
    elif advice.conclusion is Conclusion.CONSIDER_SAMPLING and not advice.is_rubber_stamp:
        words = "Raise the tier's score" if advice.is_highest else "Sample this tier"
    else:
        words = "Change the tier's terms"
    found = [(policy_link("tiers", override), words)]
    if advice.is_scope_creep:
        found.append((policy_link("checklist", override), "Shorten the checklist"))
    return found


def in_the_low_tier(report: Report, filters: ReportFilters, address: PageAddress) -> _Said:
    hidden = hidden_bugs.HiddenBugs.of(report.figures)
    if filters.reviewer_ids is not None or filters.checker:
        why = "Unchecked pulls have no reviewer. Clear the reviewer, team and checker filters."
        return _Said("hidden", escape(why), headline="Not for this selection")
    caveat = hidden_bugs.ASSUMPTION if hidden.is_estimated else ""
    evidence = linked(hidden.evidence, address)
    return _Said("hidden", evidence, headline=hidden.headline, caveat=caveat)
