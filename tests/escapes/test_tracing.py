"""Which change a fix is traced to."""

from datetime import UTC, datetime, timedelta

import pytest

from reviewhub.escapes.domain.tracing import Edit, Merge, Tracer

START = datetime(2026, 3, 1, tzinfo=UTC)
FILE, WRONG, RIGHT = "src/cart.py", "total = price - tax", "total = price + tax"
FIX = Edit(FILE, [WRONG], [RIGHT])


def suspect(*changes, title="Fix the total", days=1):
    """The position of the change that the last one is traced to. A change is a list of edits."""
    tracer = Tracer()
    for number, edits in enumerate(changes[:-1]):
        tracer.add(Merge(number, "Work on the cart", START), edits)
    trace = tracer.add(Merge(len(changes), title, START + timedelta(days=days)), changes[-1])
    return trace and trace.suspect.key


def wrote(*lines, path=FILE):
    return [Edit(path, added=lines)]


def test_it_is_the_change_that_wrote_most_of_the_replaced_lines():
    fix = [Edit(FILE, ["a = 1", "b = 2", "c = 3"], ["d = 4"])]

    assert suspect(wrote("a = 1", "b = 2"), wrote("c = 3"), wrote("e = 5"), fix) == 0


@pytest.mark.parametrize(
    ("between", "path"),
    [
        ([Edit(FILE, [WRONG], [f"    {WRONG}"])], FILE),
        ([Edit(FILE, [WRONG], [f"{WRONG}  # Net of tax"])], FILE),
        ([Edit("src/basket.py", previous_path=FILE)], "src/basket.py"),
        ([Edit("src/sums.py", added=[WRONG]), Edit(FILE, [WRONG])], "src/sums.py"),
    ],
)
def test_indenting_commenting_renaming_or_moving_is_not_writing(between, path):
    assert suspect(wrote(WRONG), between, [Edit(path, [WRONG], [RIGHT])]) == 0


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (FILE, "# Adds teh tax", "# Adds the tax"),
        (FILE, "x = 1  # teh tax", "x = 1  # the tax"),
        (FILE, "    Returns teh total of the cart.", "    Returns the total of the cart."),
        (FILE, "from shop import tax", "from shop.money import tax"),
        (FILE, "total=price+tax", "total = price + tax"),
        ("src/cart.ts", "import { tax } from './tax'", "import { tax } from './money'"),
        ("src/cart.ts", " * @param tax = 1", " * @param tax = 2"),
        ("src/cart.c", "#include <tax.h>", "#include <money.h>"),
        ("cart.go", '\t"shop/tax"', '\t"shop/money"'),
        ("tests/test_cart.py", WRONG, RIGHT),
        ("docs/cart.md", WRONG, RIGHT),
    ],
)
def test_comments_imports_whitespace_tests_and_docs_are_left_out(path, old, new):
    assert suspect(wrote(old, path=path), [Edit(path, [old], [new])]) is None


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/cart.c", "#define TAX 19"),
        ("static/cart.css", "#total { display: none; }"),
        (FILE, "return net if exempt else gross"),
        ("config/shop.yaml", "timeout: 5"),
    ],
)
def test_code_that_looks_like_a_comment_or_prose_is_traced(path, line):
    assert suspect(wrote(line, path=path), [Edit(path, [line])]) == 0


@pytest.mark.parametrize(
    "title", ["Fix a typo", "Fix formatting", "feat: retry on failure", "Speed up the cart"]
)
def test_only_the_fix_of_a_bug_is_traced(title):
    assert suspect(wrote(WRONG), [FIX], title=title) is None
    assert suspect(wrote(WRONG), [FIX], title="Fix the formatting of dates") == 0


def test_doubt_suggests_nothing():
    many = [f"rate_{number} = 1" for number in range(101)]

    assert suspect(wrote(WRONG), [FIX], days=91) is None
    assert suspect(wrote(WRONG), wrote(WRONG), [FIX]) is None
    assert suspect(wrote(*many), [Edit(FILE, many)]) is None
    assert suspect(wrote(WRONG), [Edit(FILE, [WRONG, *many[:3]])]) is None
    assert (
        suspect(wrote("f(a,", "b + c)"), [Edit(FILE, ["f(a,", "b + c)"], ["f(a, b + c)"])]) is None
    )
