"""Routes for issues, and for comments on issues and pulls."""

from tests.forges.github import shapes
from tests.forges.github.rest import Refusal, Routes, invalid
from tests.forges.loopback import Response, json_response

MAX_COMMENT_LENGTH = 65_536
MAX_TITLE_LENGTH = 256
EITHER = ("issues", "pull_requests")

routes = Routes()


@routes.add("GET", "/issues", "issues")
def list_issues(call):
    return call.listing(call.since(reversed(call.repo.items.values())), shapes.issue)


@routes.add("POST", "/issues", "issues")
def create_issue(call):
    title, body = call.sent.get("title", ""), call.sent.get("body", "")
    if not call.repo.has_issues:
        raise Refusal(410, "Issues are disabled for this repo")
    if not 0 < len(title.strip()) <= MAX_TITLE_LENGTH:
        raise invalid("Issue", "title", "title is blank, or too long (maximum is 256 characters)")
    if len(body) > MAX_COMMENT_LENGTH:
        raise invalid("Issue", "body", "body is too long (maximum is 65536 characters)")
    return json_response(shapes.issue(call.repo, call.repo.add_issue(call.login, title, body)), 201)


@routes.add("GET", "/issues/{issue_number}", "issues")
def get_issue(call, number):
    return json_response(shapes.issue(call.repo, call.repo.items[int(number)]))


@routes.add("GET", "/issues/{issue_number}/comments", *EITHER)
def list_comments(call, number):
    item = call.repo.items[int(number)]
    return call.listing(call.since(call.repo.comments_on(item.number)), shapes.comment)


@routes.add("POST", "/issues/{issue_number}/comments", *EITHER)
def create_comment(call, number):
    """The documentation says that either permission will do. It has to be the item's own."""
    needed = (
        "pull_requests" if call.repo.items[int(number)] in call.repo.pulls.values() else "issues"
    )
    if call.permissions.get(needed) != "write":
        raise Refusal(403, "Resource not accessible by personal access token")
    comment = call.repo.add_comment(int(number), call.login, _text(call))
    return json_response(shapes.comment(call.repo, comment), 201)


@routes.add("GET", "/issues/comments/{comment_id}", *EITHER)
def get_comment(call, comment_id):
    return json_response(shapes.comment(call.repo, call.repo.comments[int(comment_id)]))


@routes.add("PATCH", "/issues/comments/{comment_id}", *EITHER)
def edit_comment(call, comment_id):
    call.repo.edit_comment(int(comment_id), _text(call))
    return get_comment(call, comment_id)


@routes.add("DELETE", "/issues/comments/{comment_id}", *EITHER)
def delete_comment(call, comment_id):
    call.repo.delete_comment(int(comment_id))
    return Response(204)


def _text(call):
    text = call.sent.get("body")
    if not isinstance(text, str):
        raise Refusal(422, 'Invalid request.\n\n"body" wasn\'t supplied.')
    if not text.strip():
        raise invalid("IssueComment", "body", "Body cannot be blank")
    if len(text) > MAX_COMMENT_LENGTH:
        raise invalid("IssueComment", "body", "Body is too long (maximum is 65536 characters)")
    return text
