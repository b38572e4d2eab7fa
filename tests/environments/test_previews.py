"""Previews that hosts announce in statuses and comments."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewhub.environments.actions.environments import announce_environment
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.environments.queries import offers
from reviewhub.models import PendingJob, Visit
from tests.environments import preview_comments as said
from tests.statements import sql_of

ALIAS = "https://shop-git-cart.vercel.app"
NETLIFY = "https://deploy-preview-1--shop.netlify.app"
PAGES = "https://0a1b2c3d.shop.pages.dev"
RAILWAY = "https://shop-pr-1.up.railway.app"
CLOUDFLARE = "cloudflare-workers-and-pages"


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def number(hub, forge):
    opened = forge.open_agent_pull(branch="Cart.evil.example/#x")
    shown(hub, opened)
    return opened


def shown(hub, number):
    hub.deliver()
    hub.wait(seconds=11)
    hub.work()
    assert not PendingJob.objects.exclude(last_error="").exists()
    found = [each for each in offers(hub.pull(number)) if each.standing != "none"]
    return [(each.environment.url, each.standing) for each in found]


def configure(hub, admin, action="", **fields):
    address = f"/settings/repositories/{hub.repository().pk}/previews/{action}"
    return admin.client.post(address, fields)


@pytest.mark.parametrize(
    ("author", "write", "urls"),
    [
        ("vercel[bot]", lambda sha: said.vercel(shop="DEPLOYED"), [ALIAS]),
        ("netlify[bot]", said.netlify, [NETLIFY]),
        (f"{CLOUDFLARE}[bot]", said.pages, [PAGES]),
        (f"{CLOUDFLARE}[bot]", said.workers, ["https://9f-shop.acme.workers.dev"]),
        ("railway-app[bot]", lambda sha: said.RAILWAY, [RAILWAY]),
        ("render[bot]", lambda sha: said.RENDER, ["https://shop-pr-1.onrender.com"]),
        (
            "github-actions[bot]",
            lambda sha: said.bunnyshell(),
            ["https://shop-ab3.bunnyenv.com/", "https://admin-ab3.bunnyenv.com/"],
        ),
    ],
    ids=["vercel", "netlify", "pages", "workers", "railway", "render", "bunnyshell"],
)
@pytest.mark.slow
def test_a_comment_counts_from_the_hosts_account_until_a_push(
    hub, forge, number, author, write, urls
):
    text = write(forge.head(number))
    forge.comment(number, text, author="stranger")
    assert shown(hub, number) == []

    forge.comment(number, text, author=author)
    assert shown(hub, number) == [(url, "ready") for url in urls]

    forge.push(number)
    hub.sync()
    assert shown(hub, number) == [(url, "stale") for url in urls]


@pytest.mark.slow
def test_vercels_status_tells_which_commit_its_comment_means(hub, forge, number):
    first = forge.head(number)
    forge.comment(number, said.vercel(shop="DEPLOYED"), author="vercel[bot]")
    forge.set_status(first, "Vercel", "success", url="https://vercel.com/acme/shop/1")
    assert shown(hub, number) == [(ALIAS, "ready")]
    assert hub.repository().environments.get().sha == first

    second = forge.push(number)
    assert shown(hub, number) == [(ALIAS, "stale")]
    forge.set_status(second, "Vercel", "pending")
    assert shown(hub, number) == [(ALIAS, "building")]
    forge.set_status(second, "Vercel", "success")
    assert shown(hub, number) == [(ALIAS, "ready")]

    forge.force_push(number, first)
    assert shown(hub, number) == [(ALIAS, "stale")]
    forge.set_status(forge.push(number), "Vercel", "success", "Canceled by Ignored Build Step")
    assert shown(hub, number) == [(ALIAS, "stale")]


def test_an_app_announced_twice_is_offered_once(hub, forge, number):
    sha = forge.head(number)
    forge.set_status(sha, "netlify/shop/deploy-preview", "pending", url="https://app.netlify.com/1")
    assert shown(hub, number) == [("", "building")]
    forge.set_status(sha, "netlify/shop/deploy-preview", "success", url=NETLIFY)
    table = said.pages_table(sha)
    forge.set_check_run(sha, "Cloudflare Pages", "completed", "success", CLOUDFLARE, table)
    success = "Success - shop-pr-1.up.railway.app"
    forge.set_status(sha, "acme - shop", "success", success, "https://railway.com/project/1")
    expected = [(url, "ready") for url in (PAGES, NETLIFY, RAILWAY)]
    assert sorted(shown(hub, number)) == expected
    assert hub.pull(number).suite == "none"

    forge.comment(number, said.netlify(sha), author="netlify[bot]")
    forge.comment(number, said.pages(sha), author=f"{CLOUDFLARE}[bot]")
    forge.comment(number, said.RAILWAY, author="railway-app[bot]")
    forge.comment(number, said.vercel(shop="DEPLOYED"), author="vercel[bot]")
    assert sorted(shown(hub, number)) == sorted([*expected, (ALIAS, "ready")])

    forge.deploy(sha, "Preview", "success", "https://shop-4kq.vercel.app")
    assert sorted(shown(hub, number)) == sorted(
        [*expected, ("https://shop-4kq.vercel.app", "ready")]
    )


@pytest.mark.slow
def test_coolify_counts_once_an_admin_names_its_account(hub, forge, number, admin):
    comment = forge.comment(number, said.coolify(), author="acme-coolify[bot]")
    assert shown(hub, number) == []
    page = admin.get(f"/settings/repositories/{hub.repository().pk}/previews/")
    assert "Trust acme-coolify[bot] for Coolify" in page.text

    configure(hub, admin, "trust/", login="acme-coolify[bot]", host="coolify")
    assert shown(hub, number) == [("https://1.shop.example", "ready")]
    forge.push(number)
    assert shown(hub, number) == [("https://1.shop.example", "stale")]

    with CaptureQueriesContext(connection) as queries:
        hub.sync()
    writes = [sql for sql in sql_of(queries) if sql.startswith(("UPDATE", "INSERT"))]
    assert not [sql for sql in writes if '_environment"' in sql or "_previewreading" in sql]
    assert shown(hub, number) == [("https://1.shop.example", "stale")]

    forge.edit_comment(comment, said.coolify(at="10:05"))
    assert shown(hub, number) == [("https://1.shop.example", "ready")]
    configure(hub, admin, "distrust/", commenter=hub.repository().commenters.get().pk)
    assert shown(hub, number) == []


def test_bunnyshells_api_outranks_its_comment(hub, forge, number):
    comment = forge.comment(number, said.bunnyshell("deployed and stopped"), "github-actions[bot]")
    assert {standing for _, standing in shown(hub, number)} == {"stopped"}

    announce_environment(
        repository=hub.repository(),
        number=number,
        name="storefront",
        url="https://shop-ab3.bunnyenv.com",
        state=EnvironmentState.BUILDING,
        source=EnvironmentSource.HOST_API,
    )
    forge.edit_comment(comment, said.bunnyshell())

    assert shown(hub, number) == [("https://shop-ab3.bunnyenv.com", "building")]


@pytest.mark.slow
def test_a_bot_that_keeps_editing_its_comment_costs_few_requests(hub, forge, number):
    comment = forge.comment(number, said.vercel(shop="BUILDING"), author="vercel[bot]")
    shown(hub, number)
    shown(hub, number)
    forge.requests.clear()

    for step in range(50):
        forge.edit_comment(comment, f"{said.vercel(shop='BUILDING')} {step}")
        hub.deliver()
        hub.work()
    assert len(forge.requests) <= 2

    forge.edit_comment(comment, said.vercel(shop="DEPLOYED"))
    assert shown(hub, number) == [(ALIAS, "ready")]


def test_an_app_and_its_gallery_are_both_offered_and_one_matters(
    hub, forge, number, admin, reviewer
):
    forge.comment(number, said.vercel(shop="DEPLOYED", gallery="DEPLOYED"), author="vercel[bot]")
    configure(hub, admin, names="Shop")
    shown(hub, number)
    page = reviewer.page(number)
    assert "Open shop" in page
    assert "Open gallery" in page

    reviewer.visit(number, "gallery")
    reviewer.visit(number, "shop")

    counted = dict(Visit.objects.values_list("environment_name", "counts"))
    assert counted == {"gallery": False, "shop": True}


def test_a_link_in_the_description_is_not_used(hub, forge, admin, reviewer, lead):
    configure(hub, admin, "trust/", login=forge.author, host="link", link_label="Preview")
    text = f"{said.vercel(shop='DEPLOYED')}\n\n[Preview](https://elsewhere.example)"
    ran, waived = forge.open_agent_pull(body=text), forge.open_agent_pull(body=text)
    assert shown(hub, ran) == []

    reviewer.run_locally(ran)
    reviewer.sign_off(ran)
    lead.waive(waived)

    assert [hub.status(ran), hub.status(waived)] == ["success", "success"]


def test_a_trusted_commenters_labelled_link_is_taken_unless_quoted(hub, forge, number, admin):
    configure(hub, admin, "trust/", login="@Deployer", host="link", link_label="Try it")
    forge.comment(number, "> [Try it](https://quoted.example)", author="deployer")
    forge.comment(number, "[Try it](https://vercel.com/acme/shop)", author="deployer")
    assert shown(hub, number) == []

    text = "[Logs](https://ci.example) [Try it](https://1.shop.example)"
    forge.comment(number, text, author="deployer")

    assert shown(hub, number) == [("https://1.shop.example", "ready")]


def test_a_branchs_name_cannot_move_a_template_to_another_domain(hub, forge, number, admin):
    for template in ("https://{branch}.com/", "https://shop.example{branch}", "https://a.b/{x}"):
        assert configure(hub, admin, url_template=template).status_code == 422

    configure(hub, admin, url_template="https://{branch}.shop.example/{number}")
    url = f"https://cart-evil-example-x.shop.example/{number}"
    assert shown(hub, number) == [(url, "ready")]
    forge.push(number)
    assert shown(hub, number) == [(url, "stale")]


def test_domains_are_restricted_for_every_source(hub, forge, number, admin, reviewer):
    hub.deploy(number, url="https://before.example")
    configure(hub, admin, domains="*.shop.example")
    forge.comment(number, said.vercel(shop="DEPLOYED"), author="vercel[bot]")
    forge.deploy(forge.head(number), "staging", "success", "https://notshop.example")
    reply = reviewer.post(number, "add-environment", environment_url="https://shop.example@x.test")
    assert "outside the allowed domains: shop.example" in reply.text
    assert shown(hub, number) == []

    hub.deploy(number, url="https://1.shop.example")

    assert shown(hub, number) == [("https://1.shop.example", "ready")]


def test_a_reviewer_types_one_in_and_removes_it(hub, number, reviewer):
    for url in ("javascript:alert(1)", "https://app.netlify.com/sites/shop", ""):
        assert reviewer.post(number, "add-environment", environment_url=url).status_code == 422

    reviewer.post(number, "add-environment", environment_url="https://1.shop.example")
    assert shown(hub, number) == [("https://1.shop.example", "ready")]
    assert f"Typed in by {reviewer.user.username}" in reviewer.page(number)

    typed = hub.repository().environments.get()
    reviewer.post(number, "remove-environment", environment=typed.pk)
    assert shown(hub, number) == []
    events = hub.pull(number).audit_entries.filter(actor=reviewer.user).order_by("pk")
    assert [each.event for each in events] == ["environment.announced", "environment.removed"]
