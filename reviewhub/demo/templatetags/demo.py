from dataclasses import dataclass

from django import template

from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.demo import agent
from reviewhub.demo.open_pulls import SCRIPTS
from reviewhub.demo.shop.features import BRIEFS
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import Stage
from reviewhub.models import Pull
from reviewhub.reviews.queries import agent_messages

register = template.Library()


@dataclass(frozen=True, slots=True)
class Controls:
    news: str
    hint: str
    message: str
    may_push: bool
    obstacle_to_merging: str


@register.simple_tag
def demo_controls(pull: Pull) -> Controls | None:
    """None where there is nothing to play."""
    script = SCRIPTS.get(pull.number)
    if not (script and pull.is_open and pull.repository.connection.kind == ForgeKind.SAMPLE):
        return None
    return Controls(
        news=_news(pull),
        hint=BRIEFS[script.feature].how_to_see if script.feature and agent.has_bug(pull) else "",
        message=_answered_message(pull),
        may_push=not agent.is_building_fix(pull),
        obstacle_to_merging=agent.obstacle_to_merging(pull),
    )


def _answered_message(pull: Pull) -> str:
    """The sample agent pushes so soon that the message would be gone before it was read."""
    requests = pull.human_checks.filter(state=CheckState.CHANGES_REQUESTED)
    last = requests.order_by("sequence").last()
    is_answered = last and last.revision_id != pull.revision_id
    return agent_messages.text_for(pull, last) if last and is_answered else ""


def _news(pull: Pull) -> str:
    if agent.is_building_fix(pull):
        return "The sample agent pushed a fix. It is building, which takes a few seconds."
    if pull.is_sent_back_by_replay:
        return "The replay found that fix wrong, and told the agent, not you. It will push again."
    if pull.is_held_by_replay:
        return "Your finding is being replayed on the fix. You are called once it is right."
    if not agent.obstacle_to_merging(pull):
        return "The gate is open, so the sample forge will merge this pull."
    if pull.verdict == Verdict.BLOCKED and agent.has_bug(pull):
        return "The sample agent is reading the blocker, and will push a fix in a few seconds."
    if pull.verdict == Verdict.BLOCKED and pull.stage == Stage.READY:
        return "The fix is in. Use it for 20 seconds or more, mark the finding fixed, and sign off."
    if pull.verdict == Verdict.WAITING and pull.findings.exists() and not agent.has_bug(pull):
        return f"Now answer the checklist and sign off. {pull.verdict_reason}."
    if pull.stage != Stage.READY and pull.verdict in (Verdict.BLOCKED, Verdict.WAITING):
        return "This sample stays as it is until you have the agent push."
    if SCRIPTS[pull.number].feature is None:
        return "This sample has no code to check out, so make up what you ran."
    return "Use the preview as a buyer would, and compare it with what was asked."
