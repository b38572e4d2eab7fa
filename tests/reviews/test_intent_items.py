import pytest

from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.reviews.domain.checklist import Item, combine
from reviewhub.reviews.domain.intent_items import criteria_of, drawn_from


def items(body, source=IntentSource.TICKET, title=""):
    return drawn_from(Intent(source, (IntentText("acme/shop#12", title, body),)))


def texts(body, source=IntentSource.TICKET, title=""):
    return [item.text for item in items(body, source, title)]


@pytest.mark.parametrize(
    ("phrase", "values"),
    [
        ("Discount when quantity exceeds ten", "9, 10 and 11"),
        ("More than ten gets a discount", "9, 10 and 11"),
        ("Passwords have at least 8 characters", "7, 8 and 9 characters"),
        ("Invite up to twenty-five guests", "24, 25 and 26 guests"),
        ("No more than one hundred and fifty rows", "149, 150 and 151 rows"),
        ("At most a dozen photos", "11, 12 and 13 photos"),
        ("Fewer than 1,000 results", "999, 1,000 and 1,001 results"),
        ("Export up to 10k rows", "9,999, 10,000 and 10,001 rows"),
        ("Three or more items ship free", "2, 3 and 4 items"),
        ("Twenty five items or more ship free", "24, 25 and 26 items"),
        ("Warn when stock < 5", "4, 5 and 6"),
        ("Free when the total >= $50", "$49.99, $50.00 and $50.01"),
        ("Shipping is free for $50 or more", "$49.99, $50.00 and $50.01"),
        ("$20 or more earns a stamp", "$19.99, $20.00 and $20.01"),
        ("Orders over €19.99 ship free", "€19.98, €19.99 and €20.00"),
        ("Orders over ¥5,000 ship free", "¥4,999, ¥5,000 and ¥5,001"),
        ("Refunds of less than twenty dollars", "19.99, 20.00 and 20.01 dollars"),
        ("Cancel within 30 days", "29, 30 and 31 days"),
        ("Cancel within an hour", "59, 60 and 61 minutes"),
        ("The link expires after 15 minutes", "14, 15 and 16 minutes"),
        ("Lock after five failed attempts", "4, 5 and 6 failed attempts"),
        ("A discount of at most 12.5%", "12.4%, 12.5% and 12.6%"),
        ("Refuse files larger than 10MB", "9, 10 and 11 MB"),
        ("Refuse files larger than 1 GB", "just under, exactly and just over 1 GB"),
        ("Names have between 3 and 20 characters", "2, 3, 20 and 21 characters"),
        ("Tips are between $1 and $5", "$0.99, $1.00, $5.00 and $5.01"),
    ],
)
def test_a_limit_is_quoted_with_the_values_around_it(phrase, values):
    assert texts(f"Some background. {phrase}.") == [f"Try {values}: “{phrase}”"]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Needs at least Python 3.11, or django >= 4.2",
        "Works up to 2.4.1",
        "Needs Node 18 or higher",
        "Supports up to 3.x",
        "See the discussion between #12 and #14",
        "Orders between 2024-01-01 and 2024-02-01",
        "Open up to 25 December, and between 9:00 and 17:00",
        "Archive orders between 2019 and 2021",
        "The difference between two orders",
        "The logic is spread over 14 files",
        "```python\nassert quantity > 10\n```",
        "```\nup to 10 items",
        "Run this:\n\n    retry up to 10 times",
        "tiers = [\n  { upTo: 100 }, // for up to 100GB\n]",
        "if (count > 10) {",
        "It has `quantity > 10` in it",
        "<!-- Use at most 72 characters\n- [ ] Say what changed -->",
        "<details>\n\nAllows up to 10 items\n</details>",
        "See https://example.com/?q=a>10",
        "2024-05-01 10:00:01 ERROR pool exceeds 10 connections",
        'It raises "width must be > 0" and stops',
        "The toast disappears after 1.5 seconds",
        "Results come within 300 ms",
        "~~Up to 10 items~~",
        "Search is up to 40% faster",
        "- [x] I have read the contributing guide\n- [ ] Tests pass\n- [ ] Docs are updated",
        "### Type of change\n- [ ] Something else entirely",
        "## Out of scope\n- Orders of more than 100 items",
        "Given that nobody uses it, we then removed it.",
        "When it is empty, the width is wrong. The export then crashes.",
    ],
)
def test_what_cannot_be_tried_gives_nothing(body):
    assert texts(body) == []


