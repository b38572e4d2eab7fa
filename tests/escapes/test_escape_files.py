import io
import zipfile
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from reviewhub.escapes.adapters.dates import DateOrder
from reviewhub.escapes.adapters.escape_files import read_escapes
from reviewhub.escapes.adapters.tables import UnreadableFile

NOW = datetime(2026, 6, 1, tzinfo=UTC)
HEADER = "pull,found_on,title,severity,link\n"
FIRST = "acme/shop#1,2026-03-12,Café orders lose the crème,blocker,https://example.com/1\n"
SECOND = "acme/shop#2,2026-04-03,Total is off,,\n"
PLAIN = HEADER + FIRST + SECOND
MEANT = [
    (
        "acme/shop#1",
        date(2026, 3, 12),
        "Café orders lose the crème",
        "blocker",
        "https://example.com/1",
    ),
    ("acme/shop#2", date(2026, 4, 3), "Total is off", "bug", ""),
]


def read(content, now=NOW, **options):
    return read_escapes(
        content.encode() if isinstance(content, str) else content, now=now, **options
    )


def understood(file):
    assert file.problems == ()
    return [(row.pull, row.found_on, row.title, row.severity, row.link) for row in file.rows]


def dated(*cells, **options):
    return read("pull;found_on;title\n" + "".join(f"a/b#1;{c};Bug\n" for c in cells), **options)


