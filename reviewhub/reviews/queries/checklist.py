"""The checklist that a new check of a pull would start with."""

from reviewhub.evidence.domain import mutant_items
from reviewhub.intent.domain.intent import Intent
from reviewhub.models import Pull
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain import intent_items
from reviewhub.reviews.domain.checklist import Item, combine


def for_pull(pull: Pull, intent: Intent) -> list[Item]:
    questions = policies.for_pull(pull).checklist
    return combine(
        policy=[Item(question.text, required=question.required) for question in questions],
        intent=intent_items.drawn_from(intent),
        rules=[Item(question["text"], question["source"]) for question in pull.rule_questions],
        mutants=from_evidence(pull),
    )


def from_evidence(pull: Pull) -> list[Item]:
    return mutant_items.drawn_from(pull.current.evidence.mutation)
