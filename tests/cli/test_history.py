import json
import os
import re
import subprocess
import sys

import pytest

from benchmarks.speed.history import generate
from reviewhub.cli.main import main
from tests.clones import BY_AGENT, SampleRepository

TEST = "def test_total():\n    assert total()\n"


@pytest.fixture
def shop(tmp_path):
    shop = SampleRepository(tmp_path / "shop")
    shop.commit("Start", {"src/auth/login.py": "a = 1\n" * 900, "tests/test_cart.py": TEST})
    shop.git("checkout", "-b", "side")
    shop.commit("Fix the total", {"src/cart.py": "total = 2\n"})
    shop.git("revert", "--no-edit", "HEAD")
    shop.git("checkout", "main")
    shop.git("merge", "--no-ff", "side", "-m", "Merge the fix" + BY_AGENT)
    shop.commit("Tidy" + BY_AGENT, {"tests/test_cart.py": "@pytest.mark.skip\n" + TEST})
    shop.commit("Explain" + BY_AGENT, {"README.md": "A shop\n"}, date="2025-04-01T12:00:00Z")
    return shop


@pytest.fixture
def history(capsys):
    def history(path):
        assert main(["history", str(path), "--json"]) == 0
        output = capsys.readouterr()
        assert output.err == ""
        return json.loads(output.out)

    return history


def test_counts_leave_merges_out_and_tiers_see_the_changed_lines(shop, history):
    report = history(shop.path)

    counts = [report[name] for name in ("commits", "agent_commits", "reverts", "fixes")]
    assert counts == [5, 2, 1, 2]
    assert report["tiers"] == {"low": 1, "medium": 1, "high": 0}
    months = {month: each["commits"] for month, each in report["months"].items()}
    assert months == {"2025-03": 4, "2025-04": 1}
    assert report["missing"] == []
    assert history(shop.clone("--bare")) == report


