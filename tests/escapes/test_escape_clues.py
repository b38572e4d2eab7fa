import pytest

from reviewhub.core.domain import pull_names
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.pull_names import PullName
from reviewhub.escapes.domain import clues
from reviewhub.escapes.domain.clues import Clues, Home

FORGE = "https://forge.example.com"
GITHUB = Home(ForgeKind.GITHUB, "acme/shop", f"{FORGE}/acme/shop")
GITLAB = Home(ForgeKind.GITLAB, "acme/shop", f"{FORGE}/acme/shop")
NOTHING, BLAMES_12 = Clues(), Clues(blamed_numbers=(12,))


@pytest.mark.parametrize(
    ("home", "title", "body", "expected"),
    [
        (GITHUB, 'Revert "Fix #3"', "Reverts acme/shop#12", Clues((12,), (), "Fix #3")),
        (GITLAB, 'Revert "Tax"', "This reverts merge request !12", Clues((12,), (), "Tax")),
        (GITHUB, 'Revert "Fix #3 (#12)"', "", Clues((12,), (), "Fix #3 (#12)")),
        (GITHUB, "Revert #12", "It was found by #14", Clues((12,))),
        (GITHUB, "Back out tax", "This reverts commit 9FCEB02.", Clues((), ("9fceb02",))),
        (GITHUB, 'Revert "Revert "Tax""', "Reverts acme/shop#13", NOTHING),
        (GITHUB, "Round up", "Fixes #12", BLAMES_12),
        (GITHUB, "Round up", "A regression introduced in PR #12. After #9.", BLAMES_12),
        (GITHUB, "Fix the rounding", "Follows up #12. Depends on #13.", BLAMES_12),
        (GITHUB, "Fix the rounding", f"See [it]({FORGE}/acme/shop/pull/12/files).", BLAMES_12),
        (GITLAB, "Fix the rounding", "Closes #7, broken by !12", BLAMES_12),
        (GITHUB, "Add gift cards", "Follows up #12", NOTHING),
        (GITHUB, "Fix it", f"Broken by acme/vault#12, {FORGE}/acme/vault/pull/12", NOTHING),
        (GITHUB, "Fix it", "https://elsewhere.example.com/acme/shop/pull/12", NOTHING),
        (GITHUB, "Fix it", "`#12`\n\n> Fixes #12\n\n<!-- Fixes #12 -->", NOTHING),
    ],
)
def test_what_a_later_pull_says_of_earlier_ones(home, title, body, expected):
    assert clues.read(title=title, body=body, messages=[], home=home) == expected


@pytest.mark.parametrize(
    ("text", "repository"),
    [
        ("acme/shop#12", "acme/shop"),
        ("localhost:3000/acme/web/shop!12", "localhost:3000/acme/web/shop"),
        (f"{FORGE}/acme/shop/pull/12/files#diff-1", "forge.example.com/acme/shop"),
        (f"{FORGE}/acme/shop/pulls/12", "forge.example.com/acme/shop"),
        (f"{FORGE}/acme/web/shop/-/merge_requests/12?tab=1", "forge.example.com/acme/web/shop"),
        (f"{FORGE}/acme/shop/issues/12", None),
        ("#12", None),
        ("acme/shop#12, acme/shop#13", None),
    ],
)
def test_the_ways_to_name_a_pull(text, repository):
    assert pull_names.parse(text) == (repository and PullName(repository, 12))
