import pytest

from reviewhub.intent.domain.ticket_keys import named_keys

JIRA, LINEAR = "https://jira.example.com", "https://linear.app/sample"


def keys(title="", branch="", description="", **options):
    projects = {"SHOP": JIRA, "ENG": LINEAR}
    return named_keys(
        title=title, branch=branch, description=description, projects=projects, **options
    )


@pytest.mark.parametrize("place", ["title", "branch", "description"])
@pytest.mark.parametrize(
    "text",
    [
        "shop-12-fix-cart",
        "feature/SHOP-12",
        "fix_Shop-12_cart",
        "[SHOP-12] Fix it, as SHOP-12 says.",
        "`SHOP-12`",
        f"See {JIRA}/browse/SHOP-12.",
        f"[the ticket]({JIRA}/jira/board?selectedIssue=SHOP-12)",
    ],
)
def test_a_configured_key_is_found(place, text):
    assert keys(**{place: text}) == ["SHOP-12"]


@pytest.mark.parametrize(
    "text",
    [
        "GPT-4 in UTF-8",
        "SHOP-1.2, shop-12.x, shop-2026-01-05",
        "workshop-12, SHOP-12a, SHOP-0, ſhop-1",
        "```\nSHOP-12\n```",
        "    SHOP-12",
        "`git switch shop-12`",
        "<!-- Such as SHOP-12 -->",
        "https://shop-12.preview.example.com https://other.example.com/browse/SHOP-12",
    ],
)
def test_what_only_looks_like_a_ticket_is_not_one(text):
    assert keys(description=text) == []


def test_a_mention_does_not_crowd_a_named_ticket():
    description = "Unlike SHOP-3.\n\nFixes SHOP-4, SHOP-5 and ENG-6. SHOP-7 comes later."
    assert keys(branch="eng-1", description=description) == ["ENG-1", "SHOP-4", "SHOP-5", "ENG-6"]
    assert keys(description="Unlike SHOP-3.", with_mentions=False) == []


def test_the_words_in_a_links_slug_name_nothing():
    assert keys(description=f"{LINEAR}/issue/ENG-7/undo-shop-2") == ["ENG-7"]
