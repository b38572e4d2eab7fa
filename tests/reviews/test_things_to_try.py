import json

import pytest

from reviewhub.cli.score import score_lines
from reviewhub.policy.domain.policy import default_policy
from reviewhub.reviews.domain import pages


def changed(path, added, removed=""):
    new, old = added.splitlines(), removed.splitlines()
    lines = [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return {"path": path, "patch": "\n".join([f"@@ -5,{len(old)} +5,{len(new)} @@", *lines])}


def tried(body="", *files, **fields):
    line = json.dumps({"id": "1", "body": body, "files": files, **fields}).encode()
    return json.loads(next(score_lines([line], default_policy())))["try"]


def quotes(*arguments, **fields):
    return [item["quote"] for item in tried(*arguments, **fields)]


def test_a_description_gives_its_steps_and_claims_but_not_its_account_of_the_code():
    items = tried(
        "## Summary\n- Users can now download an invoice from the order page\n"
        "- Extracted the InvoiceRow component\n- Added tests for the download button\n"
        "## How to test\n- [ ] **Empty cart**: Verify that an empty cart shows a hint and a link\n"
        "- [ ] Run the full test suite\n## Testing\n- Clicked every button on the page"
    )

    assert [(item["quote"], item["source"]) for item in items] == [
        ("Verify that an empty cart shows a hint and a link", "A step that the agent left for you"),
        ("Users can now download an invoice from the order page", "The agent's claim"),
    ]


def test_numbered_steps_are_one_item():
    [item] = tried("How to test:\n1. Open the cart\n2. Press Empty\n3. See the message")

    assert "Open the cart; Press Empty; See the message" in item["text"]


def test_a_quoted_prompt_is_the_request_and_a_bots_note_is_not():
    [item] = tried(
        "Prompt:\n\n> Add a button that copies the link. Look at the other tools first.\n\n"
        "Summary\n\n> [!NOTE]\n> Add a menu that shows the settings page."
    )

    assert item["quote"] == "Add a button that copies the link."
    assert item["source"] == "From the request, as quoted by the agent"


def test_a_wrapped_sentence_stays_whole():
    body = "The copy button now shows a message when it is pressed on a page in\nMobile Safari."

    assert quotes(body) == [body.replace("\n", " ")]


def test_steps_in_another_script_are_kept():
    assert quotes("## 確認方法\n- カートで数量を変更して合計を見る") == [
        "カートで数量を変更して合計を見る"
    ]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("用户现在可以导出订单列表。\n\n- 重构了订单服务的结构", "用户现在可以导出订单列表。"),
        ("- 型定義を別のファイルに移動\n- 検索結果を価格順に並べる", "検索結果を価格順に並べる"),
        (
            "Das Passwort ist jetzt mit einem Klick sichtbar.\r\n\r\n- Tests für das Feld ergänzt",
            "Das Passwort ist jetzt mit einem Klick sichtbar.",
        ),
        (
            "Теперь фильтр не пропадает.\n\n- Новые тесты для фильтра каталога",
            "Теперь фильтр не пропадает.",
        ),
    ],
)
def test_other_languages_give_their_claims_but_not_their_account_of_the_code(body, wanted):
    assert quotes(body) == [wanted]


@pytest.mark.parametrize(
    "claim",
    [
        "parse_date now returns None for a blank string",
        "Exit with status 2 if the file is malformed",
        "Add Table.to_csv() to write rows to disk",
        "A KeyError is raised when the name is unknown",
    ],
)
def test_a_library_gives_what_its_callers_get_but_not_its_insides(claim):
    assert quotes(f"- _split_words now returns a tuple\n- {claim}\n- Tests now pass") == [claim]


def test_a_fix_gives_the_symptom_in_place_of_its_title():
    body = "## Problem\nThe second page returned the first rows again.\n## Fix\nA sum was off."

    [item] = tried(body, title="Fix paging")

    assert item["quote"] == "The second page returned the first rows again."
    assert "old bug" in item["text"]


def test_steps_that_showed_a_bug_are_not_given_as_what_should_happen():
    [item] = tried("## To reproduce\n1. Open the cart\n2. Press Pay\n3. See an empty page")

    assert item["text"].startswith("Check that these steps no longer show the bug")


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("sh\n$ pip install shop\n$ shop prune --days 30\nDone", "shop prune --days 30"),
        ("python\nimport shop\nshop.prune(days=30)", "shop.prune(days=30)"),
    ],
)
def test_an_example_of_use_is_there_to_be_run(block, line):
    assert quotes(f"## Usage\n```{block}\n```") == [line]
    assert quotes(f"## Testing\n```{block}\n```") == []


