from reviewhub.models import Repository, Visit

RECORD = "/you/record/"
KINDS = ("checks", "visits", "findings", "claims", "waivers", "actions", "notices")


def every_page(person):
    return "".join(person.get(RECORD, show=kind).text for kind in KINDS)


def test_a_reviewer_sees_their_own_record_and_nobody_elses(hub, reviewer, lead):
    number = hub.ready_pull(title="Gift cards")
    reviewer.check(number)
    reviewer.report(number, "Ten is <b>wrong</b>")
    lead.waive(number, "The release cannot wait")
    Visit.objects.update(clicks=7, pages=["/cart"])

    pages, record = every_page(reviewer), reviewer.get(f"{RECORD}download/").json()

    for words in ("Signed off", "Gift cards", "/cart", "Ten is &lt;b&gt;", "sample-reviewer"):
        assert words in pages
    assert record["visits"][0]["facts"]["Clicks, by the probe"] == 7
    assert record["waivers"] == []
    assert "The release cannot wait" in every_page(lead)


def test_a_repository_that_is_now_out_of_sight_is_not_quoted(hub, reviewer):
    number = hub.ready_pull(title="Rotate the vault keys")
    reviewer.check(number)
    reviewer.report(number, "The old vault key works")
    Repository.objects.update(is_restricted=True)

    everything = every_page(reviewer) + reviewer.get(f"{RECORD}download/").text

    assert "Signed off" in everything
    assert "vault" not in everything
    assert hub.repository().path not in everything
