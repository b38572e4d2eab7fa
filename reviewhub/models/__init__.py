"""The tables. One Django app, one migration history."""

from reviewhub.models.agent_accounts import FindingReply, SelfTest
from reviewhub.models.audit import AuditEntry
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment
from reviewhub.models.checks import CheckItem, HumanCheck, Visit, Waiver
from reviewhub.models.code_owners import CodeOwnersFile
from reviewhub.models.commits import Commit, MergeGroupMember
from reviewhub.models.contracts import Contract, CriticalPath, DefaultHead, FileVersion, Signature
from reviewhub.models.environments import Environment
from reviewhub.models.escapes import Escape
from reviewhub.models.estimates import PastPull, PastReading
from reviewhub.models.evidence import Upload
from reviewhub.models.findings import Finding, Screenshot
from reviewhub.models.follow_ups import FollowUp
from reviewhub.models.github_apps import GitHubApp, InstallationState
from reviewhub.models.notifications import ChatChannel, Notice, Occasion, OptOut
from reviewhub.models.outbox import Delivery, PendingJob
from reviewhub.models.people import ForgeIdentity, Invitation, Role, Team, User
from reviewhub.models.policies import PolicyVersion, ScoreWindow
from reviewhub.models.posting import AgentMessage, PostingApp, PostingGrant
from reviewhub.models.previews import Commenter, PreviewReading, PreviewRules
from reviewhub.models.pulls import (
    Involvement,
    Pull,
    PullComment,
    Revision,
    RevisionLines,
    VerdictHistory,
)
from reviewhub.models.recipes import RecipeProposal, RecipeSecret, RecipeVersion
from reviewhub.models.replay_runs import ReplayRun
from reviewhub.models.report_entries import ReportEntry, ReportTally
from reviewhub.models.repositories import (
    Connection,
    FileRecord,
    Mode,
    Repository,
    StoredReply,
    StoredSetupCheck,
)
from reviewhub.models.runners import (
    ArchivePart,
    CommitArchive,
    EnvironmentJob,
    ForkApproval,
    Runner,
)
from reviewhub.models.second_checks import PullOpening, SecondCheck, SecondFinding
from reviewhub.models.sign_in import LinkedAccount, SignInProvider
from reviewhub.models.site import Site
from reviewhub.models.tickets import Ticket, TicketEdit
from reviewhub.models.tokens import ApiToken, Scope
from reviewhub.models.trackers import Tracker
from reviewhub.models.try_links import Transcript, TryLink

__all__ = [
    "AgentMessage",
    "ApiToken",
    "ArchivePart",
    "AuditEntry",
    "BunnyshellAccount",
    "BunnyshellEnvironment",
    "ChatChannel",
    "CheckItem",
    "CodeOwnersFile",
    "Commenter",
    "Commit",
    "CommitArchive",
    "Connection",
    "Contract",
    "CriticalPath",
    "DefaultHead",
    "Delivery",
    "Environment",
    "EnvironmentJob",
    "Escape",
    "FileRecord",
    "FileVersion",
    "Finding",
    "FindingReply",
    "FollowUp",
    "ForgeIdentity",
    "ForkApproval",
    "GitHubApp",
    "HumanCheck",
    "InstallationState",
    "Invitation",
    "Involvement",
    "LinkedAccount",
    "MergeGroupMember",
    "Mode",
    "Notice",
    "Occasion",
    "OptOut",
    "PastPull",
    "PastReading",
    "PendingJob",
    "PolicyVersion",
    "PostingApp",
    "PostingGrant",
    "PreviewReading",
    "PreviewRules",
    "Pull",
    "PullComment",
    "PullOpening",
    "RecipeProposal",
    "RecipeSecret",
    "RecipeVersion",
    "ReplayRun",
    "ReportEntry",
    "ReportTally",
    "Repository",
    "Revision",
    "RevisionLines",
    "Role",
    "Runner",
    "Scope",
    "ScoreWindow",
    "Screenshot",
    "SecondCheck",
    "SecondFinding",
    "SelfTest",
    "SignInProvider",
    "Signature",
    "Site",
    "StoredReply",
    "StoredSetupCheck",
    "Team",
    "Ticket",
    "TicketEdit",
    "Tracker",
    "Transcript",
    "TryLink",
    "Upload",
    "User",
    "VerdictHistory",
    "Visit",
    "Waiver",
]
