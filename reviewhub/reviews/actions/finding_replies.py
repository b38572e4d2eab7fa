"""An agent says that a commit fixes a finding. Only a person can agree."""

from django.db import transaction

from reviewhub.core.actions import audit, enqueue, hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.text import cleaned
from reviewhub.environments.domain.environments import is_commit_id
from reviewhub.gate.actions import gate
from reviewhub.gate.domain.stages import Footing
from reviewhub.models import Finding, FindingReply, Pull
from reviewhub.reviews.domain.finding_replies import LONGEST_TEXT, MOST_PER_FINDING
from reviewhub.reviews.queries.finding_replies import commit_in


@transaction.atomic
def reply_to_finding(*, finding: Finding, sha: str, text: str, sent_by: str) -> FindingReply:
    """A commit that the pull does not have yet takes effect once it has.

    Naming a commit again only rewords the reply, so a retry cannot call the reviewer back twice.
    """
    sha, text = sha.strip().lower(), cleaned(text, name="The text", limit=LONGEST_TEXT)
    if not is_commit_id(sha):
        raise Refused("The sha must be a commit id: 7 to 64 hexadecimal digits.")
    pull = locks.open_pull(finding.pull)
    finding = pull.findings.select_related("revision").get(pk=finding.pk)
    _require_could_fix(sha, finding, pull)
    known = commit_in(pull.current, sha)
    sha = known or sha
    earlier = list(finding.replies.all())
    for reply in earlier:
        if reply.sha.startswith(sha) or sha.startswith(reply.sha):
            reply.sha, reply.text = max(sha, reply.sha, key=len), text or reply.text
            reply.save(update_fields=["sha", "text"])
            return reply
    if len(earlier) >= MOST_PER_FINDING:
        raise Refused(f"This finding has {MOST_PER_FINDING} replies, which is the most.")

    reply = finding.replies.create(sha=sha, text=text, sent_by=sent_by)
    said = f"The agent ({sent_by}) says that {sha[:8]} fixes: {finding.title}"
    audit.record("finding.replied", said, pull=pull)
    is_back = pull.involvements.filter(reviewer=finding.finder_id, footing=Footing.FIX_IS_BACK)
    if not known:
        enqueue.pull_read(pull.repository_id, pull.number)
    elif not is_back.exists():
        hooks.fix_offered(pull)
    gate.refresh(pull)
    return reply


def _require_could_fix(sha: str, finding: Finding, pull: Pull) -> None:
    if pull.repository.removed_at:
        raise Refused(f"{pull.repository.full_name} is no longer connected.")
    if not finding.is_open:
        raise Refused(f"This finding is already {finding.state}.")
    if commit_in(finding.revision, sha):
        raise Refused(
            f"The reviewer saw this with {sha[:8]} already in the pull, so that commit does not "
            "fix it. Push a fix, and name the new commit."
        )
