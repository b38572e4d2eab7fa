"""Pulls A to N: one of each story that the figures have to tell apart, through the real routes."""

from reviewhub.gate.actions import gate
from reviewhub.models import Pull

CHECK_SECONDS = 180


def play(hub, forge, reviewer):
    """Returns each pull's number by its letter."""

    def begin(letter, suite="success", deploy=True, opener=forge.open_agent_pull, **details):
        numbers[letter] = number = opener(title=letter, **details)
        if suite:
            forge.set_status(forge.head(number), "ci/tests", suite)
        if deploy:
            hub.deploy(number)
        return number

    numbers = {}
    a, b, c, f, h, i, _, n = map(begin, "ABCFHIKN")
    d, e, m = begin("D", "failure"), begin("E", "pending"), begin("M", None)
    g = begin("G", deploy=False)
    j = begin("J", files={"docs/guide.md": "One more line.\n"})
    by_a_person = begin("L", opener=forge.open_pull)
    hub.sync()
    _leave_undrawn(hub.pull(j))

    blockers = _block(reviewer, b, "B1", "B2") + _block(reviewer, d, "D1")
    _block(reviewer, e, "E1")
    reviewer.resolve(reviewer.report(f, "F1", severity="bug"), "dismissed")
    reviewer.report(f, "F2", severity="note")
    reviewer.report(by_a_person, "L1", severity="bug")
    reviewer.resolve(reviewer.report(m, "M1", severity="bug"), "accepted")
    reviewer.report(n, "N1", severity="bug")
    for number in (a, f, h, by_a_person, m, n):
        _check(reviewer, number)
    _sign_unopened(reviewer, c)
    reviewer.run_locally(g)
    _spend_the_time(reviewer, g, away=120)
    reviewer.sign_off(g)
    reviewer.visit(i)

    forge.set_status(forge.head(e), "ci/tests", "success")
    forge.close(e)
    forge.rebase(h)
    for number in (b, d, i):
        forge.push(number)
    for number in (b, d, h, i):
        forge.set_status(forge.head(number), "ci/tests", "success")
        hub.deploy(number)
    hub.sync()

    for blocker in blockers:
        reviewer.resolve(blocker)
    _check(reviewer, b)
    _check(reviewer, d)
    _sign_unopened(reviewer, i)

    hub.wait(minutes=1)
    for number in numbers.values():
        if number != e:
            assert forge.merge(number)
    hub.sync()
    return numbers


def _leave_undrawn(pull):
    """The draw is random, and would pick it one time in ten."""
    if pull.is_drawn:
        Pull.objects.filter(pk=pull.pk).update(draw=0.99, needed_check_at=None)
        gate.reevaluate(pull=pull)


def _spend_the_time(reviewer, number, away):
    reviewer.hub.wait(seconds=CHECK_SECONDS)
    reviewer.post(number, "time", focus=CHECK_SECONDS - away, away=away)


def _look(reviewer, number):
    reviewer.visit(number)
    _spend_the_time(reviewer, number, away=120)


def _check(reviewer, number):
    _look(reviewer, number)
    reviewer.sign_off(number)


def _sign_unopened(reviewer, number):
    reviewer.post(number, "answers", **reviewer.answers(number))
    _spend_the_time(reviewer, number, away=0)
    reviewer.sign_off_without_opening(number)


def _block(reviewer, number, *titles):
    _look(reviewer, number)
    findings = [reviewer.report(number, title) for title in titles]
    reviewer.request_changes(number)
    return findings
