from io import BytesIO

import pytest
from PIL import ExifTags, Image

from reviewhub.models import Finding
from tests.reviews.images import image_bytes, upload

TEN_MEGABYTES = 10 * 1024 * 1024


def served(person, finding):
    return [person.get(f"/screenshots/{shot.pk}/") for shot in finding.screenshots.order_by("pk")]


def test_a_screenshot_is_shown_and_served_as_nothing_but_an_image(hub, reviewer, lead):
    number = hub.ready_pull()
    at_the_limit = (image_bytes() + b"<script>").ljust(TEN_MEGABYTES)

    finding = reviewer.report(number, screenshots=[upload(at_the_limit, name="a.html")])

    address = f"/screenshots/{finding.screenshots.get().pk}/"
    assert f'<img src="{address}"' in lead.page(number)
    reply = lead.get(address)
    assert Image.open(BytesIO(reply.content)).getpixel((0, 0)) == (255, 0, 0)
    assert b"<script>" not in reply.content
    assert reply["Content-Type"] == "image/png"
    assert reply["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in reply["Content-Security-Policy"]
    assert reply["Cache-Control"] == "private, no-cache"
    assert lead.client.get(address, headers={"If-None-Match": reply["ETag"]}).status_code == 304


def test_metadata_is_dropped_and_a_turned_photo_stays_upright(hub, reviewer):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "private"
    exif[ExifTags.Base.Orientation] = 6
    kinds = ("JPEG", "PNG", "WEBP", "GIF")
    files = [upload(kind=kind, exif=exif, comment=b"private") for kind in kinds]

    replies = served(reviewer, reviewer.report(hub.ready_pull(), screenshots=files))

    sizes = [Image.open(BytesIO(reply.content)).size for reply in replies]
    assert sizes == [(20, 40), (20, 40), (20, 40), (40, 20)]
    assert not any(b"private" in reply.content for reply in replies)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: [upload(b'<svg xmlns="http://www.w3.org/2000/svg"/>')], "is not a PNG"),
        (lambda: [upload(kind="TIFF")], "is not a PNG"),
        (lambda: [upload(), upload(image_bytes(size=(400, 400))[:200])], "is damaged"),
        (lambda: [upload(image_bytes().ljust(TEN_MEGABYTES + 1))], "larger than 10 MB"),
        (lambda: [upload(size=(7000, 7000), mode="1", colour=0)], "40 million pixels"),
        (lambda: [upload(size=(14000, 14000), mode="1", colour=0)], "40 million pixels"),
        (lambda: [upload() for _ in range(5)], "4 screenshots at most"),
    ],
    ids=["svg", "tiff", "cut short", "too heavy", "too wide", "far too wide", "too many"],
)
@pytest.mark.slow
def test_a_refused_file_is_explained_and_the_text_is_kept(hub, reviewer, files, cause):
    reply = reviewer.post(
        hub.ready_pull(), "findings", title="No total", steps="Add ten", screenshots=files()
    )

    assert reply.status_code == 422
    assert cause in reply.text
    assert 'value="No total"' in reply.text
    assert ">Add ten</textarea>" in reply.text
    assert not Finding.objects.exists()


def test_sending_a_finding_again_adds_only_its_new_screenshots(hub, reviewer):
    number = hub.ready_pull()
    reviewer.report(number, screenshots=[upload()])

    reviewer.report(number, screenshots=[upload(), upload(colour="blue")])

    assert Finding.objects.get().screenshots.count() == 2


def test_its_finder_or_a_lead_removes_a_screenshot_even_after_the_merge(
    hub, reviewer, requester, lead
):
    number = hub.ready_pull()
    shots = [upload(image_bytes(colour=colour)) for colour in ("red", "green")]
    finding = reviewer.report(number, severity="bug", screenshots=shots)
    first, second = (f"/screenshots/{shot.pk}/" for shot in finding.screenshots.order_by("pk"))
    hub.forge.merge(number)
    hub.sync()

    assert f"{first}remove/" not in requester.page(number)
    assert requester.client.post(f"{first}remove/").status_code == 403
    assert f"{first}remove/" in reviewer.page(number)
    reviewer.client.post(f"{first}remove/")
    assert (lead.get(first).status_code, lead.get(second).status_code) == (404, 200)
    lead.client.post(f"{second}remove/")

    assert not finding.screenshots.exists()
    assert lead.page(number).count("removed a screenshot from") == 2
