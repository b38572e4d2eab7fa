"""What the report counts. Each number is a count of entries with one figure and some parts."""

from enum import StrEnum

# An escape counts against its pull if it is found this soon after the merge.
ESCAPE_DAYS = 30
ADVICE_DAYS = 180


class Figure(StrEnum):
    # One entry per pull, with a `Caught`.
    CATCH_RATE = "catch-rate"
    # One per catch. Its parts: a `Caught`; the finding's kind; its severity; where it was seen.
    CATCHES = "catches"
    CATCH_KINDS = "catch-kinds"
    CATCH_SEVERITIES = "catch-severities"
    CATCH_PLACES = "catch-places"
    # One per catch whose replay is a contract that has not been retired.
    CATCH_TESTS = "catch-tests"
    # One per blocker or bug that is not a catch, with its commit's suite.
    FINDINGS_NOT_GREEN = "findings-not-green"
    # One per pull in which a contract failed and no other test did.
    CONTRACT_FAILURES = "contract-failures"
    # One per sign-off, with its grade.
    OPEN_RATE = "open-rate"
    SIGN_OFFS_WITHOUT_ENVIRONMENT = "sign-offs-without-environment"
    # One per submitted check, with its grade. Its value is its seconds.
    CHECKS = "checks"
    # One per merged pull on the day of the merge, with its outcome. Escaped ones have both.
    MERGES = "merges"
    ESCAPED_MERGES = "escaped-merges"
    # One per confirmed escape, on the day it was found, with its pull's outcome.
    ESCAPES = "escapes"
    # One per pull, with no part.
    BACKLOG_IN = "backlog-in"
    BACKLOG_OUT = "backlog-out"
    # Its value is the seconds from needing a check to the start of the first.
    FIRST_CHECKS = "first-checks"
    # One per ended pull, and one per known bug in it, on the day it ended. The value is its score.
    RANKED_PULLS = "ranked-pulls"
    RANKED_BUGS = "ranked-bugs"
    # One per merged pull of a tier that is only sampled, with a `Sampled`; and one per sampled pull
    # that was closed with a catch.
    SAMPLE = "sample"
    # One per sign-off quicker than `HASTY_SECONDS`. Its value is its seconds.
    HASTY_SIGN_OFFS = "hasty-sign-offs"
    WAIVERS = "waivers"


HASTY_SECONDS = 20
# These count a merge only once it is `ESCAPE_DAYS` old.
COUNTED_LATER = (Figure.MERGES, Figure.ESCAPED_MERGES)
# These have a tally for each score.
SCORED_FIGURES = (Figure.RANKED_PULLS, Figure.RANKED_BUGS)
# These measure the person who checked, not the pull.
HABITS = (
    Figure.CHECKS,
    Figure.OPEN_RATE,
    Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT,
    Figure.HASTY_SIGN_OFFS,
)


class Caught(StrEnum):
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"
    NOTHING = "nothing"


class Sampled(StrEnum):
    """A pull that somebody chose to check is excluded, since it was not picked at random."""

    DRAWN_WITH_CATCH = "drawn-with-catch"
    DRAWN_CLEAN = "drawn-clean"
    UNCHECKED = "unchecked"
    # With no catch, and a confirmed escape.
    DRAWN_ESCAPED = "drawn-escaped"
    UNCHECKED_ESCAPED = "unchecked-escaped"


class Checker(StrEnum):
    SELF = "self"
    INDEPENDENT = "independent"


class Grouping(StrEnum):
    """Each is also the name of the filter that picks one group."""

    REPOSITORY = "repository"
    TEAM = "team"
    TIER = "tier"
    AGENT = "agent"
    REVIEWER = "reviewer"
    CHECKER = "checker"
    MUTATION = "mutation"
