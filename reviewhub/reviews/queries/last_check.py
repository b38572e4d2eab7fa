"""What a reviewer who comes back after a push needs to know."""

from dataclasses import dataclass

from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.models import CheckItem, HumanCheck, Pull, Revision
from reviewhub.reviews.domain.revision_changes import (
    Difference,
    compare_files,
    compare_url,
    diff_url,
)

MAX_COMMITS = 10
MAX_FILES = 20


@dataclass(frozen=True, slots=True)
class NewCommit:
    sha: str
    subject: str


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    difference: Difference
    # Empty if the pull's diff no longer has it.
    url: str


@dataclass(frozen=True, slots=True)
class EarlierAnswer:
    answer: str
    label: str
    note: str
    sha: str


@dataclass(frozen=True, slots=True)
class LastCheck:
    check: HumanCheck
    # By question key.
    answers: dict[str, EarlierAnswer]
    commits: list[NewCommit]
    commits_left_out: int
    files: list[ChangedFile]
    files_left_out: int
    is_same_diff: bool
    # Why the list of files is not the whole story, if it is not.
    caveat: str
    compare_url: str

    @property
    def outcome(self) -> str:
        return {
            CheckState.SIGNED_OFF: "signed off on",
            CheckState.CHANGES_REQUESTED: "requested changes on",
        }.get(CheckState(self.check.state), "began a check of")


def among(checks: list[HumanCheck], pull: Pull) -> LastCheck | None:
    """Of one reviewer's checks of earlier revisions, oldest first.

    A check left unfinished stands in only if none was submitted.
    """
    if not checks:
        return None
    check = ([each for each in checks if each.submitted_at] or checks)[-1]
    before, now = Revision.objects.get(pk=check.revision_id), pull.current
    are_read = before.is_read and now.is_read
    files = compare_files(before.file_changes, now.file_changes) if are_read else []
    commits = _new_commits(before, now) if are_read else []
    kind = ForgeKind(pull.repository.connection.kind)
    return LastCheck(
        check=check,
        answers=latest_answers(checks),
        commits=commits[-MAX_COMMITS:],
        commits_left_out=len(commits[:-MAX_COMMITS]),
        files=[
            ChangedFile(
                file.path,
                file.difference,
                ""
                if file.difference is Difference.DROPPED
                else diff_url(kind, pull.web_url, file.path),
            )
            for file in files[:MAX_FILES]
        ],
        files_left_out=len(files[MAX_FILES:]),
        is_same_diff=bool(now.fingerprint) and now.fingerprint == before.fingerprint,
        caveat=_caveat(before, now),
        compare_url=compare_url(kind, pull.repository.web_url, before.sha, now.sha),
    )


def latest_answers(checks: list[HumanCheck]) -> dict[str, EarlierAnswer]:
    """By question key."""
    given = CheckItem.objects.filter(human_check__in=checks).exclude(answer="").order_by("pk")
    rows = given.values_list("key", "answer", "note", "human_check__revision__sha")
    labels = {"ok": "OK", "problem": "Problem", "na": "N/A"}
    return {
        key: EarlierAnswer(answer, labels[answer], note, sha) for key, answer, note, sha in rows
    }


def _new_commits(before: Revision, now: Revision) -> list[NewCommit]:
    known = {commit.sha for commit in before.commit_infos}
    return [
        NewCommit(commit.sha, commit.message.partition("\n")[0])
        for commit in now.commit_infos
        if commit.sha not in known
    ]


def _caveat(before: Revision, now: Revision) -> str:
    if not (before.is_read and now.is_read):
        return "One of the two diffs has not been read from the forge, so nothing is listed."
    if before.files_cut_short or now.files_cut_short:
        return "The forge listed only some of this pull's files, so more may have changed."
    if before.base_branch != now.base_branch:
        return f"The pull now targets {now.base_branch}, not {before.base_branch}."
    return ""