def test_the_text_says_that_commits_are_not_pulls_and_django_is_not_loaded(shop):
    command = [sys.executable, "-X", "importtime", "-m", "reviewhub.cli", "history", shop.path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "2 by agents (40.0%)" in result.stdout
    assert "Commits are not pulls" in result.stdout
    assert "django" not in result.stderr


def test_a_shallow_clones_oldest_commit_is_not_a_huge_change(shop, history):
    report = history(shop.clone("--depth=1"))

    assert (report["commits"], report["tiers"]["low"]) == (1, 1)
    assert "shallow" in report["missing"][0]


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_is_counted_and_not_filled_in(shop, history, lacking):
    copy = shop.clone("--bare", f"--filter={lacking}")
    before = set(copy.rglob("*"))

    report = history(copy)

    assert (report["commits"], report["agent_commits"]) == (5, 2)
    assert "partial" in report["missing"][0]
    assert set(copy.rglob("*")) == before


def test_git_settings_change_nothing_and_run_nothing(shop, history, tmp_path, monkeypatch):
    plain, ran = history(shop.path), tmp_path / "ran"
    for name in ("diff.external", "diff.mine.textconv", "core.pager", "core.fsmonitor"):
        shop.git("config", name, f"touch {ran}")
    shop.git("config", "i18n.logOutputEncoding", "UTF-16")
    (shop.path / ".git/info").mkdir(exist_ok=True)
    (shop.path / ".git/info/attributes").write_text("* diff=mine\n*.py -diff\n")
    (tmp_path / ".gitconfig").write_text("[color]\nui = always\n[log]\nshowSignature = true\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))

    assert history(shop.path) == plain
    assert not ran.exists()


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_odd_files_are_read(tmp_path, history, hashes):
    odd = SampleRepository(tmp_path / "odd", f"--object-format={hashes}")
    names = [":a\nb", 'q "é"\t', os.fsdecode(b"caf\xe9"), "link", "moved"]
    odd.commit("Add" + BY_AGENT, {name: os.fsencode(name) + b"\n~\n" for name in names})
    (odd.path / "link").unlink()
    (odd.path / "link").symlink_to("moved")
    odd.git("mv", "moved", "there")
    odd.commit(":Move" + BY_AGENT, {"logo.png": b"\0\xff", "empty": ""})
    odd.commit("Nothing" + BY_AGENT)

    report = history(odd.path)

    assert report["commits"] == sum(report["tiers"].values()) == 3


def test_what_cannot_be_read_gets_one_line(tmp_path, capsys, monkeypatch):
    def refusal(*args):
        assert main(["history", *map(str, args)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    assert "not a git repository" in refusal(tmp_path)
    assert "no such directory" in refusal(tmp_path / "absent")
    assert "no commits" in refusal(SampleRepository(tmp_path / "new").path)
    assert "absent.toml" in refusal(tmp_path, "--policy", "absent.toml")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git is not installed" in refusal(tmp_path / "new")


@pytest.fixture
def busy(tmp_path):
    """Four weeks: a risky change, a larger harmless one, a small one, and a fix of the first."""
    busy = SampleRepository(tmp_path / "busy")
    login = "".join(f"rule_{n} = allow({n})\n" for n in range(400))
    busy.commit("Explain", {"docs/guide.md": "Words\n" * 900}, date="2025-03-03T12:00:00Z")
    busy.git("checkout", "-b", "side")
    busy.commit("Start signing in", {"src/auth/views.py": login, "templates/login.html": login})
    busy.commit("Fix my own slip", {"src/auth/views.py": login.replace("allow(1)", "deny(1)")})
    busy.git("checkout", "main")
    busy.git("merge", "--no-ff", "side", "-m", "Merge pull request #1 from a/side\n\nSign <i>in")
    busy.cause = busy.git("rev-parse", "HEAD").decode()
    busy.commit("Fix a typo", {"docs/guide.md": "Word\n" + "Words\n" * 899})
    busy.git("mv", "src/auth/views.py", "src/auth/pages.py")
    fixed = login.replace("allow(1)", "deny(1)").replace("allow(7)", "deny(7)")
    busy.fix = busy.commit("Fix rule 7", {"src/auth/pages.py": fixed}, date="2025-03-31T12:00:00Z")
    return busy


def test_a_fix_is_traced_to_the_merge_that_wrote_its_line_and_set_beside_size(busy, history):
    backtest = history(busy.path)["backtest"]

    assert backtest["traced"] == [{"commit": busy.cause, "tier": "high", "fixed_by": busy.fix}]
    assert backtest["tiers"]["high"] == {"changes": 1, "bugs": 1, "bugs_by_size": 0}
    assert (backtest["changes"], backtest["recent_changes"]) == (4, 0)
    # One high, one medium and a tenth of two low, in four weeks.
    assert backtest["checks_a_week"] == pytest.approx(2.2 / 4, abs=0.051)
    assert any("only 1 bug" in caution for caution in backtest["cautions"])


def test_the_page_has_a_chart_loads_nothing_and_keeps_titles_as_text(busy, tmp_path, capsys):
    file = tmp_path / "history.html"

    assert main(["history", str(busy.path), "--html", str(file)]) == 0

    page = file.read_text()
    assert "would have held 100% of the bugs" in capsys.readouterr().out
    assert "<svg" in page
    assert "Sign &lt;i&gt;in" in page
    assert not re.search(r"\b(src|href)=|url\(|<script", page)
    assert main(["history", str(busy.path), "--html", str(tmp_path / "absent/page.html")]) == 1
    assert "No such file" in capsys.readouterr().err


def test_later_history_moves_no_earlier_change_and_people_are_left_out(tmp_path, history):
    def traced():
        backtest = history(tmp_path)["backtest"]
        assert backtest["agents_only"]
        assert backtest["changes"] < len(git("rev-list", "--first-parent", "main").split())
        return {each["commit"]: each["tier"] for each in backtest["traced"]}

    def git(*arguments):
        return subprocess.check_output(["git", "-C", tmp_path, *arguments])

    generate(tmp_path, 150)
    later = traced()
    git("update-ref", "refs/heads/main", "main~40")
    earlier = traced()

    assert earlier
    assert earlier.items() < later.items()
