"""Each reader of outside text, with what to feed it and the only errors that it may raise."""

import json
import tomllib
from collections.abc import Callable
from datetime import datetime
from io import BytesIO
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain import pull_names
from reviewhub.core.domain.forge_facts import Comment
from reviewhub.core.web import markdown
from reviewhub.environments.adapters import announcements
from reviewhub.environments.adapters.bunnyshell_endpoints import UnreadableEndpoints, read_endpoints
from reviewhub.environments.domain import deployments, preview_rules
from reviewhub.environments.domain.previews import CommentAuthor, Host
from reviewhub.escapes.adapters.dates import DateOrder, read_dates
from reviewhub.escapes.adapters.escape_files import read_escapes
from reviewhub.escapes.adapters.tables import UnreadableFile
from reviewhub.escapes.domain import clues
from reviewhub.evidence.adapters.documents import UnreadableReport
from reviewhub.evidence.adapters.reports import name_of, read_report
from reviewhub.evidence.domain import packing
from reviewhub.forges.adapters.patches import read_patch
from reviewhub.intent.adapters import jira_documents, jira_wiki
from reviewhub.intent.domain import references, ticket_keys
from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.policy.adapters import change_lines, policy_file
from reviewhub.policy.domain import declarations
from reviewhub.reviews.domain import description_items, intent_items
from reviewhub.rollout.adapters import git_log
from reviewhub.rollout.domain import estimates
from tests.fuzz import samples
from tests.fuzz.mutations import damaged_bytes, damaged_documents, damaged_json, damaged_text

NOW = datetime(2026, 6, 1, tzinfo=ZoneInfo("Pacific/Auckland"))
FORGE = "https://forge.example"
PROJECTS = {"SHOP": "https://jira.example"}
POLICY = policy_file.write_policy(policy_file.read_policy(b"stay_seconds = 20"))


class Parser(NamedTuple):
    read: Callable
    inputs: st.SearchStrategy
    errors: tuple[type[Exception], ...] = ()


def evidence(content):
    report = read_report(content)
    packed = packing.pack(name_of(report, sent_as="a.py.meta"), report)
    assert packing.unpack(packed.kind, packed.content).figures() == report.figures()


def dates(text):
    for order in (None, *DateOrder):
        column = read_dates({1: text, 2: "2026-01-31"}, order=order, now=NOW)
        assert 1 in column.by_row or column.problems


def policy(content):
    read = policy_file.read_policy(content)
    assert policy_file.read_policy(policy_file.write_policy(read).encode()) == read


def preview_comment(body):
    trusted = [
        CommentAuthor("sample", host, "Preview" if host is Host.LINK else "") for host in Host
    ]
    comment = Comment(1, "sample", True, body, NOW)
    return announcements.in_comments([comment], trusted=trusted, forge_url=FORGE)


def checklist(text):
    intent_items.drawn_from(Intent(IntentSource.TICKET, (IntentText("SHOP-1", text[:80], text),)))
    description_items.drawn_from(text[:80], text)


def mentions(text):
    references.closing_references(text, repository_path="acme/shop", web_urls=[FORGE])
    ticket_keys.named_keys(title=text[:80], branch="shop-1", description=text, projects=PROJECTS)
    clues.reverted_shas(text)
    declarations.own_words(text)
    list(declarations.trailers(text))


def names(text):
    pull_names.parse(text)
    estimates.entries_in(text)
    ticket_keys.key_in(text, PROJECTS)
    preview_rules.template_fault(text)
    deployments.is_app_link(text, forge_url=FORGE)


def _policies():
    """One section at a time: in the whole file, nearly all damage would fall on the agents."""
    sections = [
        {key: value[:3] if isinstance(value, list) else value}
        for key, value in tomllib.loads(POLICY).items()
    ]
    return damaged_documents(sections).map(_toml_file) | damaged_bytes([POLICY])


def _toml_file(document):
    pairs = document.items() if isinstance(document, dict) else ()
    return "\n".join(f"{key} = {_toml(value)}" for key, value in pairs).encode(errors="replace")


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(each)}' for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return str(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


PARSERS = {
    "evidence": Parser(evidence, samples.reports, (UnreadableReport,)),
    "spreadsheet": Parser(
        lambda content: read_escapes(content, now=NOW),
        damaged_bytes(samples.TABLES),
        (UnreadableFile,),
    ),
    "dates": Parser(dates, damaged_text(samples.DATES)),
    "policy": Parser(policy, _policies(), (policy_file.PolicyError,)),
    "diff": Parser(read_patch, damaged_bytes(samples.DIFFS), (ForgeError,)),
    "git-log": Parser(
        lambda output: list(git_log._commits(git_log._fields(BytesIO(output)))),
        damaged_bytes([samples.GIT_LOG]),
    ),
    "change-line": Parser(
        change_lines.read_line, damaged_json([samples.CHANGE_LINE]), (change_lines.BadLine,)
    ),
    "preview-comment": Parser(preview_comment, damaged_text(samples.PREVIEW_COMMENTS)),
    "endpoints": Parser(read_endpoints, damaged_bytes(samples.ENDPOINTS), (UnreadableEndpoints,)),
    "jira-wiki": Parser(jira_wiki.to_markdown, damaged_text([samples.WIKI])),
    "jira-document": Parser(jira_documents.to_markdown, damaged_documents(samples.JIRA_DOCUMENTS)),
    "markdown": Parser(markdown.to_html, damaged_text(samples.DESCRIPTIONS)),
    "checklist": Parser(checklist, damaged_text(samples.DESCRIPTIONS)),
    "mentions": Parser(mentions, damaged_text(samples.DESCRIPTIONS)),
    "names": Parser(names, damaged_text(samples.NAMES)),
}
