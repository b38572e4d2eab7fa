import pytest

from reviewhub.recipes.domain.try_links import TRANSCRIPT_CHARACTERS, transcript_of


@pytest.mark.parametrize(
    ("output", "screen"),
    [
        ("$ lx\b\x1b[Js\r\n\x1b[1;34msrc\x1b[0m\r\n", "$ ls\nsrc"),
        ("10%\r100%\r\n", "100%"),
        ("downloading\r\x1b[Kdone", "done"),
        ("caat\x1b[2D\x1b[P", "cat"),
        ("a\x1b]0;title\x07b\x1b[?2004h\x1b(B\x00\u202ec", "abc"),
    ],
)
def test_a_transcript_is_what_stood_on_the_screen(output, screen):
    assert transcript_of(output) == screen


def test_a_long_one_keeps_both_ends():
    transcript = transcript_of("first\n" + "filler\n" * 15_000 + "last")

    assert len(transcript) <= TRANSCRIPT_CHARACTERS
    assert transcript.startswith("first")
    assert transcript.endswith("last")
    assert "left out" in transcript
