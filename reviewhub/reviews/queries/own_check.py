"""One reviewer's progress on a pull's current revision."""

from dataclasses import dataclass, replace
from operator import attrgetter

from reviewhub.core.domain.checks import Answer, CheckState, Independence
from reviewhub.core.domain.tiers import Grade
from reviewhub.core.queries import access
from reviewhub.intent.domain.intent import Intent
from reviewhub.models import HumanCheck, Pull, Revision, User, Visit
from reviewhub.reviews.domain.checklist import Item
from reviewhub.reviews.domain.findings import FindingKind, fitting_kind
from reviewhub.reviews.domain.visits import best_grade
from reviewhub.reviews.queries import checks, last_check
from reviewhub.reviews.queries.last_check import EarlierAnswer, LastCheck


@dataclass(frozen=True, slots=True)
class ShownQuestion:
    key: str
    text: str
    source: str
    required: bool
    answer: str = ""
    note: str = ""
    earlier: EarlierAnswer | None = None

    @property
    def stored(self) -> str:
        """Round-trips through the form, to show which answer the page had."""
        return f"{self.answer}:{self.note}"

    @property
    def finding_kind(self) -> FindingKind:
        return fitting_kind(self.text)


@dataclass(frozen=True, slots=True)
class OwnCheck:
    started: HumanCheck | None
    submitted: HumanCheck | None
    questions: list[ShownQuestion]
    visits: list[Visit]
    independence: Independence
    # Of an earlier revision, until they submit a check of this one.
    last_check: LastCheck | None
    # Raised by evidence that came after their check took its copy of the list.
    late_items: list[Item]
    # Their latest check of an earlier revision, submitted or not.
    previous: HumanCheck | None

    @property
    def has_begun(self) -> bool:
        return bool(self.started or self.submitted)

    @property
    def grade(self) -> Grade:
        return best_grade(Grade(visit.grade) for visit in self.visits if visit.counts)

    @property
    def seconds_stayed(self) -> int:
        """Over the visits that count, which earn `stayed` together."""
        return int(sum(visit.away_seconds for visit in self.visits if visit.counts))

    @property
    def has_visited(self) -> bool:
        return self.grade is not Grade.NONE

    @property
    def confirmable(self) -> list[ShownQuestion]:
        """Unanswered, and OK on an earlier revision."""
        unanswered = (each for each in self.questions if not each.answer)
        return [each for each in unanswered if each.earlier and each.earlier.answer == Answer.OK]

    @property
    def confirmed(self) -> int:
        check = self.started or self.submitted
        return len(check.confirmed_keys) if check else 0

    @property
    def has_signed_off(self) -> bool:
        return self.submitted is not None and self.submitted.state == CheckState.SIGNED_OFF

    @property
    def must_declare(self) -> bool:
        return self.independence is Independence.UNKNOWN


def for_reviewer(reviewer: User, pull: Pull, intent: Intent, every: list[HumanCheck]) -> OwnCheck:
    """`every` is the result of `checks.of_pull`."""
    own = [check for check in every if check.reviewer_id == reviewer.pk]
    current = [check for check in own if check.revision_id == pull.revision_id]
    started = next((check for check in current if not check.submitted_at), None)
    submitted = next((check for check in reversed(current) if check.submitted_at), None)
    earlier = [check for check in own if check.revision_id != pull.revision_id]
    last = last_check.among(earlier, pull) if pull.is_open and not submitted else None
    visits = (visit for check in current for visit in check.visits.all())
    questions = _questions(pull, intent, started, submitted)
    if last:
        questions = [replace(each, earlier=last.answers.get(each.key)) for each in questions]
    asked = {each.key for each in questions}
    raised = checks.from_evidence(pull) if pull.is_open else []
    return OwnCheck(
        started=started,
        submitted=submitted,
        questions=questions,
        visits=sorted(visits, key=attrgetter("pk")),
        independence=access.independence_of(reviewer, pull),
        last_check=last,
        late_items=[item for item in raised if item.key not in asked],
        previous=earlier[-1] if earlier else None,
    )


def questions_on(
    reviewer: User, pull: Pull, intent: Intent, revision: Revision
) -> list[ShownQuestion]:
    """With their answers to an earlier revision, for a page that still shows it."""
    started = checks.started(reviewer, pull, revision)
    return _questions(pull, intent, started, checks.last_submitted(reviewer, pull, revision))


def _questions(
    pull: Pull, intent: Intent, started: HumanCheck | None, submitted: HumanCheck | None
) -> list[ShownQuestion]:
    """The questions that the next submission must answer, with this revision's answers."""
    copies = list(checks.items([check for check in (submitted, started) if check]).values())
    given = {item.key: (item.answer, item.note) for copy in copies for item in copy if item.answer}
    is_settled = submitted is not None and (
        not pull.is_open
        or (submitted.state == CheckState.SIGNED_OFF and submitted.intent_digest == intent.digest)
    )
    items = copies[-1] if started or is_settled else checks.checklist_for(pull, intent)
    return [
        ShownQuestion(item.key, item.text, item.source, item.required, *given.get(item.key, ()))
        for item in items
    ]
