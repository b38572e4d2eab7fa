"""What an agent says that it ran on a commit."""

from dataclasses import dataclass
from datetime import datetime

from reviewhub.evidence.domain.pull_evidence import Link, SelfTestResult, Step
from reviewhub.models import Pull, SelfTest


@dataclass(frozen=True, slots=True)
class Account:
    sha: str
    result: SelfTestResult
    summary: str
    steps: list[Step]
    links: list[Link]
    sent_by: str
    received_at: datetime

    @classmethod
    def of(cls, stored: SelfTest) -> "Account":
        return cls(
            sha=stored.sha,
            result=SelfTestResult(stored.result),
            summary=stored.summary,
            steps=[Step.model_construct(**step) for step in stored.steps],
            links=[Link.model_construct(**link) for link in stored.links],
            sent_by=stored.sent_by,
            received_at=stored.received_at,
        )


def result(repository_id: int, sha: str, *, until: datetime | None = None) -> SelfTestResult | None:
    found = SelfTest.objects.filter(repository_id=repository_id, sha=sha)
    found = found.filter(received_at__lte=until) if until else found
    stored = found.values_list("result", flat=True).first()
    return SelfTestResult(stored) if stored else None


def at_head(pull: Pull) -> Account | None:
    stored = SelfTest.objects.filter(repository=pull.repository_id, sha=pull.head_sha).first()
    return Account.of(stored) if stored else None
