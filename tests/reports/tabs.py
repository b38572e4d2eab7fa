"""Reading the report as someone who goes through every tab."""

PATHS = ("", "catches/", "time/", "misses/", "advice/", "figures/")


def every_tab(person, **params):
    replies = [person.get(f"/reports/{path}", **params) for path in PATHS]
    assert {reply.status_code for reply in replies} == {200}
    return "\n".join(reply.text for reply in replies)
