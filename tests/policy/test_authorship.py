import tomllib
from importlib.resources import files

import pytest
from pydantic import ValidationError

from reviewhub.core.domain.diffs import CommitInfo, FileChange
from reviewhub.policy.domain.authorship import Detection, detect
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.signals import AgentSignals

DEFAULTS = tomllib.loads((files("reviewhub.policy.domain") / "default_agents.toml").read_text())
AGENTS = [AgentSignals(**table) for table in DEFAULTS["agents"]]
PRIVATE = "@users.noreply.github.com"
FOOTER = "Generated with [Claude Code](https://claude.com/claude-code)"


def committed(message="Add export", **author):
    return Change(author_login="dev", commits=(CommitInfo(message, **author),))


def coauthored(address, subject="Add export"):
    return committed(f"{subject}\r\n\r\nCO-authored-By: Some Name <{address}>\r\n")


@pytest.mark.parametrize(
    ("change", "agent"),
    [
        (Change(author_login="Copilot"), "copilot"),
        (Change(author_login="devin-ai-integration[bot]"), "devin"),
        (Change(author_login="google-labs-jules[bot]"), "jules"),
        (Change(author_login="openhands-agent"), "openhands"),
        (Change(author_login="amazon-q-developer[bot]"), "amazon-q"),
        (Change(author_login="gemini-cli"), "gemini"),
        (Change(author_login="sweep-ai[bot]"), "sweep"),
        (Change(author_login="codegen-sh[bot]"), "codegen"),
        (Change(author_login="kiro-agent[bot]"), "kiro"),
        (Change(author_login="factory-droid[bot]"), "factory"),
        (Change(author_login="tembo[bot]"), "tembo"),
        (coauthored(f"223556219+Copilot{PRIVATE}"), "copilot"),
        (coauthored("NoReply@anthropic.com"), "claude"),
        (coauthored("noreply@opencode.ai"), "opencode"),
        (coauthored("no-reply@opencode.ai"), "opencode"),
        (coauthored("amp@ampcode.com"), "amp"),
        (coauthored("crush@charm.land"), "crush"),
        (coauthored("qwen-coder@alibabacloud.com"), "qwen"),
        (coauthored("vibe@mistral.ai"), "vibe"),
        (coauthored("roomote@roocode.com"), "roomote"),
        (committed(author_email=f"1+kiro-agent[bot]{PRIVATE}"), "kiro"),
        (committed(author_name="cursoragent"), "cursor"),
        (committed(author_name="Dev (aider)", author_email="dev@example.com"), "aider"),
        (committed("aider: Add export"), "aider"),
        (committed("Add export\n\nMade-with: Cursor"), "cursor"),
        (committed("Add export\n\nReplit-Commit-Author: Agent"), "replit"),
        (committed("Add export\n\nAssisted-by: Claude:claude-opus-4"), "claude"),
        (committed("Add export\n\nAssisted-by: LLM"), "other"),
        (coauthored("noreply@openai.com"), "codex"),
        (coauthored("oz-agent@warp.dev"), "warp"),
        (coauthored("copilot@github.com"), "copilot"),
        (coauthored("junie@jetbrains.com"), "junie"),
        (coauthored(f"244629292+kiro-agent{PRIVATE}"), "kiro"),
        (committed(author_email=f"242468646+Claude{PRIVATE}"), "claude"),
        (committed(author_email=f"159125892+gpt-engineer-app[bot]{PRIVATE}"), "lovable"),
        (committed("Add export\n\nAmp-Thread-ID: https://ampcode.com/threads/T-1"), "amp"),
        (committed("Add export\n\nGenerated-by: OpenAI Codex (gpt-5)"), "codex"),
        (committed("Add export\n\nGenerated-by: NotionalCoder 2"), "other"),
        (Change(body="- [x] Yes\r\n\r\nGenerated-by: Claude Code following the rules"), "claude"),
        (Change(body="- [ ] No\r\n- [x] Assisted-by: Cursor"), "cursor"),
        (Change(body="**Generated-by:** [Claude Code](https://claude.com)"), "claude"),
        (Change(body="Made with [Cursor](https://cursor.com)"), "cursor"),
        (Change(body="<!-- CURSOR_AGENT_PR_BODY_BEGIN -->\nAdds an export"), "cursor"),
        (Change(body="See https://claude.ai/share/0a1b"), "claude"),
        (Change(body="See https://chatgpt.com/share/0a1b"), "chatgpt"),
        (Change(body="See https://g.co/gemini/share/0a1b"), "gemini"),
        (Change(body=f"- [ ] Try it\r\n\r\n{FOOTER}"), "claude"),
        (Change(body=f"<!-- cut short\n\n{FOOTER}\n<!-- a bot's note -->"), "claude"),
        (Change(body=FOOTER), "claude"),
        (coauthored("claude@anthropic.com"), "claude"),
        (coauthored(f"codex{PRIVATE}"), "codex"),
        (coauthored(f"Copilot{PRIVATE}"), "copilot"),
        (committed("Add export\n\nCo-developed-by: Claude Opus 4.6"), "claude"),
        (committed("Add export\n\nCo-developed-by: Codex <noreply@openai.com>"), "codex"),
        (committed("Add export\n\nAI-assisted-by: a local model"), "other"),
        (Change(body="- Assisted-by: Cursor"), "cursor"),
        (Change(body="See https://chatgpt.com/s/t_0a1b"), "chatgpt"),
        (Change(body="See https://chat.qwen.ai/s/0a1b"), "qwen"),
        (Change(body="See https://www.kimi.com/share/0a1b"), "kimi"),
        (Change(body=f"```python\ncut short\n\n{FOOTER}"), "claude"),
        (Change(labels=("Codex",)), "codex"),
        (Change(labels=("ai-generated",)), "other"),
        (Change(branch="open-swe/export"), "open-swe"),
        (Change(branch="devin/1750000000-export"), "devin"),
    ],
)
def test_declared_work_names_its_agent(change, agent):
    assert detect(change, AGENTS).agent == agent


