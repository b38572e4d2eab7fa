import pytest

from reviewhub.models import FindingReply, SelfTest

FIX = {"src/auth/limit.py": "limit = 11\n"}
UNKNOWN = "a" * 40
JSON = "application/json"


@pytest.fixture
def agent(caller, settings):
    settings.EMAIL_CONFIGURED = True
    return caller("agent")


def read(client, hub, number):
    return client.get("/api/v1/pull", {"repository": hub.forge.path, "number": number})


def reply(client, finding, sha, text=""):
    return client.post(f"/api/v1/findings/{finding.pk}/replies", {"sha": sha, "text": text}, JSON)


def self_test(client, hub, sha, **fields):
    body = {"repository": hub.forge.path, "sha": sha, "result": "passed", "summary": "Ran it"}
    return client.put("/api/v1/self-tests", body | fields, JSON)


def catches(client, hub, *paths, **more):
    return client.get("/api/v1/catches", {"repository": hub.forge.path, "path": paths, **more})


def push(hub, number):
    hub.forge.push(number, files=FIX)
    hub.make_ready(number)
    return hub.forge.head(number)


@pytest.mark.slow
def test_a_reply_returns_a_pull_that_was_sent_back_once(hub, reviewer, agent, mailoutbox):
    number = hub.ready_pull()
    finding = reviewer.report(number)
    fix = push(hub, number)
    reviewer.request_changes(number)
    mailoutbox.clear()
    assert read(agent, hub, number).json()["stage"] == "agent"

    answer = reply(agent, finding, fix[:7].upper(), "It was <b>off</b> by one\0").json()

    assert (answer["sha"], answer["state"]) == (fix, "to_verify")
    assert hub.status(number) == "failure"
    pull = read(agent, hub, number).json()
    assert (pull["stage"], pull["verdict"]) == ("ready", "blocked")
    assert pull["findings"][0]["replies"] == [answer]
    assert hub.pull(number).involvements.get().state == "fix_is_back"
    assert "Back with a fix" in reviewer.get("/").text
    page = reviewer.page(number)
    assert "It was &lt;b&gt;off&lt;/b&gt; by one" in page
    assert f"says that {fix[:8]} fixes: {finding.title}" in page
    (mail,) = mailoutbox
    assert mail.recipients() == ["reviewer@example.com"]
    assert f"{fix[:8]} fixes: {finding.title}" in mail.body

    reviewer.report(number, "Eleven gets no discount either")
    reviewer.request_changes(number)
    again = reply(agent, finding, fix).json()
    hub.work()

    assert (again["state"], again["text"]) == ("answered", answer["text"])
    assert hub.pull(number).stage == "agent"
    assert "Back with a fix" not in reviewer.get("/").text
    assert (len(mailoutbox), FindingReply.objects.count()) == (1, 1)


@pytest.mark.slow
def test_a_reply_waits_for_its_commit_and_is_told_with_the_push(hub, reviewer, agent, mailoutbox):
    number = hub.ready_pull()
    first, second = reviewer.report(number), reviewer.report(number, "The total is wrong")
    assert reply(agent, first, UNKNOWN).json()["state"] == "not_in_pull"
    hub.work()
    assert (hub.pull(number).stage, mailoutbox) == ("agent", [])
    assert "does not see that commit" in reviewer.page(number)

    hub.forge.push(number, files=FIX)
    fix = hub.forge.head(number)
    hub.deploy(number)
    assert reply(agent, first, fix).json()["state"] == "not_in_pull"
    hub.work()
    reply(agent, second, fix)
    hub.work()

    findings = read(agent, hub, number).json()["findings"]
    states = [[each["state"] for each in finding["replies"]] for finding in findings]
    assert states == [["not_in_pull", "to_verify"], ["to_verify"]]
    assert (hub.pull(number).stage, len(mailoutbox)) == ("ready", 1)


@pytest.mark.slow
def test_a_reply_reaches_the_finder_of_a_bug_who_signed_off(hub, reviewer, agent, mailoutbox):
    number = hub.ready_pull()
    finding = reviewer.report(number, severity="bug")
    fix = push(hub, number)
    reviewer.sign_off_without_opening(number)
    mailoutbox.clear()

    reply(agent, finding, fix)

    assert (hub.status(number), len(mailoutbox)) == ("success", 1)
    assert hub.pull(number).involvements.get().state == "fix_is_back"
    reviewer.resolve(finding)
    assert hub.pull(number).involvements.get().state == "signed"