FORMS = {
    "commas": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "a sep line": "sep=^\r\n" + PLAIN.replace(",", "^"),
    "spaces after commas": PLAIN.replace(",", ", "),
    "UTF-8 with a mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": PLAIN.encode("utf-16-be"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "CR": PLAIN.replace("\n", "\r"),
    "combining accents": PLAIN.replace("é", "e\u0301"),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "no last line end": PLAIN.rstrip(),
    "header case": " PULL ,Found On,Title*,severity:,LINK\n" + FIRST + SECOND,
    "title rows": 'Escapes; "March", by team\nExported,2026-05-01\n\n' + PLAIN,
    "empty rows": HEADER + "\n" + FIRST + ",,,,\n \n" + SECOND + "\n\n",
    "trailing separators": PLAIN.replace("\n", ",,\n"),
    "short rows": PLAIN.replace("off,,", "off"),
    "two files joined": HEADER + FIRST + "\ufeff" + HEADER + SECOND,
    "a quoted line break": PLAIN.replace("Total is off", '"Total\r\nis off"'),
    "no-break spaces": PLAIN.replace(" ", "\xa0").replace(",2026", "\xa0,\u202f2026"),
    "Jira's columns": (
        "Summary,Labels,Labels,Priority,Created,Custom field (Pull request),Link,Link\n"
        "Café orders lose the crème,a,b,Highest,12/Mar/26 3:04 PM,acme/shop#1,,https://example.com/1\n"
        "Total is off,,,Medium,03/Apr/26 12:00 AM,acme/shop#2,,\n"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_rows(form):
    assert understood(read(FORMS[form])) == MEANT


def test_a_guessed_encoding_is_stated_and_can_be_named():
    assert read(PLAIN).notes == ()
    [note] = read(PLAIN.encode("cp1252")).notes
    assert "guessed: Windows-1252" in note
    assert "crème" in note

    named = read(PLAIN.encode("cp850"), encoding="cp850")
    assert (understood(named), named.notes) == (MEANT, ())
    assert understood(read(PLAIN.encode("mac_roman"), encoding="mac-roman")) == MEANT
    with pytest.raises(UnreadableFile, match="not in the encoding utf-8"):
        read(PLAIN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(UnreadableFile, match="no encoding named"):
        read(PLAIN, encoding="zip")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("title", ["径柑继傅" * 8, "Perché è così", "€5 → €4", "Цены выше"])
def test_unicode_is_never_mistaken_for_a_code_page(encoding, title):
    file = read(PLAIN.replace("Café orders lose the crème", title).encode(encoding))

    assert (file.rows[0].title, file.notes) == (title, ())


def test_the_projects_own_heading_wins_and_other_choices_are_stated():
    file = read("Created,pull,found_on,Summary\n2026-01-01,a/b#1,2026-03-12,'=1+1 is shown\n")

    assert understood(file) == [("a/b#1", date(2026, 3, 12), "=1+1 is shown", "bug", "")]
    assert file.notes == ("The column “Summary” is read as title.", "Columns left out: Created.")


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-12", "2026/3/12", "20260312", "2026-03-12 15:04", "2026-03-12T15:04:05.123Z"),
        *("2026-03-12T15:04:05+0100", "2026-03-12 15:04:05 UTC", "12/Mar/26 3:04\u202fPM"),
        *("12-Mar-26", "12 March 2026", "March 12th, 2026", "Mar. 12, 2026 at 3:04 pm"),
        *("Thu, 12 Mar 2026 15:04:05 +0000", "Thu Mar 12 2026 15:04:05 GMT+0000 (UTC)"),
        # 2026 starts on day 46023, and 12 March is 70 days later.
        *("46093", "46093.75", "46093,75"),
    ],
)
def test_spellings_of_a_date(written):
    assert understood(dated(written))[0][1] == date(2026, 3, 12)


def test_a_time_with_a_zone_falls_on_the_sites_day_unless_it_is_a_plain_midnight():
    file = dated(
        "2026-03-13T02:00:00Z",
        "2026-03-13T00:00:00Z",
        "2026-03-13 02:00",
        "Fri Mar 13 2026 03:30:00 GMT+0100 (CET)",
        now=NOW.astimezone(ZoneInfo("America/New_York")),
    )
    assert [row.found_on.day for row in file.rows] == [12, 13, 13, 12]


@pytest.mark.parametrize(
    ("cells", "order", "first"),
    [
        (["03/04/2026", "13/04/2026"], None, date(2026, 4, 3)),
        (["3/4/26 9:00 AM", "4/13/26 9:00 AM"], None, date(2026, 3, 4)),
        (["04.04.2026"], None, date(2026, 4, 4)),
        (["03/04/2026", "2026-04-13"], DateOrder.DMY, date(2026, 4, 3)),
        (["03/04/2026"], DateOrder.MDY, date(2026, 3, 4)),
        (["26/03/04"], DateOrder.YMD, date(2026, 3, 4)),
    ],
)
def test_the_order_of_day_and_month_is_settled_by_the_file_or_the_person(cells, order, first):
    assert understood(dated(*cells, order=order))[0][1] == first


@pytest.mark.parametrize(
    ("cells", "order", "cause"),
    [
        (["03/04/2026", "2026-04-13"], None, "ambiguous: 4 March 2026 or 3 April 2026"),
        (["03/04/2026", "13.04.2026"], None, "ambiguous"),
        (["26/03/25"], None, "ambiguous: 26 March 2025 or 25 March 2026"),
        (["13/04/2026", "04/13/2026"], None, "mixes orders"),
        (["13/04/2026"], DateOrder.MDY, "not a date in the order month/day/year"),
        *(([cell], None, "not a date") for cell in ["2026-02-30", "Mar 2026", "12 Mar", "2026"]),
        *(([cell], None, "not a date") for cell in ["030426", "Thu Mar 2026", "3 Mar 26 3:04 IST"]),
        *(([cell], None, "not a date") for cell in ["########", "2026-03-12 25:00", "31/31/26"]),
    ],
)
def test_an_ambiguous_date_is_never_guessed(cells, order, cause):
    file = dated(*cells, order=order)

    assert file.rows[0].found_on is None
    assert file.problems[0].row == 2
    assert cause in file.problems[0].cause


def test_trackers_words_for_severity():
    words = {"Critical": "blocker", "SEV-1": "blocker", "P1: Urgent": "blocker", "Major": "bug"}
    words |= {"2 - High": "bug", "No priority": "bug", "Trivial": "note", "P4": "note"}
    file = read(HEADER + "".join(f"a/b#1,2026-03-12,Bug,{word}\n" for word in words))

    assert [row[3] for row in understood(file)] == list(words.values())


def test_every_problem_names_the_row_that_a_spreadsheet_shows():
    file = read(
        "sep=,\nEscapes\n\npull,found_on,title,severity,title,owner\n"
        'a/b#1,2026-03-12,"Two\nlines",,,\n'
        "\n"
        "a/b#1,2026-03-12,,,,\n"
        "a/b#1,2026-03-12,Bug,spicy,,\n"
        "a/b#1,2026-03-12,One,,Another,\n"
        "a/b#1,2026-03-12,Slow, then wrong,bug,,kim\n"
        'a/b#1,2026-03-12,"Open,,,\na/b#2,2026-03-12,Breaks at 5",,,\n'
    )

    causes = {problem.row: problem.cause for problem in file.problems}
    assert sorted(causes) == [6, 7, 8, 9, 10]
    assert "title is empty" in causes[6]
    assert "“spicy”" in causes[7]
    assert "“One” and “Another”" in causes[8]
    assert "more cells than the header" in causes[9]
    assert "quote is not closed" in causes[10]


def workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return content.getvalue()


REFUSED = {
    "Save the sheet as CSV": workbook,
    "not text": lambda: bytes(range(256)) * 4,
    "is empty": lambda: "",
    "no rows under the header": lambda: HEADER,
    "No header": lambda: FIRST,
    "Row 1 .* no column found_on": lambda: PLAIN.replace("found_on", "when"),
    "Row 2: a quote is not closed": lambda: PLAIN.replace("Café", '"Café'),
    "more than 5,000 rows": lambda: HEADER + SECOND * 5001,
    "over 10 MB": lambda: PLAIN + " " * 10 * 2**20,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(REFUSED[cause]())


@pytest.mark.parametrize(
    "heading",
    ["Created Date", "Date Created", "Created On", "Creation date", "Opened", "Reported at"],
)
def test_trackers_headings_for_the_day(heading):
    assert understood(read(PLAIN.replace("found_on", heading))) == MEANT


@pytest.mark.parametrize(
    "prose",
    [
        "Short.\nSince a/b#2, it happens in euros, pounds, yen and dollars.",
        "Related:\na/b#2\na/b#3, a/b#4, a/b#5, a/b#6\nSee https://example.com/a/b/pull/7, a, b, c",
    ],
)
@pytest.mark.parametrize("layout", ["{p},{d},{t},{x}", "{t},{d},{x},{p}", "{x},{t},{p},{d}"])
def test_a_description_with_commas_and_pulls_is_only_a_description(prose, layout):
    header = layout.format(p="PR", d="Created", t="Summary", x="Description")
    row = layout.format(p="a/b#2", d="2026-03-12", t="Bug", x=f'"{prose}"')

    assert understood(read(f"{header}\n{row}\n")) == [
        ("a/b#2", date(2026, 3, 12), "Bug", "bug", "")
    ]


def test_an_open_quote_is_found_wherever_the_pulls_column_stands():
    file = read('title,found_on,pull\n"Open,2026-03-12,a/b#1\nBreaks at 5",2026-03-12,a/b#2\n')

    assert "quote is not closed" in file.problems[0].cause


@pytest.mark.parametrize("name", ["escapes-description.csv", "escapes-heading.csv"])
def test_ordinary_exports_hold_one_escape(shared_dir, name):
    [row] = understood(read((shared_dir / "data" / "ordinary" / name).read_bytes()))

    assert (row[0], row[2], row[3]) == ("owner/shop#2", "Refunds round down", "bug")
