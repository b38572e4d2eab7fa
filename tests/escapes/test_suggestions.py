"""Escapes that ReviewHub finds by itself: from a fix's lines, and from a pushed revert."""

import pytest

from reviewhub.models import Escape, PendingJob, Repository
from reviewhub.policy.queries import bugs
from tests.forges.driver import AGENT_TRAILER

FILE = "src/cart.py"
CART = "def total(price, tax):\n    return price - tax\n\n\ndef greet():\n    return 'Helo <b>'\n"
FIXED = CART.replace("price - tax", "price + tax")
REAL_GITEA = pytest.param("gitea", marks=pytest.mark.slow)


@pytest.fixture
def forge(request, forge):
    return request.getfixturevalue(request.param) if hasattr(request, "param") else forge


def merge(hub, title, files, body="", **how):
    number = hub.forge.open_pull(title, body, files, message=f"{title}\n\n{AGENT_TRAILER}")
    hub.sync()
    assert hub.forge.merge(number, **how)
    hub.sync()
    return hub.pull(number)


def found():
    return list(Escape.objects.values_list("pull__number", "named_by__number", "state", "lines"))


@pytest.mark.ci
@pytest.mark.parametrize("forge", ["github", "gitlab", REAL_GITEA], indirect=True)
def test_a_fix_suggests_the_pull_that_wrote_its_lines_and_a_typo_fix_nothing(hub, forge):
    cause = merge(hub, "Total the cart", {FILE: CART})
    merge(hub, "Limit the cart", {FILE: "LIMIT = 5\n" + CART})
    merge(hub, "Fix a typo", {FILE: "LIMIT = 5\n" + CART.replace("Helo", "Hello")})
    assert found() == []

    fix = merge(hub, "Fix the total", {FILE: "LIMIT = 5\n" + FIXED.replace("Helo", "Hello")})

    lines = [{"path": FILE, "text": "return price - tax"}]
    assert found() == [(cause.number, fix.number, "suggested", lines)]


@pytest.mark.slow
@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_other_ways_of_merging_and_a_rename_change_nothing(hub, forge, method):
    cause = merge(hub, "Total the cart", {FILE: CART}, method=method)
    merge(hub, "Call it a basket", {FILE: None, "src/basket.py": CART}, method=method)
    fix = merge(hub, "Fix the total", {"src/basket.py": FIXED}, method=method)

    assert [row[:2] for row in found()] == [(cause.number, fix.number)]


def test_it_counts_once_a_lead_confirms_it_and_only_the_repositorys_people_see_it(
    hub, lead, reviewer
):
    merge(hub, "Total the cart", {FILE: CART})
    merge(hub, "Fix the greeting", {FILE: CART.replace(" <b>", "")})
    address = Escape.objects.get().get_absolute_url()

    for page in ("/escapes/", address):
        assert "Helo &lt;b&gt;" in reviewer.get(page).text
    assert not bugs.confirmed_escapes().exists()
    lead.client.post(f"{address}confirm/")
    assert bugs.confirmed_escapes().count() == 1

    Repository.objects.update(is_restricted=True)
    assert "Helo" not in reviewer.get("/escapes/").text
    assert reviewer.client.get(address).status_code == 404


def test_an_import_after_a_byte_order_mark_is_still_an_import(hub):
    merge(hub, "Total the cart", {"src/Cart.cs": "\ufeffusing Shop.Tax;\nvar total = 1;\n"})
    merge(hub, "Fix the build", {"src/Cart.cs": "\ufeffusing Shop.Money;\nvar total = 1;\n"})

    assert found() == []


def test_a_secret_that_the_fix_took_out_is_not_kept(hub):
    merge(hub, "Call the bank", {FILE: 'password = "sample-words"\n'})
    merge(hub, "Fix a leak", {FILE: "password = settings.BANK\n"})

    assert Escape.objects.get().lines == [{"path": FILE, "text": 'password = "[hidden]"'}]


def test_a_fix_that_names_its_cause_is_suggested_once_and_a_dismissal_holds(hub, lead):
    cause = merge(hub, "Total the cart", {FILE: CART})
    hub.forge.add_branch("release", {"VERSION": "1\n"})
    merge(hub, "Fix the total", {FILE: FIXED}, body=f"Broken by #{cause.number}")
    lead.client.post(f"{Escape.objects.get().get_absolute_url()}dismiss/")

    hub.forge.merge(hub.forge.open_pull("[1.0] Fix the total", files={FILE: FIXED}, base="release"))
    hub.sync()

    assert [(state, len(lines)) for *_, state, lines in found()] == [("dismissed", 1)]


def test_a_fix_read_before_the_merge_that_it_repairs_is_still_traced(hub, forge):
    cause = forge.open_pull("Total the cart", files={FILE: CART})
    hub.sync()
    forge.merge(cause)
    hub.webhooks()
    forge.merge(fix := forge.open_pull("Fix the total", files={FILE: FIXED}))
    hub.deliver()
    hub.work()
    assert found() == []

    hub.sync()

    assert [row[:2] for row in found()] == [(cause, fix)]


@pytest.mark.parametrize("forge", ["github", "gitlab", REAL_GITEA], indirect=True)
def test_a_revert_pushed_without_a_pull_is_suggested_once(hub, forge, lead):
    cause = merge(hub, "Total the cart", {FILE: CART})
    message = f'Revert "Total the cart"\n\nThis reverts commit {cause.merge_sha}.'
    revert = forge.add_branch("main", {FILE: None}, message)
    hub.sync()
    forge.add_branch("main", {FILE: CART}, f"Reapply it\n\nThis reverts commit {revert}.")
    hub.sync()

    escape = Escape.objects.get()
    assert (escape.pull, escape.source, escape.state) == (cause, "revert", "suggested")
    assert escape.link.endswith(f"/commit/{revert}")
    assert f"<code>{revert[:8]}</code>" in lead.get("/escapes/").text


def test_a_pushed_revert_of_a_rebased_commit_is_known_by_its_subject(hub, forge):
    cause = merge(hub, "Total the cart", {FILE: CART})
    for subject in ("Something else", "Total the cart"):
        assert not Escape.objects.exists()
        forge.add_branch("main", {}, f'Revert "{subject}"\n\nThis reverts commit {"ab" * 20}.')
        hub.sync()

    assert Escape.objects.get().pull == cause


@pytest.mark.parametrize("forge", ["github"], indirect=True)
def test_a_token_that_may_not_read_commits_still_traces_fixes_and_is_asked_hourly(hub, forge):
    forge.make_private()
    connection = hub.repository().connection
    connection.token = forge.token_with(pull_requests="write", statuses="write", checks="read")
    connection.save()
    merge(hub, "Total the cart", {FILE: CART})
    merge(hub, "Fix the total", {FILE: FIXED})
    hub.sync()

    assert len(found()) == 1
    assert not PendingJob.objects.filter(kind="read_pushes", failures__gt=0).exists()
    assert sum(path.endswith("/branches/main") for _, path in forge.requests) == 1
