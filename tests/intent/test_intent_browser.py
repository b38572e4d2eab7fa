from django.conf import settings
from playwright.sync_api import expect


def test_a_long_request_is_pasted_and_edited_in_place(live_server, hub, reviewer, page):
    number = hub.ready_pull()
    session = reviewer.client.cookies[settings.SESSION_COOKIE_NAME]
    cookie = {"name": session.key, "value": session.value, "url": live_server.url}
    page.context.add_cookies([cookie])
    page.goto(live_server.url + hub.pull(number).get_absolute_url())
    request = "\n\n".join(f"Wish {n}" for n in range(200))
    field, intent = page.get_by_label("The words that the agent was given"), page.locator("#intent")

    page.locator("#request-toggle").click()
    field.fill(request)
    page.get_by_role("button", name="Save the request").click()

    expect(intent).to_contain_text("pasted by reviewer")
    assert intent.bounding_box()["height"] < page.viewport_size["height"]
    page.get_by_text("Show the whole text").click()
    assert intent.bounding_box()["height"] > page.viewport_size["height"]
    page.get_by_text("Edit the pasted request").click()
    expect(field).to_have_value(request)
    page.get_by_role("button", name="Remove it").click()
    expect(intent).to_contain_text("The agent’s own account")
    # The report of time on leaving would race the emptying of the database.
    page.context.set_offline(True)
