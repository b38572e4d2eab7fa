"""The words that the tables in routes/ are written in."""

from dataclasses import dataclass, field
from enum import Enum, auto


class Caller(Enum):
    ANONYMOUS = auto()
    # These two are in the restricted repository's team.
    REVIEWER = auto()
    LEAD = auto()
    # These are in another team, or in none.
    OUTSIDE_REVIEWER = auto()
    OUTSIDE_LEAD = auto()
    ADMIN = auto()
    DEACTIVATED_ADMIN = auto()
    # These three were made with --all.
    READ_TOKEN = auto()
    CI_TOKEN = auto()
    AGENT_TOKEN = auto()
    CI_TOKEN_FOR_THIS_REPOSITORY = auto()
    CI_TOKEN_FOR_ANOTHER_REPOSITORY = auto()
    CI_TOKEN_FOR_UNRESTRICTED_REPOSITORIES = auto()
    METRICS_TOKEN = auto()
    RUNNER_TOKEN = auto()
    REVOKED_TOKEN = auto()
    # Has nothing but a webhook's signature.
    FORGE = auto()


ADMINS = frozenset({Caller.ADMIN})
LEADS = ADMINS | {Caller.LEAD, Caller.OUTSIDE_LEAD}
PEOPLE = LEADS | {Caller.REVIEWER, Caller.OUTSIDE_REVIEWER}
CI_TOKENS = frozenset(
    {
        Caller.CI_TOKEN,
        Caller.CI_TOKEN_FOR_THIS_REPOSITORY,
        Caller.CI_TOKEN_FOR_ANOTHER_REPOSITORY,
        Caller.CI_TOKEN_FOR_UNRESTRICTED_REPOSITORIES,
    }
)
REPORT_TOKENS = CI_TOKENS | {Caller.READ_TOKEN}
TOKENS = REPORT_TOKENS | {Caller.AGENT_TOKEN}
THE_FORGE = frozenset({Caller.FORGE})
EVERYONE = frozenset(Caller)

NON_MEMBERS = frozenset({Caller.OUTSIDE_REVIEWER, Caller.OUTSIDE_LEAD})
OUTSIDERS = NON_MEMBERS | {
    Caller.CI_TOKEN_FOR_ANOTHER_REPOSITORY,
    Caller.CI_TOKEN_FOR_UNRESTRICTED_REPOSITORIES,
}
INSIDERS = (PEOPLE | TOKENS) - OUTSIDERS


@dataclass(frozen=True)
class Route:
    """One request, and who may make it. A route may have several rows.

    `{name}` in `request` or `send` stands for one of the scene's values.
    """

    # Such as "POST /pulls/{pull_id}/waive/", with the URLconf's names for the parameters.
    request: str
    allowed: frozenset[Caller]
    # The query of a GET, or else the body. It must be one that the route accepts.
    send: dict = field(default_factory=dict)
    # It is about the restricted repository, so outsiders are refused whatever their role.
    inside: bool = False
    # For a route that answers even those whom it allows with an error.
    answers: int | None = None
    # A route that takes any method alike, so the others need no rows.
    any_method: bool = False

    @property
    def method(self):
        return self.request.split()[0]

    @property
    def path(self):
        return self.request.split()[1]
