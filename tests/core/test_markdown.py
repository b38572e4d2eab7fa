import pytest

from reviewhub.core.web.markdown import to_html


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "![logo](https://example.com/logo.png)",
        '<img src="https://example.com/logo.png" onerror="alert(1)">',
        '<a href="javascript:alert(1)" hx-post="/pulls/1/sign-off/">press</a>',
        '<p style="background: url(https://example.com/x)">text</p>',
        '<form action="/accounts/logout/"><button>Sign off</button></form>',
        '<iframe src="https://example.com"></iframe>',
    ],
)
def test_markdown_can_neither_run_nor_load_anything(text):
    html = to_html(text)

    for sign in ("<script", "<img", "javascript:", "hx-", "style=", "<form", "<button", "<iframe"):
        assert sign not in html


def test_an_image_becomes_a_link():
    html = to_html("![the cart](https://example.com/cart.png)")

    assert 'href="https://example.com/cart.png"' in html
    assert "Image: the cart" in html


def test_ordinary_formatting_is_kept():
    html = to_html("# Goal\n\n- **more** than `10`")

    assert "<h3>Goal</h3>" in html
    assert "<strong>more</strong> than <code>10</code>" in html


@pytest.mark.parametrize("text", ["![](/attachments/1)", '<img width="9" src="/attachments/1">'])
def test_a_pasted_screenshot_links_to_the_forge(text):
    html = to_html(text, "https://git.example.com/acme/shop/issues/7")

    assert 'href="https://git.example.com/attachments/1"' in html


def test_a_task_list_shows_its_boxes():
    html = to_html("- [ ] warn first\n- [x] keep the cart")

    assert "☐ warn first" in html
    assert "☑ keep the cart" in html
