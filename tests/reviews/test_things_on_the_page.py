from reviewhub.models import Visit

CLAIM = "Users can now download an invoice from the order page"
CART = {"src/cart.py": "total = 1\n"}


def change(hub, person, **fields):
    return person.client.post(f"/repositories/{hub.repository().pk}/checks/", fields)


def test_claims_guide_without_needing_an_answer_and_follow_an_edit(hub, forge, reviewer):
    number = hub.ready_pull(body=CLAIM, files=CART)
    assert CLAIM in reviewer.page(number).partition('id="things"')[2]
    assert len(reviewer.answers(number)) == 4

    forge.edit(number, body="The search field now shows suggestions")
    hub.sync()

    page = reviewer.page(number)
    assert CLAIM not in page
    assert "“The search field now shows suggestions”" in page


def test_what_does_not_fit_is_folded_away(hub, reviewer):
    names = ["cart", "invoice", "profile", "basket", "report", "gallery", "wallet"]
    body = "## How to test\n" + "\n".join(f"- [ ] Check the {name} button" for name in names)

    page = reviewer.page(hub.ready_pull(body=body, files=CART))

    shown, _, folded = page.partition('id="things"')[2].partition('id="more-things"')
    assert shown.count('class="thing"') <= 5
    assert "Check the wallet button" in folded


def test_an_item_opens_its_page_and_never_leaves_the_environment(hub, reviewer):
    number = hub.ready_pull(files={"timer.html": "<button>Lap</button>\n"})
    environment = hub.repository().environments.get(number=number)
    assert 'name="page" value="/timer.html"' in reviewer.page(number)

    for page in ("//b.test", "https://b.test", "/\\b.test", "@b.test", "/%2e%2e/a", "/a\nb"):
        reply = reviewer.post(number, "open", environment=environment.pk, page=page)
        assert reply.status_code == 422
    reply = reviewer.post(number, "open", environment=environment.pk, page="/timer.html")

    visit = Visit.objects.get()
    assert visit.counts
    assert visit.url == environment.url.rstrip("/") + "/timer.html"
    assert f"url={visit.url}" in reply.text


def test_a_lead_writes_a_check_and_an_admin_maps_its_page(hub, reviewer, lead, admin):
    number, other = hub.ready_pull(files=CART), hub.ready_pull(files={"src/a.py": "a = 1\n"})
    check = {"pattern": "cart.*", "text": "Pay with <b>two</b> coupons"}
    assert change(hub, reviewer, do="add", **check).status_code == 403
    assert change(hub, lead, do="map", pattern="cart.*", page="/cart").status_code == 403
    assert "such as /cart" in change(hub, lead, do="add", page="//b.test", **check).text

    change(hub, lead, do="add", **check)
    change(hub, admin, do="map", pattern="cart.*", page="/cart")

    assert "Pay with &lt;b&gt;two" in reviewer.page(number)
    assert 'name="page" value="/cart"' in reviewer.page(number)
    assert "coupons" not in reviewer.page(other)
    change(hub, lead, do="remove", **check)
    assert "coupons" not in reviewer.page(number)


def test_an_earlier_catch_in_the_same_file_is_listed_until_it_is_dismissed(hub, reviewer):
    finding = reviewer.report(hub.ready_pull(files=CART), "The last item keeps its price")
    number = hub.ready_pull(files={"src/cart.py": "total = 2\n"})
    assert "The last item keeps its price" in reviewer.page(number)

    reviewer.resolve(finding, "dismissed", "It was my mistake")

    assert "The last item keeps its price" not in reviewer.page(number)
