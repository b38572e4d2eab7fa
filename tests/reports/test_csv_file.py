import csv
import io
from itertools import count, islice

import pytest

from reviewhub.reports import adapters as reports


def read_back(line, delimiter=","):
    text = b"".join(reports.chunks([line])).decode("utf-8-sig")
    return next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def test_the_file_is_marked_as_utf_8_and_follows_rfc_4180():
    written = b"".join(reports.chunks([["Größe", 'a "b", c', "two\nlines", None, 9.75]]))

    assert written == '\ufeffGröße,"a ""b"", c","two\nlines",,9.75\r\n'.encode()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", " =1", "\uff1d1"])
def test_text_that_looks_like_a_formula_stays_text(text):
    assert read_back([text]) == [f"'{text}"]


def test_no_formula_appears_where_a_semicolon_separates_cells():
    assert read_back(["day", "a;=1+1"], delimiter=";") == ["day,a", "'=1+1"]


def test_numbers_and_plain_text_are_left_alone():
    assert read_back([-1, "2026-01-31", "a = b; c"]) == ["-1", "2026-01-31", "a = b; c"]


def test_lines_are_written_before_the_last_is_read():
    endless = ([number] for number in count())

    assert b"".join(islice(reports.chunks(endless), 2)).startswith(b"\xef\xbb\xbf0\r\n1\r\n")