def test_lines_that_open_with_an_emoji_and_a_label_are_read_apart():
    body = "💡 What: Added a button that clears the search\n🎯 Why: Users had to select the field"

    assert quotes(body) == ["Added a button that clears the search"]


def test_a_quoted_issues_title_does_not_run_into_its_text():
    body = (
        "<summary>Original prompt</summary>\n\n> <issue_title>Dates</issue_title>\n"
        "> <issue_description>The form should accept a blank date.</issue_description>"
    )

    assert quotes(body) == ["The form should accept a blank date."]


@pytest.mark.parametrize(
    "body",
    [
        "- [x] Understand the cart\n- [ ] Fix the remaining failures",
        "Touches more than 40 files",
        "## Testing\nChecked with up to 500 rows",
        "Previously the button was hiding the message.",
        "Move the click handler of the button into a hook",
    ],
)
def test_an_agents_account_of_its_work_gives_nothing(body):
    assert tried(body) == []


@pytest.mark.parametrize(
    ("path", "added", "named"),
    [
        (
            "ui/Cart.tsx",
            "<Button\n  onClick={() => go()}\n>\n  Empty cart\n</Button>",
            "“Empty cart”",
        ),
        ("templates/a.html", '<label for="v">VAT number</label>', "“VAT number”"),
        ("ui/cart.js", "showError('Enter a postcode first');", "“Enter a postcode first”"),
        ("cli.py", 'parser.add_argument("-n", "--dry-run")', "--dry-run"),
        ("main.go", 'cmd.Flags().BoolVarP(&all, "all-hosts", "a", false, "")', "--all-hosts"),
        ("src/main.rs", "#[arg(short, long)]\npub dry_run: bool,", "--dry-run"),
        ("cli.js", ".option('depth', { type: 'number' })", "--depth"),
        ("cli.py", "@app.command()\ndef prune():", "“prune”"),
        ("app.py", '@app.get("/orders")', "Open /orders"),
        ("server.js", "router.post('/refunds', refund)", "request to /refunds"),
        ("app/(shop)/cart/page.tsx", "const a = 1", "Open /cart"),
    ],
)
def test_the_diff_names_what_a_person_can_use(path, added, named):
    [item] = tried("", changed(path, added))

    assert named in item["text"]
    assert item["quote"] in f"{path} {added}"


def test_what_nobody_mentions_comes_first_and_what_only_moved_is_left_out():
    added = "<button>Export</button>\n<button>Wipe account</button>\n<button id=a>Print</button>"
    file = changed("ui/a.vue", added, "<button>Print</button>")

    assert quotes("Users can now export from the menu.", file) == [
        "<button>Wipe account</button>",
        "Users can now export from the menu.",
    ]


def test_a_secret_on_a_quoted_line_is_not_shown():
    items = tried("", changed("cli.py", 'add_argument("--host", default="ftp://a:hunter2@b")'))

    assert "--host" in items[0]["text"]
    assert "hunter2" not in str(items)


def test_a_refactor_says_so_and_names_what_it_touched():
    [item] = tried("", changed("src/price_list.py", "a = 1"), title="Refactor the sums")

    assert "refactor" in item["text"]
    assert item["text"].endswith("still works: price list")


@pytest.mark.parametrize(
    "piece", ["<button ", "> add ", "a_", "Aa", "- click a page\n", "```\n", "=>"]
)
@pytest.mark.slow
def test_hostile_text_gives_at_most_five(piece):
    file = changed("a.tsx", "\n".join([(piece.strip() * 400)[:390]] * 300))

    assert len(tried(piece * 50_000, file, title=piece * 50_000, ticket=piece * 50_000)) <= 5


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("timer.html", "/timer.html"),
        ("public/help/index.html", "/help/"),
        ("web/app/(shop)/orders/page.tsx", "/orders"),
        ("src/pages/index.astro", "/"),
        ("src/routes/about/+page.svelte", "/about"),
        ("app/routes/_shop.cart.items.tsx", "/cart/items"),
        ("app/orders/[id]/page.tsx", ""),
        ("templates/cart.html", ""),
        ("src/pages/Cart.tsx", ""),
    ],
)
def test_a_file_names_its_page(path, page):
    assert pages.page_of(pages.route_of(path)) == page


@pytest.mark.parametrize(
    ("environment", "address"),
    [
        ("https://a.test", "https://a.test/cart"),
        ("https://a.test/pr-7/", "https://a.test/pr-7/cart"),
        ("https://a.test/start?pass=1", "https://a.test/cart?pass=1"),
    ],
)
def test_a_page_lies_within_its_environment(environment, address):
    assert pages.address(environment, "/cart") == address
