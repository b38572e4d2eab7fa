import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewhub.escapes.queries.escapes import today
from reviewhub.models import Escape, ReportEntry
from reviewhub.reports.actions import recounting
from reviewhub.reports.domain.figures import Figure
from tests.statements import sql_of
from tests.stories.merges import merged_pull

PAGE = "/escapes/import/"


def upload(person, content, **fields):
    return person.client.post(PAGE, {"file": SimpleUploadedFile("bugs.csv", content), **fields})


def previewed(page):
    return {"previewed": re.search(r'name="previewed" value="([^"]+)"', page.text)[1]}


def test_a_lead_previews_a_file_and_confirms_it(hub, lead):
    pull = merged_pull(hub)
    text = f"Pull;Found on;Title\n{pull.repository.path}#{pull.number};{today()};<b>Café</b>\n"

    page = upload(lead, text.encode("mac_roman"), encoding="mac_roman")
    assert "&lt;b&gt;Café&lt;/b&gt;" in page.text
    assert "Import 1 escape" in page.text
    assert not Escape.objects.exists()
    assert lead.client.post(PAGE, {"previewed": "altered"}).status_code == 400

    assert "Imported: 1 new" in lead.client.post(PAGE, previewed(page), follow=True).text
    assert "Imported: 0 new" in lead.client.post(PAGE, previewed(page), follow=True).text
    escape = Escape.objects.get()
    assert (escape.title, escape.found_on, escape.state) == ("<b>Café</b>", today(), "confirmed")
    assert (escape.source, escape.recorded_by) == ("import", lead.user)
    assert "nothing to add" in upload(lead, text.encode()).text


def test_what_cannot_be_imported_is_named_even_after_the_preview(hub, lead):
    pull = merged_pull(hub)
    text = f"pull,found_on,title\n{pull.repository.path}#{pull.number},{today()},Total is off\n"
    assert "Save the sheet as CSV" in upload(lead, b"PK\x03\x04").text
    assert "Row 3:" in upload(lead, f"{text}other/shop#1,{today()},Unknown\n".encode()).text
    page = upload(lead, text.encode())

    pull.repository.is_restricted = True
    pull.repository.save()
    refused = lead.client.post(PAGE, previewed(page))

    assert refused.status_code == 409
    assert "Row 2:" in refused.text
    assert not Escape.objects.exists()


@pytest.mark.slow
def test_a_long_file_is_previewed_without_a_write_and_counted_in_turns(
    hub, lead, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(recounting, "PULLS_PER_TURN", 2)
    pulls = [merged_pull(hub) for _ in range(3)]
    rows = (f"{pulls[n % 3].web_url},{today()},Bug {n}\n" for n in range(150))
    content = "".join(["pull,found_on,title\n", *rows]).encode()
    counted = ReportEntry.objects.filter(figure=Figure.ESCAPES)

    with django_assert_max_num_queries(30) as previewing:
        page = upload(lead, content)
    with django_assert_max_num_queries(40):
        lead.client.post(PAGE, previewed(page))

    assert {sql.split()[0] for sql in sql_of(previewing)} == {"SELECT"}
    assert "150 new. The report takes them in" in lead.get("/escapes/").text
    assert pulls[0].audit_entries.filter(event="escape.recorded", actor=lead.user).count() == 50
    for _ in pulls:
        hub.wait(seconds=1)
        hub.work()
    assert counted.count() == 150
    assert sum(hub.repository().file_records.values_list("bugs", flat=True)) == 3


@pytest.mark.parametrize(("state", "severity"), [("suggested", "blocker"), ("confirmed", "note")])
def test_the_preview_shows_the_severity_that_will_be_stored(hub, lead, state, severity):
    pull = merged_pull(hub)
    held = {"title": "Total is off", "found_on": today(), "severity": "note", "source": "revert"}
    Escape.objects.create(pull=pull, state=state, **held)
    row = f"{pull.repository.path}#{pull.number},{today()},Total is off,Critical"

    page = upload(lead, f"pull,found_on,title,severity\n{row}\n".encode())
    if state == "suggested":
        lead.client.post(PAGE, previewed(page))

    assert f"<td>{severity.capitalize()}</td>" in page.text
    assert Escape.objects.get().severity == severity
