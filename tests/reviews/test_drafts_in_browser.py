"""From "Report this" in a preview with a strict policy, to a finding with steps and a picture."""

from io import BytesIO
from urllib.parse import unquote_plus

import pytest
from PIL import Image
from playwright.sync_api import expect

from reviewhub.models import Finding, Repository, Screenshot
from reviewhub.replays.player import find
from reviewhub.reviews.domain.visits import script_tag
from tests.browsing import signed_in
from tests.forges.loopback import LoopbackServer, Response
from tests.reviews.test_browser import button
from tests.reviews.test_companion_in_browser import open_preview, start_check
from tests.system.test_accessibility import SERIOUS, axe  # noqa: F401

HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Preview to capture</title>'
PAGES = {
    "/": '<h1>The shop</h1><a href="/cart?session=hush">Cart</a> <a href="/varied">Varied</a>'
    ' <a href="/account">Account</a>',
    "/cart": """<main><h1>Cart</h1><label>Coupon <input id="coupon"></label>
        <button id="apply">Apply</button>
        <section aria-label="Summary"><p>Total</p><p id="total">$20</p></section></main>""",
    "/account": """<form action="/cart"><input aria-label="Name" id="who">
        <input aria-label="First" id="first" type="password">
        <span><input aria-label="Second" id="second" type="password"></span>
        <input aria-label="Third" autocomplete="section-a new-password">
        <input aria-label="Fourth" id="fourth">
        <button type="button" id="show">Show</button><button>Save</button></form>""",
    "/varied": """<button data-testid="save" data-t>Save</button>
        <button data-t>Save as…</button><button hidden>Save as…</button>
        <button data-t><span aria-hidden="true">✕</span> Close  <b>all</b></button>
        <button data-t aria-label='Say "hi" >> now'>👋</button>
        <a href="#a" data-t><img alt="Home" src="data:," width="20" height="20"></a>
        <a href="#b" data-t><div>Two</div><div>lines</div></a>
        <span id="l">Größe</span><input aria-labelledby="l" data-t>
        <input placeholder="検索" type="search" data-t><input data-t><input data-t>
        <label>Notes <textarea data-t>draft</textarea></label>
        <label>Country <select data-t><option>Peru<option>Chad</select></label>
        <label><input type="checkbox" data-t> Gift</label><input type="submit" value="Go" data-t>
        <label>When <input type="date" id="date"></label>
        <fieldset><legend>Billing</legend><label>City <input data-t></label></fieldset>
        <fieldset><legend>Delivery</legend><label>City <input data-t></label></fieldset>
        <ul><li><h2>Mug</h2><button data-t>Add</button><li><h2>Mug set</h2><button data-t>Add
        </button><li><h2>Tea</h2><button data-t>Add</button></ul>
        <table><tr><td>Order 1<td><button data-testid="row" data-t>Refund</button>
        <tr><td>Order 2<td><button data-testid="row" data-t>Refund</button></table>
        <div data-t>Plain words</div><div role="tab" data-t>Reviews</div>
        <details><summary data-t>More</summary></details><button data-t title="Menu"></button>
        <div contenteditable data-t>Edit me</div><div id="widget"></div>
        <button data-t>می‌خواهم</button><button id="ask" data-t>Ask</button>
        <dialog><button data-t>Save as…</button></dialog>""",
}
APP = """const $ = (id) => document.getElementById(id);
document.addEventListener("click", () => (window.clicks = (window.clicks ?? 0) + 1));
$("apply")?.addEventListener("click", async () => {
  history.pushState(null, "", "/cart/applied?code=hush#access_token=hush");
  await (await fetch("/coupons?key=hush")).text();
  $("total").textContent = "$NaN";
  throw Error("No coupon " + $("coupon").value);
});
$("show")?.addEventListener("click", () => {
  $("first").type = "text";
  $("second").outerHTML = '<input aria-label="Shown">';
  $("fourth").type = "password";
});
$("ask")?.addEventListener("click", () => document.querySelector("dialog").showModal());
if ($("widget")) $("widget").attachShadow({mode: "open"}).innerHTML = "<button data-t>Add</button>";
"""


