"""Issues, and the notes on merge requests."""

from tests.forges.gitlab import shapes
from tests.forges.gitlab.rest import Refusal, Routes
from tests.forges.gitlab.state import Role
from tests.forges.loopback import Response, json_response

routes = Routes()
NOTES = r"/merge_requests/(\d+)/notes"


@routes.on("GET", "/issues", Role.GUEST)
def list_issues(call):
    repo = call.project
    found = [shapes.issue(repo, item) for n, item in repo.items.items() if n not in repo.pulls]
    found = call.updated_after(found)
    return call.page(call.ordered(found, "created_at", "updated_at", sort="desc"))


@routes.on("POST", "/issues", Role.GUEST)
def create_issue(call):
    repo, title = call.project, call.required("title")
    if not repo.has_issues:
        raise Refusal(403, "403 Forbidden")
    if len(title) > 255:
        raise Refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
    issue = repo.add_issue(call.login, title, call.params.get("description", ""))
    return json_response(shapes.issue(repo, issue), 201)


@routes.on("GET", r"/issues/(\d+)", Role.GUEST)
def read_issue(call, number):
    if int(number) in call.project.pulls:
        raise KeyError(number)
    return json_response(shapes.issue(call.project, call.project.items[int(number)]))


def _notes(call, number):
    repo = call.project
    pull = repo.pulls[int(number)]
    notes = [*repo.comments.values(), *repo.system_notes]
    return {each.id: each for each in notes if each.number == pull.number}


def _body(call):
    if not call.required("body").strip():
        raise Refusal(400, '400 Bad request - Note {:note=>["can\'t be blank"]}')
    return call.params["body"].rstrip()


@routes.on("GET", NOTES)
def list_notes(call, number):
    """Newest first, with GitLab's own notes among them."""
    found = [shapes.note(call.project, each) for each in _notes(call, number).values()]
    return call.page(call.ordered(found, "created_at", "updated_at", sort="desc"))


@routes.on("POST", NOTES)
def create_note(call, number):
    body, repo = _body(call), call.project
    made = repo.add_comment(repo.pulls[int(number)].number, call.login, body)
    return json_response(shapes.note(repo, made), 201)


@routes.on("GET", rf"{NOTES}/(\d+)")
def read_note(call, number, note_id):
    return json_response(shapes.note(call.project, _notes(call, number)[int(note_id)]))


@routes.on("PUT", rf"{NOTES}/(\d+)")
def edit_note(call, number, note_id):
    call.project.edit_comment(_changeable(call, number, note_id).id, _body(call))
    return read_note(call, number, note_id)


@routes.on("DELETE", rf"{NOTES}/(\d+)")
def delete_note(call, number, note_id):
    call.project.delete_comment(_changeable(call, number, note_id).id)
    return Response(204)


def _changeable(call, number, note_id):
    note = _notes(call, number)[int(note_id)]
    if note.author != call.login and call.project.role < Role.MAINTAINER:
        raise Refusal(403, "403 Forbidden")
    return note
