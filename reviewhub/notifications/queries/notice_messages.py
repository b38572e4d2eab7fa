"""What a notice says, worked out when it is sent."""

from django.conf import settings

from reviewhub.models.notifications import Notice
from reviewhub.notifications.domain.notices import Message, Topic, one_line
from reviewhub.notifications.queries import digests
from reviewhub.reviews.queries import finding_replies

MOST_REPLIES = 5

_LEADS = {
    Topic.READY: ("Ready to check", "This pull is in the highest risk tier, and ready to check."),
    Topic.FIX: ("A fix is back", "New commits arrived since you found a problem. Check it again."),
}


def message_for(notice: Notice) -> Message:
    page = "/you/notifications/" if notice.user_id else "/settings/notifications/"
    opt_out_link = settings.BASE_URL + page
    if notice.week:
        page = page if notice.user_id else "/settings/reports/"
        return digests.message_for(notice, notice.week, settings.BASE_URL + page)
    pull = notice.pull
    if pull is None:
        lines = ("Notices from ReviewHub will arrive here.",)
        return Message("A test from ReviewHub", lines, f"{settings.BASE_URL}/", opt_out_link)
    lead, sentence = _LEADS[Topic(notice.topic)]
    name = one_line(f"{pull.repository.path}#{pull.number} {pull.title}")
    replies = finding_replies.to_verify(pull) if notice.topic == Topic.FIX else []
    claims = [
        one_line(f"The agent says that {reply.sha[:8]} fixes: {reply.finding.title}")
        for reply in replies
        if reply.finding.finder_id == notice.user_id
    ]
    said = (sentence, *claims[:MOST_REPLIES])
    return Message(f"{lead}: {name}", said, pull.page_url, opt_out_link)
