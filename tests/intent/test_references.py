import pytest

from reviewhub.intent.domain.references import closing_references


def references(description):
    found = closing_references(
        description, repository_path="team/shop", web_urls=["https://git.example/sub"]
    )
    return [f"{each.repository_path}#{each.number}" for each in found]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Fixes #12.", ["team/shop#12"]),
        ("- **CLOSES:** #1, resolved Team/Shop#1, fix #2", ["team/shop#1", "team/shop#2"]),
        ("Fixes other/repo#12, like #13", ["other/repo#12"]),
        ("Closes https://git.example/sub/a/b/issues/3#note", ["a/b#3"]),
        ("Closes https://git.example/sub/a/b/c/-/issues/3", ["a/b/c#3"]),
        ("Fixes [#12](https://git.example/sub/other/repo/issues/12)", ["other/repo#12"]),
        ("<!-- Fixes #1 -->\r\nFixes #2", ["team/shop#2"]),
    ],
)
def test_closing_references_keep_their_repository(description, expected):
    assert references(description) == expected


@pytest.mark.parametrize(
    "description",
    [
        "See #12",
        "Prefixes #12",
        "Fixes the bug in #12",
        "Fixes #12ab34",
        "Fixes #99999999999",
        "Fixes ../admin#1",
        "`Fixes #12`",
        "```\nFixes #12\n```",
        "    Fixes #12",
        "> Fixes #12",
        "Text <!-- Fixes #12 -->",
        "<blockquote>\n\nFixes #12\n\n</blockquote>",
        "Fixes https://elsewhere.example/sub/a/b/issues/3",
        "Fixes [#12](https://elsewhere.example/a/b/issues/12)",
        "Fixes https://git.example/sub/a/b/pulls/3",
    ],
)
def test_mentions_code_quotes_and_other_hosts_close_nothing(description):
    assert references(description) == []