@pytest.mark.slow
def test_a_reply_that_cannot_be_true_is_refused(hub, reviewer, agent):
    number = hub.ready_pull()
    finding, settled = reviewer.report(number), reviewer.report(number, "Another")
    reviewer.resolve(settled)

    def refusal(*arguments):
        answer = reply(agent, *arguments)
        assert answer.status_code == 422
        return answer.json()["detail"]

    assert "Push a fix" in refusal(finding, hub.forge.head(number)[:9])
    assert "commit id" in refusal(finding, "HEAD")
    assert "the most is 2,000" in refusal(finding, UNKNOWN, "x" * 2001)
    assert "already fixed" in refusal(settled, UNKNOWN)
    huge = agent.post(f"/api/v1/findings/{10**30}/replies", {"sha": UNKNOWN}, JSON)
    assert huge.status_code == 422
    hub.forge.close(number)
    hub.sync()
    assert "already closed" in refusal(finding, UNKNOWN)
    assert not FindingReply.objects.exists()


def test_a_self_test_is_kept_replaced_shown_folded_and_no_check(hub, reviewer, agent):
    number = hub.forge.open_agent_pull()
    sha = hub.forge.head(number)
    assert "full commit id" in self_test(agent, hub, sha[:7]).json()["detail"]
    self_test(agent, hub, sha, result="failed", summary="First try")
    hub.make_ready(number)
    assert read(agent, hub, number).json()["evidence"]["self_test"] == "failed"

    steps = [{"ran": "pytest <all>\0", "result": "passed"}]
    links = [{"kind": "trace", "url": "https://ci.example.com/trace.zip"}]
    assert self_test(agent, hub, sha[:7], steps=steps, links=links).status_code == 200
    for bad in (
        {"links": [{"url": "javascript:alert(1)"}]},
        {"links": links * 21},
        {"steps": steps * 51},
        {"steps": [{"ran": "\ud800", "result": "passed"}]},
        {"summary": "x" * 4001},
        {"summary": " "},
        {"result": "signed_off"},
    ):
        assert self_test(agent, hub, sha, **bad).status_code == 422, bad

    page = reviewer.page(number)
    assert '<details id="self-test" class="fold">' in page
    assert "pytest &lt;all&gt;" in page
    assert 'href="https://ci.example.com/trace.zip"' in page
    assert "First try" not in page
    assert (hub.status(number), SelfTest.objects.get().result) == ("pending", "passed")
    push(hub, number)
    assert 'id="self-test"' not in reviewer.page(number)


@pytest.mark.slow
def test_past_catches_are_found_by_file_or_folder(hub, reviewer, agent):
    cart = hub.ready_pull(files={"src/cart/total.py": "total = 1\n", "README.txt": "Shop\n"})
    reviewer.report(cart, "Ten gets the discount", steps="Order ten")
    reviewer.report(cart, "Only a note", severity="note")
    reviewer.resolve(reviewer.report(cart, "Not a bug"), "dismissed", "Meant")
    reviewer.report(hub.ready_pull(files={"src/cartoon.py": "x = 1\n"}), "Wrong picture")
    untested = hub.forge.open_agent_pull(files={"src/cart/tax.py": "tax = 1\n"})
    hub.sync()
    reviewer.report(untested, "No suite ran")

    def titles(*paths):
        return [each["title"] for each in catches(agent, hub, *paths).json()["items"]]

    for path in ("src/cart", "./src/cart/", "/src/cart/total.py"):
        assert titles(path, "docs") == ["Ten gets the discount"]
    assert titles("src") == titles(".") == ["Wrong picture", "Ten gets the discount"]
    assert titles("cart", "src/car", "\0") == []
    assert catches(agent, hub, "src", limit=1).json()["has_more"]
    answer = catches(agent, hub, "src/cart")
    (catch,) = answer.json()["items"]
    assert (catch["source"], catch["steps"]) == ("finding", "Order ten")
    assert catch["paths"] == ["src/cart/total.py"]
    assert "reviewer" not in answer.text


def test_a_token_for_one_repository_sees_nothing_of_another(hub, reviewer, agent, caller):
    other = hub.forge.add_repository("plans")
    theirs = caller("agent", hub.connect(other))
    ticket = other.open_issue("Secret plan", "Halve the prices")
    number = hub.ready_pull(body=f"Closes {other.path}#{ticket}")
    finding = reviewer.report(number)

    assert read(agent, hub, number).json()["intent"]["texts"][0]["title"] == "Secret plan"
    bound = read(caller("agent", hub.repository()), hub, number)
    assert bound.json()["intent"]["source"] == "description"
    assert "Secret plan" not in bound.text
    refused = (
        read(theirs, hub, number),
        catches(theirs, hub, "."),
        reply(theirs, finding, UNKNOWN),
        self_test(theirs, hub, UNKNOWN),
    )
    assert [each.status_code for each in refused] == [404] * 4