@pytest.fixture
def number(hub, live_server):
    """A pull whose preview allows no inline script or style, and is on another origin."""
    policy = (
        f"default-src 'none'; script-src 'self' {live_server.url}; img-src data:; "
        f"connect-src 'self' {live_server.url}"
    )

    def answer(request):
        if request.path == "/app.js":
            return Response(200, APP.encode(), {"Content-Type": "text/javascript"})
        if request.path not in PAGES:
            return Response(500, b"No")
        page = f'{HEAD}{script_tag(live_server.url)}{PAGES[request.path]}<script src="/app.js">'
        headers = {"Content-Type": "text/html", "Content-Security-Policy": policy}
        return Response(200, f"{page}</script>".encode(), headers)

    server = LoopbackServer(answer)
    Repository.objects.update(uses_probe=True)
    number = hub.ready_pull()
    hub.deploy(number, url=server.url)
    yield number
    server.stop()


@pytest.fixture
def tab(live_server, hub, number, reviewer, page):
    with signed_in(page, live_server, reviewer):
        page.goto(live_server.url + hub.pull(number).get_absolute_url())
        yield page


def follow(app, name):
    expect(button(app, "Report this")).to_be_visible()
    with app.expect_navigation():
        app.get_by_role("link", name=name).click()
    expect(button(app, "Report this")).to_be_visible()


def press_on(app, element):
    """Where it is on the screen, whatever lies over it."""
    box = element.bounding_box()
    app.mouse.click(box["x"] + 5, box["y"] + box["height"] / 2)


def report(tab):
    expect(tab.get_by_text("Draft from the preview")).to_be_visible()
    tab.get_by_label("What went wrong").fill("It is wrong")
    button(tab, "Report finding").click()
    expect(tab.locator(".finding")).to_be_visible()
    return Finding.objects.get()


def faults(frame, axe):  # noqa: F811
    frame.evaluate(axe)
    return frame.evaluate(SERIOUS)


@pytest.mark.ci
def test_a_finding_with_steps_and_a_picture_takes_four_presses_and_a_sentence(
    live_server,
    tab,
    axe,  # noqa: F811
):
    presses, sent, breaches = [], [], []
    tab.context.expose_function("notePress", lambda: presses.append(1))
    tab.context.add_init_script("addEventListener('pointerdown', () => notePress(), true)")
    tab.context.on("request", lambda call: call.url.endswith("/report") and sent.append(call))
    tab.context.on("console", lambda line: "Policy" in line.text and breaches.append(line.text))
    tab.goto(live_server.url)
    window, companion = start_check(tab)
    app = open_preview(window, companion)
    follow(app, "Cart")
    app.get_by_label("Coupon").press_sequentially("SPRING")
    button(app, "Apply").click()
    expect(companion.locator("#decision")).to_contain_text("No coupon …")
    presses.clear()

    button(app, "Report this").click()
    press_on(app, app.get_by_text("$NaN"))
    expect(companion.get_by_label("Text of step 4")).to_have_value("SPRING")
    button(companion, "Capture the screen").click()
    expect(companion.get_by_role("img", name="screen.png")).to_be_visible()
    window.keyboard.type("The coupon makes the total NaN")
    assert faults(companion, axe) == faults(app, axe) == []
    assert not Screenshot.objects.exists()
    button(companion, "Report finding").click()
    expect(companion.locator(".finding")).to_contain_text("500 /coupons")

    assert len(presses) == 4
    finding = Finding.objects.get()
    assert finding.title == "The coupon makes the total NaN"
    assert finding.steps.splitlines() == [
        "1. Open /",
        "2. Click link “Cart”",
        "3. Arrive at /cart",
        "4. Fill textbox “Coupon” with “SPRING”",
        "5. Click button “Apply”",
        "6. Arrive at /cart/applied",
    ]
    assert (finding.page, finding.errors) == ("/cart/applied", ["Error: No coupon SPRING"])
    assert finding.window == app.viewport_size
    assert finding.screenshots.get().width > 300
    # It is still found once it shows the right total.
    app.evaluate("document.getElementById('total').textContent = '$18'")
    expect(find(app, finding.element["locator"])).to_have_text("$18")
    assert finding.element["text"] == "$NaN"
    assert app.evaluate("clicks") == 1
    assert not any("SPRING" in call.post_data or "hush" in call.post_data for call in sent)
    assert breaches == []
    expect(companion.get_by_text("Draft from the preview")).to_have_count(0)