@pytest.mark.parametrize(
    "change",
    [
        Change(),
        Change(author_login="dependabot[bot]", body=f"Release notes\n\n{FOOTER}"),
        Change(author_login="renovate-bot", body=FOOTER),
        Change(author_login="devin", branch="devin/fix"),
        Change(author_login="dev", branch="jules/fix-1234"),
        Change(author_login="claude-m", branch="claude/fix"),
        Change(body=f"> {FOOTER}"),
        *(
            Change(body=f"Adds an export.\r\n\r\n{key}: {value}\r\n")
            for key in ("Assisted-by", "Generated-by")
            for value in ("none", "N/A", "_No AI_", "-", "<tool>", "[Tool Name]", "@dana", "gen.py")
        ),
        *(Change(body=f"Assisted-by: {v}") for v in ("did not use AI", "without AI", "unassisted")),
        *(Change(body=f"Generated-by: {tool}") for tool in ("make generate", "sqlc", "cargo fmt")),
        *(Change(body=f"{box} {FOOTER}") for box in ("[ ]", "☐", "- ☐")),
        committed("Add export\n\nCo-developed-by: Claude Example <person@example.com>"),
        Change(body="Assisted-by: I did not use any"),
        Change(body="Assisted-by: <!-- the tool, if any -->"),
        Change(body="<!--\nIf a tool helped, add:\nAssisted-by: Claude Code\n-->"),
        Change(body=f"<!-- Keep the `footer`: {FOOTER}, https://claude.ai/share/0a1b -->"),
        Change(body="Drop `<!-- CURSOR_AGENT_PR_BODY_BEGIN -->` from descriptions"),
        Change(body=f"- [x] By hand\n- [ ] {FOOTER}"),
        Change(body="1. [ ] A tool helped\r\n   and I name it:\r\n   Assisted-by: Claude\r\n"),
        Change(body=f"Strip `{FOOTER}` from messages"),
        Change(body="```\nCo-authored-by: Claude <noreply@anthropic.com>\n```"),
        Change(body="<!-- CURSOR_SUMMARY -->\nSummary by CodeRabbit"),
        Change(body="Try https://cursor.com/agents."),
        Change(body="https://example.com/?next=https://app.devin.ai/sessions/1"),
        Change(files=(FileChange("CLAUDE.md"), FileChange("AGENTS.md"))),
        committed(author_name="Claude", author_email="staff@anthropic.com"),
        committed(author_name="Copilot", author_email="dev@example.com"),
        committed(author_email=f"41898282+github-actions[bot]{PRIVATE}"),
        committed(author_login="Copilot", author_email=f"175728472+Copilot{PRIVATE}"),
        committed("Drop Co-authored-by: Claude <noreply@anthropic.com> lines"),
        committed("Add export\n\nAssisted-by: Claude Example <person@example.com>"),
        committed("Add export\n\nMade-with: care"),
        coauthored(f"175728472+Copilot{PRIVATE}"),
        coauthored(f"62310815+github-advanced-security[bot]{PRIVATE}"),
        coauthored(f"176961590+gemini-code-assist[bot]{PRIVATE}", subject="Update src/app.py"),
    ],
)
def test_lookalikes_are_not_agent_work(change):
    assert detect(change, AGENTS) is None


def test_the_strongest_signal_wins_and_brings_its_own_task_link():
    change = Change(
        branch="codex/export",
        body="https://chatgpt.com/codex/tasks/1 [Session](https://claude.ai/code/session_01Ab).",
        commits=coauthored("noreply@anthropic.com").commits,
    )

    assert detect(change, AGENTS) == Detection(
        agent="claude",
        signal="A commit is co-authored by noreply@anthropic.com",
        task_url="https://claude.ai/code/session_01Ab",
    )


def test_a_weak_signal_that_names_the_agent_beats_one_that_does_not():
    change = Change(branch="codex/export", body="Assisted-by: LLM")

    assert detect(change, AGENTS).agent == "codex"


def test_a_listed_persons_pulls_are_agent_work_and_a_mark_still_names_the_agent():
    agents = [AgentSignals(name="house", pull_authors=["@Dev"]), *AGENTS]

    assert detect(Change(author_login="dev"), agents).agent == "house"
    assert detect(Change(author_login="dev", body=FOOTER), agents).agent == "claude"
    assert detect(Change(commits=(CommitInfo(author_login="dev"),)), agents) is None


def test_a_team_adds_its_own_agent_in_plain_text():
    agents = [*AGENTS, AgentSignals(name="house", phrases=["Built by (.*)"])]

    assert detect(Change(body="built by (.*)"), agents).agent == "house"
    assert detect(Change(body="Built by me"), agents) is None


@pytest.mark.parametrize(
    "table",
    [
        {"name": "House"},
        {"phrases": [" "]},
        {"phrases": ["two\nlines"]},
        {"emails": ["@example.com"]},
        {"task_link_prefixes": ["http://example.com/tasks/"]},
        {"task_link_prefixes": ["https://example.com"]},
        {"login": ["house"]},
    ],
)
def test_a_bad_table_is_refused_with_its_key(table):
    with pytest.raises(ValidationError) as refusal:
        AgentSignals(**{"name": "house", **table})

    assert refusal.value.errors()[0]["loc"][0] in table
