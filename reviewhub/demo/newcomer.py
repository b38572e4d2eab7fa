"""A repository that is only observed, with the past that its estimates come from."""

from datetime import datetime
from random import Random

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.forge_facts import ForgeKind, RepositoryFacts
from reviewhub.demo import forge
from reviewhub.demo.past_work import TOPICS, propose
from reviewhub.demo.team import DEVELOPERS
from reviewhub.forges.actions import repositories
from reviewhub.models import Mode, PastPull, PastReading, User
from reviewhub.policy.domain.change import Change
from reviewhub.rollout import actions as rollout

PATH = "sample/marketplace"
PULLS = 120
_ID = 100
_SEED = 11


def observe(*, now: datetime) -> None:
    repository = repositories.add_repository(
        kind=ForgeKind.SAMPLE,
        web_url=forge.WEB_URL,
        token="",
        facts=RepositoryFacts(_ID, PATH, "main", is_private=True, can_post=True),
        mode=Mode.OBSERVE,
        audience=repositories.EVERYONE,
        actor=User.objects.get(username="admin"),
    )
    since, random = now - rollout.SPAN, Random(_SEED)
    PastReading.objects.create(repository=repository, since=since, asked_at=now, is_listed=True)
    for number in range(1, PULLS + 1):
        merged_at = since + rollout.SPAN * number / PULLS
        PastPull.objects.create(repository=repository, number=number, merged_at=merged_at)
        proposal = propose(random, random.choice(TOPICS))
        change = Change(
            title=proposal.title,
            body=proposal.description,
            branch=f"{proposal.agent or 'work'}/change-{number}",
            author_login=random.choice(DEVELOPERS),
            created_at=merged_at,
            files=tuple(FileChange(path, n, n // 6) for path, n in proposal.files.items()),
            ticket=proposal.ticket,
            repository=repository.full_name,
        )
        rollout.record_change(repository=repository, number=number, change=change)
    rollout.place_past_pulls(repository=repository)