def test_playwright_resolves_each_recorded_name_to_its_element_alone(tab):
    app = open_preview(tab, tab)
    follow(app, "Varied")
    button(app, "Move to the other side").click()
    targets = app.locator("[data-t]").element_handles()
    targets.sort(key=lambda each: each.text_content() == "Ask")
    targets.sort(key=lambda each: each.evaluate("(each) => !!each.closest('dialog')"))
    for target in targets:
        if target.evaluate("(each) => each.matches(':read-write')"):
            target.type("x")
        elif target.evaluate("(each) => each.matches('select')"):
            target.select_option("Chad")
        else:
            target.click()
    # By keyboard, inside a modal dialog.
    expect(app.locator("dialog reviewhub-probe")).to_be_attached()
    button(app, "Report this").press("Enter")
    app.keyboard.press("ArrowDown")
    app.keyboard.press("Enter")

    finding = report(tab)

    locators = [step["locator"] for step in finding.recorded_steps if "locator" in step][1:]
    assert len(locators) == len(targets) == 30
    assert find(app, locators[-1]).evaluate("(one, other) => one === other", targets[-1])
    app.keyboard.press("Escape")
    for locator, target in zip(locators[:-1], targets, strict=False):
        found = find(app, locator)
        assert found.count() == 1, locator
        assert found.evaluate("(one, other) => one === other", target), locator
    assert "Click button “Add” in listitem with “Tea”" in finding.steps
    assert "Fill textbox “City” in group “Delivery” with “x”" in finding.steps
    assert finding.element["locator"] == [{"by": "test_id", "value": "save"}]


def test_a_field_that_was_ever_a_password_is_never_read(tab):
    sent = []
    tab.context.on("request", lambda call: "/probe/" in call.url and sent.append(call.post_data))
    app = open_preview(tab, tab)
    follow(app, "Account")
    app.get_by_label("Fourth").fill("hunter2")
    button(app, "Show").click()
    for label in ("First", "Shown", "Third"):
        app.get_by_label(label).fill("hunter2")
    app.get_by_label("Name").fill("Sample")
    with app.expect_navigation():
        app.get_by_label("Name").press("Enter")
    expect(button(app, "Report this")).to_be_visible()
    assert "Sample" not in str(sent)
    button(app, "Report this").click()
    button(app, "Skip").click()

    expect(tab.get_by_text("with a secret")).to_have_count(4)
    assert "Sample" in unquote_plus(str(sent))
    assert "hunter2" not in str(sent) + app.evaluate("JSON.stringify(sessionStorage)")
    expect(tab.locator("#draft")).not_to_contain_text("Save")
    button(tab, "Discard the draft").click()
    expect(tab.locator("#draft")).to_be_hidden()
    expect(button(tab, "Report finding")).to_be_focused()


@pytest.mark.parametrize("typed", ["on", "王伟"])
def test_a_short_typed_value_is_masked_in_an_error_and_the_rest_stays_readable(tab, typed):
    app = open_preview(tab, tab)
    follow(app, "Cart")
    app.get_by_label("Coupon").fill(typed)
    button(app, "Apply").click()

    expect(tab.locator(".seen-errors li")).to_have_text("Error: No coupon …", timeout=15_000)


def test_what_is_blacked_out_is_not_in_the_upload(tab, axe):  # noqa: F811
    white = BytesIO()
    Image.new("RGB", (500, 300), "white").save(white, "PNG")
    file = {"name": "bank.png", "mimeType": "image/png", "buffer": white.getvalue()}
    tab.locator("#screenshots").set_input_files(file)
    button(tab, "Mark or black out bank.png").click()
    picture = tab.get_by_label("The screenshot")
    picture.press("Shift+ArrowRight")
    picture.press("Enter")
    tab.get_by_role("radio", name="Mark").check()
    corners = {"source_position": {"x": 300, "y": 100}, "target_position": {"x": 400, "y": 200}}
    picture.drag_to(picture, **corners)
    assert faults(tab, axe) == []
    tab.keyboard.press("Escape")
    tab.get_by_label("What went wrong").fill("It is wrong")
    button(tab, "Report finding").click()
    expect(tab.locator(".finding")).to_be_visible()

    stored = Image.open(BytesIO(Screenshot.objects.get().content)).convert("RGB")
    assert stored.crop((0, 0, 110, 60)).getcolors() == [(110 * 60, (0, 0, 0))]
    assert stored.getpixel((350, 150)) == (255, 255, 255)
    assert stored.getpixel((350, 100)) not in ((255, 255, 255), (0, 0, 0))
