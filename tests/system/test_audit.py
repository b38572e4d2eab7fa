import pytest

from reviewhub.core.actions import audit


def found(admin, **query):
    return [entry.summary for entry in admin.get("/settings/audit/", **query).context["page"]]


def test_every_word_must_match_the_person_the_place_or_the_text(hub, admin, lead):
    first, second = hub.ready_pull(), hub.ready_pull()
    audit.record("sample", "waived one", actor=lead.user, pull=hub.pull(first))
    audit.record("sample", "waived two", actor=lead.user, pull=hub.pull(second))
    audit.record("sample", "waived three", actor=admin.user)

    assert found(admin, q="LEAD waived") == ["waived two", "waived one"]
    assert found(admin, q=f"waived {hub.forge.path} #{first}") == ["waived one"]


def test_pages_run_newest_first_and_keep_the_search(admin):
    for number in range(52):
        audit.record("sample", f"entry {number}")

    assert "?q=entry&amp;page=2" in admin.get("/settings/audit/", q="entry").text
    assert found(admin, q="entry", page=2) == ["entry 1", "entry 0"]


@pytest.mark.parametrize("search", ["%", "x\0y", "#99999999999999999999", "#²", "zq " * 2000])
def test_an_odd_search_finds_nothing(admin, search):
    assert found(admin, q=search, page="-x") == []


def test_typed_markup_stays_text(admin):
    admin.client.post("/settings/teams/", {"name": "<i>Shop</i>"})

    for address in ("/settings/teams/", "/settings/audit/"):
        page = admin.get(address).text
        assert "&lt;i&gt;Shop" in page
        assert "<i>" not in page
