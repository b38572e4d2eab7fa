"""Someone signed in, working on pulls through the real routes."""

from reviewhub.intent.queries import intent
from reviewhub.reviews.queries import checks


class Person:
    """Each method takes a pull's number and returns the reply; extra keywords are form fields."""

    def __init__(self, hub, user):
        self.hub = hub
        self.user = user
        self.client = hub.client(user)

    def get(self, address, **query):
        return self.client.get(address, query or None)

    def page(self, number):
        return self.get(self.hub.pull(number).get_absolute_url()).text

    def post(self, number, action, **fields):
        pull = self.hub.pull(number)
        fields = {"revision": pull.revision_id, **fields}
        return self.client.post(f"/pulls/{pull.pk}/{action}/", fields)

    def visit(self, number, name="preview", stay=0):
        environment = self.hub.repository().environments.get(number=number, name=name)
        reply = self.post(number, "open", environment=environment.pk)
        if stay:
            self.hub.wait(seconds=stay)
            self.post(number, "time", focus=0, away=stay)
        return reply

    def run_locally(self, number, account="Ran the command; it printed the new limit."):
        return self.post(number, "ran", account=account)

    def answers(self, number, answer="ok"):
        pull = self.hub.pull(number)
        started = checks.started(self.user, pull)
        asked = intent.for_viewer(self.user, pull).intent
        items = started.items.all() if started else checks.checklist_for(pull, asked)
        return {f"answer-{item.key}": answer for item in items}

    def sign_off(self, number, **fields):
        return self.post(number, "sign-off", **{**self.answers(number), **fields})

    def sign_off_without_opening(self, number, **fields):
        return self.sign_off(number, without_visit="yes", **fields)

    def check(self, number):
        """A whole clean check, good for any default tier."""
        self.visit(number, stay=30)
        return self.sign_off(number)

    def report(self, number, title="The discount starts at ten", **fields):
        """Returns the finding."""
        self.post(number, "findings", title=title, **fields)
        return self.hub.pull(number).findings.filter(title=title).latest("pk")

    def request_changes(self, number, **fields):
        return self.post(number, "request-changes", **fields)

    def resolve(self, finding, state="fixed", reason=None):
        if reason is None:
            # The page asks for one, as the commit is the one where the blocker was found.
            is_asked = (
                f'id="fix-reason-{finding.pk}"' in self.get(f"/pulls/{finding.pull_id}/").text
            )
            reason = "A setting was changed" if is_asked and state == "fixed" else ""
        return self.client.post(f"/findings/{finding.pk}/", {"state": state, "reason": reason})

    def waive(self, number, reason="The release cannot wait"):
        return self.post(number, "waive", reason=reason)
