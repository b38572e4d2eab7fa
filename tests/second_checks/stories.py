from reviewhub.config import clock
from reviewhub.models import Role, SecondCheck, Site
from reviewhub.second_checks.actions import turns
from tests.stories.person import Person


def person(hub, name, role=Role.REVIEWER):
    return Person(hub, hub.add_user(name, role, forge_login=f"sample-{name}"))


def switch(who, percent):
    reply = who.client.post("/reports/second-checks/", {"percent": percent})
    if reply.status_code == 302 and percent:
        # Forges keep whole seconds, and a test opens its pull within this one.
        Site.objects.update(second_checks_since=clock.now().replace(microsecond=0))
    return reply


def signed_pull(hub, signer):
    number = hub.ready_pull()
    signer.check(number)
    hub.work()
    return number


def ask(hub, number):
    """Runs the timer, and returns whoever has the pull's second check then."""
    turns.advance()
    return SecondCheck.objects.get(pull=hub.pull(number)).checker


def act(who, number, action, **fields):
    return who.post(number, f"second-check/{action}", **fields)