@pytest.mark.parametrize(
    "body",
    [
        "- [ ] The cart shows the saving",
        "- [x] The cart shows\r\n  the **saving**.",
        "## Acceptance criteria\n1. The cart shows the saving\n## Notes\n- Ask the shop first",
        "**Acceptance Criteria:**\n\n* The [cart](https://example.com) shows the saving",
        "Acceptance criteria\n---\nThe cart shows the saving",
        "## Acceptance criteria\n### Cart\n- The cart shows the saving",
        "Acceptance criteria: The cart shows the saving",
    ],
)
def test_acceptance_criteria_are_found(body):
    assert texts(body) == ["Check: “The cart shows the saving”"]


@pytest.mark.parametrize(
    "layout",
    ["{}\n{}\n{}\n\n", "- {}\n- {}\n- {}\n", "```gherkin\nScenario: Pay\n  {}\n  {}\n  {}\n```\n"],
)
def test_each_scenario_is_one_item(layout):
    body = layout.format("Given a cart", "When I pay", "Then it empties")
    body += layout.format("**Given** no cart", "**When** I pay", "**Then** I am told")

    assert texts(body) == [
        "Check: “Given a cart, when I pay, then it empties”",
        "Check: “Given no cart, when I pay, then I am told”",
    ]


def test_limits_lead_and_are_asked_once():
    body = "- [ ] The saving is shown\n- [ ] It applies above ten items"

    assert texts(body, title="Discount when quantity exceeds ten") == [
        "Try 9, 10 and 11 items: “It applies above ten items”",
        "Check: “The saving is shown”",
    ]


def test_a_title_alone_can_give_a_limit():
    assert texts("", title="Allow up to 5 tags") == ["Try 4, 5 and 6 tags: “Allow up to 5 tags”"]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (IntentSource.TICKET, "From ticket acme/shop#12"),
        (IntentSource.PASTED, "From the pasted request"),
    ],
)
def test_an_item_names_its_source(source, named):
    assert [item.source for item in items("Allows up to 5 tags", source)] == [named]


@pytest.mark.parametrize(
    ("form", "heading", "criterion"),
    [
        ("- [x] Ich kenne die Regeln des Projekts", "Ziel", "- [ ] Der Gutschein bleibt erhalten"),
        ("- [x] Поиск по задачам выполнен", "Критерии приёмки", "- Купон остаётся в корзине"),
        ("- [x] 没有重复的问题\n- [ ] 愿意贡献代码", "需求", "1. 修改数量后优惠券仍然有效"),
        ("- [x] ค้นหาปัญหาที่มีอยู่แล้ว", "สิ่งที่ต้องการ", "- [ ] คูปองยังคงอยู่ในตะกร้า"),
        ("- [ ] I have searched the issues", "Tasks", "- [x] The coupon stays applied"),
    ],
)
def test_lists_work_in_any_script_and_a_forms_boxes_are_left_out(form, heading, criterion):
    body = f"### ✔ 1\n\n{form}\n\n### {heading}\n\n{criterion}"

    assert texts(body) == [f"Check: “{criterion.lstrip('-[x] 1.')}”"]


def test_a_long_ticket_leaves_room_for_the_next_and_for_a_rule():
    long = "\n".join(f"- [ ] Page {number} shows the saving" for number in range(50))
    tickets = (IntentText("a#1", "", long), IntentText("a#2", "", "- [ ] Refunds still work"))
    policy = [Item(f"Question {number}") for number in range(4)]

    asked = criteria_of(Intent(IntentSource.TICKET, tickets))

    checklist = combine(policy, [Item(each.text) for each in asked], [Item("Rule")])

    assert len(checklist) == 4 + 12 + 1
    assert [item.text for item in checklist if item.required][4:] == [
        "Check: “Page 0 shows the saving”",
        "Check: “Refunds still work”",
        "Rule",
    ]


@pytest.mark.parametrize("piece", ["`", "[", "<!--", "<a ", "1,", "one ", "Given a\n", "\0", "9"])
@pytest.mark.slow
def test_hostile_text_gives_nothing(piece):
    assert texts("up to " + piece * 200_000) == []
    assert texts((piece * 250 + "\n\n") * 200) == []
