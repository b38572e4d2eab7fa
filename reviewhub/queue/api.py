from typing import Literal

from ninja import Query, Router, Schema
from pydantic import Field

from reviewhub.accounts.api import Listing, TokenRequest, page_of, visible_repository
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.queue.queries.queue import in_queue_order
from reviewhub.reviews.api.pull_items import PullItem, pull_items

router = Router(tags=["pulls"])


class PullListing(Listing):
    state: Literal["open", "merged", "closed", "all"] = "open"
    branch: str | None = Field(default=None, pattern=r"^[^\x00]*$", description="Its own branch")


class PullPage(Schema):
    items: list[PullItem]
    next: str | None


@router.get("/pulls", response={200: PullPage, FAILURES: Failure})
def list_pulls(request: TokenRequest, listing: Query[PullListing]) -> PullPage:
    """In the queue's order, people's pulls included."""
    pulls = access.pulls(request.auth).select_related("repository__connection")
    if listing.repository:
        pulls = pulls.filter(repository=visible_repository(request.auth, listing.repository))
    elif listing.state == "open":
        # A removed repository is no longer read, so its pulls would stay open for ever.
        pulls = pulls.filter(repository__removed_at=None)
    if listing.number:
        pulls = pulls.filter(number=listing.number)
    if listing.branch:
        pulls = pulls.filter(branch=listing.branch)
    if listing.state != "all":
        pulls = pulls.filter(state=listing.state)
    page, next_url = page_of(in_queue_order(pulls), listing, request)
    return PullPage(items=pull_items(page), next=next_url)
