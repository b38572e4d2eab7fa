from dataclasses import replace

import pytest

from reviewhub.core.domain.diffs import FileChange, FileStatus, read_file_change
from reviewhub.policy.domain.change import Change, FileHistory
from reviewhub.policy.domain.policy import Policy, default_policy
from reviewhub.policy.domain.risk import assess, is_fix

TICKET = "The limit is too low.\n\nAcceptance criteria: ten tries are allowed."
CODE = FileChange("shop/cart.py", 40, 5)
RENAME = FileChange("shop/b.py", status=FileStatus.RENAMED, previous_path="shop/a.py")


def scored(*files, policy=None, history=None, agent="claude", **fields):
    change = Change(files=files, **fields)
    return assess(change, policy or default_policy(), history=history or {}, agent=agent)


def edit(path, *lines, status=FileStatus.MODIFIED):
    return read_file_change(path=path, status=status, lines=lines)


def with_rule(**rule):
    rules = [{"name": "ours", "reason": "Ours", **rule}]
    return Policy.model_validate(dict(default_policy()) | {"rules": rules})


@pytest.mark.parametrize(
    "file",
    [
        FileChange("README.md", 5000, 900),
        FileChange("docs/auth/login.md", 300),
        FileChange("docs/migrations/payments.rst", 300),
        FileChange("config/app.yml", 1, 1),
        FileChange("shop/settings.py", 1, 1),
        FileChange("vite.config.ts", 1, 1),
    ],
    ids=lambda file: file.path,
)
def test_docs_and_a_config_tweak_are_low_even_with_a_bad_record(file):
    history = {file.path: FileHistory(changes=20, fixes=10, bugs=10)}
    assert scored(file, title="Fix it", history=history).tier == "low"


@pytest.mark.parametrize(
    "file",
    [
        FileChange("app/auth/session.py", 1, 1),
        FileChange("app/Auth/Guard.php", 3, 3),
        FileChange("src/auth.ts", 1),
        FileChange("payments/rates.yml", 1, 1),
        FileChange("db/migrate/001_add.rb", 4),
        FileChange(".github/workflows/test.yml", 1, 1),
        FileChange(".gitlab-ci.yml", 0, 1),
        FileChange("tests/test_cart.py", 0, 12),
        edit("tests/test_cart.py", "+@pytest.mark.skip"),
        edit("tests/test_cart.py", "-    assert total == 3", "+    pass"),
        edit("tests/test_cart.py", "-import shop", status=FileStatus.REMOVED),
        FileChange("old/cart.py", status=FileStatus.RENAMED, previous_path="tests/test_cart.py"),
        edit("pyproject.toml", "-fail_under = 90", "+fail_under = 10"),
    ],
    ids=lambda file: file.path,
)
def test_a_few_sensitive_lines_with_a_ticket_are_medium_and_say_why_first(file):
    result = scored(file, ticket=TICKET, title="Fix the limit")
    assert result.tier == "medium"
    assert file.path.rpartition("/")[2] in result.reasons[0].text
    assert result.checklist


def test_without_its_lines_a_skipped_test_is_told_by_the_title():
    file = FileChange("tests/test_cart.py", 1)
    assert scored(file, title="Skip the flaky cart test").tier == "medium"
    assert scored(file, title="Cover the empty cart").tier == "low"


def test_authors_are_not_authentication():
    assert scored(FileChange("blog/authors.py", 1, 1)).tier == "low"


@pytest.mark.parametrize("ticket", ["", "Add a wish list"])
@pytest.mark.parametrize("path", ["web/Wishes.tsx", "templates/wishes.html", "shop/wishes.py"])
def test_a_new_flow_with_its_own_tests_and_a_vague_request_is_high(path, ticket):
    files = FileChange(path, 220), FileChange("shop/urls.py", 4), FileChange("tests/test_w.py", 80)
    assert scored(*files, ticket=ticket).tier == "high"


@pytest.mark.parametrize("file", [FileChange("locale/de.po", 900), FileChange("shop/a.py", 0, 900)])
def test_a_large_change_that_adds_no_code_is_still_checked(file):
    assert scored(file).tier == "medium"


BEHAVIOUR = """
converter.html templates/cart.html.erb theme/cart.scss analysis/pricing.ipynb infra/main.bicep
contracts/Token.move flake.nix bin/deploy bin/install k8s/app.yml Dockerfile docs/app.js
docs/index.html docs/conf.py documentation/search/index.py app/pricing/page.mdx
docs/pages/calculator.mdx src/assistant/prompts/support.md src/assistant/system.md
src/bot/tone.txt prompts/changelog.md docs/prompts/triage.md system_prompt.md AGENTS.md
docs/CLAUDE.md skills/pdf/SKILL.md skills/pdf/docs/forms.md .claude/commands/release.md
.cursor/rules/style.mdc .github/copilot-instructions.md .github/agents/triage.md
.github/prompts/plan.prompt.md plugins/shop/agents/buyer.md templates/notifications/notice.txt
Vendor/Profile.php app/Http/Controllers/Vendor/Orders/List.php vendor/views.py
vendor/templates/vendor/home.html src/pages/vendor/orders/list.tsx resources/views/vendor/a/b.php
app/third_party/crm/client.py src/dist/normal.js cmd/dist/build.go app/generated/page.tsx
src/agents/PLANNER.md templates/docs/letter.md vendor/dashboard/orders/index.tsx
vendor/shop/Http/Orders.php models/Pump.mo tools/image_gen.py app/models/user_generated.rb
src/llm/SUMMARIZE.md emails/WELCOME.md blog/templates/blog/mail.txt vendor/dashboard/orders/list.py
vendor/shop/handlers/order.go vendor/shop/orders/index.js
"""
NOT_BEHAVIOUR = """
README.md packages/api/README.zh-CN.md skills/README.md CHANGELOG.md packages/api/CHANGELOG.md
LICENSE LICENSE-MIT upgrading.md packages/api/ARCHITECTURE.md docs/guide/install.md docs/agents.md
docs/commands/serve.mdx doc/usage.txt src/content/docs/start.md source/tutorial.rst
_posts/2024-01-01-hello.md .changeset/brave-cats.md .github/ISSUE_TEMPLATE/bug.md
.github/pull_request_template.md specs/001-cart/plan.md docs/img/flow.svg public/payments/visa.svg
vendor/github.com/pkg/errors/errors.go api/vendor/golang.org/x/net/http2/frame.go
vendor/guzzlehttp/guzzle/src/Client.php vendor/bundle/ruby/gems/rack/lib/rack.rb
static/vendor/chart.js third_party/zlib/inflate.c node_modules/left-pad/index.js dist/index.js
vendor/mvdan.cc/sh/syntax/parser.go vendor/serde/src/lib.rs packages/api/MIGRATION_GUIDE.md
src/generated/client.ts src/routeTree.gen.ts poetry.lock
"""


@pytest.mark.parametrize("path", BEHAVIOUR.split())
def test_a_file_is_behaviour_unless_known_not_to_be(path):
    assert scored(FileChange(path, 85, 12)).tier == "medium"


@pytest.mark.parametrize("path", NOT_BEHAVIOUR.split())
def test_prose_images_and_other_peoples_code_are_low_at_any_size(path):
    assert scored(FileChange(path, 3000, 500)).tier == "low"


@pytest.mark.parametrize("path", ["cart.html", "cart.bicep", "cart.ipynb", "prompts/cart.md"])
def test_the_same_lines_score_no_less_than_in_javascript(path):
    assert scored(FileChange(path, 85)).score >= scored(FileChange("cart.js", 85)).score


@pytest.mark.parametrize(
    "path",
    [
        "shop/migrations/0002_drop_email.py",
        "drizzle/0007_drop_email.sql",
        "prisma/schema.prisma",
        "db/versions/1a2b_drop_email.py",
        "src/main/resources/db/V12__drop_email.sql",
        "src/main/resources/db/changelog/changes/drop-email.yaml",
        "conf/evolutions/default/3.sql",
        "Shop.Migrations/DropEmail.cs",
        "db/post_migrate/20240101_drop_email.rb",
        "db/schema.rb",
        "sql/000004_drop_email.up.sql",
        "deploy/drop_email.sql",
        "pb_migrations/1700000000_users.js",
        "Shop.xcdatamodeld/Shop.xcdatamodel/contents",
    ],
)
def test_one_line_of_a_common_tools_migration_is_medium(path):
    result = scored(FileChange(path, 1), ticket=TICKET)
    assert (result.tier, result.reasons[0].rule) == ("medium", "migrations")


def test_a_compiled_file_is_checked_though_it_has_no_lines():
    assert scored(FileChange("lib/resize.wasm")).tier == "medium"
    assert scored(FileChange("public/logo.png")).tier == "low"


def test_deleting_tests_counts_in_any_language_but_deleting_their_data_does_not():
    assert scored(FileChange("test/cart.bats", status=FileStatus.REMOVED)).tier == "medium"
    assert scored(FileChange("test/fixtures/cart.input", status=FileStatus.REMOVED)).tier == "low"


@pytest.mark.parametrize(
    ("ticket", "is_vague"),
    [
        ("修复运费。", True),
        ("送料を直してください", True),
        ("地址改变时重新计算运费并更新订单总额。" * 3, False),
        ("住所を変えたら送料と合計を計算し直す。" * 3, False),
        ("คำนวณค่าจัดส่งใหม่เมื่อลูกค้าเปลี่ยนที่อยู่" * 4, False),
    ],
)
def test_a_ticket_without_spaces_is_measured_by_its_length(ticket, is_vague):
    rules = [reason.rule for reason in scored(CODE, ticket=ticket).reasons]
    assert ("vague-ticket" in rules) == is_vague


def test_a_missing_ticket_adds_only_a_few_points():
    assert 0 < scored(CODE).score - scored(CODE, ticket=TICKET).score <= 5


@pytest.mark.parametrize(
    "extra",
    [
        FileChange("package-lock.json", 9000, 4000),
        FileChange("payments/yarn.lock", 9000),
        FileChange("api/shop_pb2.py", 3000),
        edit("api/client.go", "+// Code generated by oapi. DO NOT EDIT.", *["+x"] * 900),
        RENAME,
    ],
    ids=lambda file: file.path,
)
def test_lock_files_generated_files_and_pure_renames_change_nothing(extra):
    assert scored(CODE, extra, history={extra.path: FileHistory(9, 9, 9)}) == scored(CODE)


def test_a_generated_header_does_not_hide_a_sensitive_path():
    assert scored(edit("auth/keys.py", "+# @generated", "+OPEN = True")).tier == "medium"


def test_a_rename_matches_on_both_paths_and_counts_once():
    for pattern in ("a.py", "b.py", "shop/"):
        policy = with_rule(when={"paths": [pattern], "max_files": 1}, points=7)
        assert scored(RENAME, policy=policy).score == 7


def test_a_file_list_cut_short_is_high_and_says_so_first():
    result = scored(FileChange("README.md", 1), files_cut_short=True)
    assert result.tier == "high"
    assert "cut the file list short" in result.reasons[0].text


def test_a_record_of_bugs_raises_the_score_and_names_the_file():
    result = scored(CODE, history={CODE.path: FileHistory(changes=10, bugs=4)})
    assert result.score > scored(CODE).score
    assert "cart.py had 4 bugs in 10 changes" in [reason.text for reason in result.reasons]


@pytest.mark.parametrize("points", [-100, 5, 100])
def test_the_reasons_add_up_to_a_score_within_the_scale(points):
    result = scored(CODE, policy=with_rule(when={"min_files": 1}, points=points))
    assert 0 <= result.score <= 100
    assert sum(reason.points for reason in result.reasons) == pytest.approx(result.score)


def test_the_riskiest_changes_do_not_tie():
    policy = with_rule(when={"min_files": 1}, points=100)
    larger = replace(CODE, additions=400)
    assert scored(larger, policy=policy).score > scored(CODE, policy=policy).score


def test_of_two_equal_risks_the_quicker_check_comes_first():
    assert scored(CODE).priority > scored(CODE, FileChange("README.md", 100)).priority


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ({"paths": ["/shop/**"]}, {"paths": ["shop/**", "!cart.py"]}),
        ({"kinds": ["source"]}, {"paths": ["shop/"], "except_kinds": ["source"]}),
        ({"min_lines": 45, "max_lines": 45}, {"min_lines": 46}),
        ({"labels": ["urgent", "other"]}, {"labels": ["urge"]}),
        ({"agents": ["*"]}, {"agents": ["codex"]}),
        ({"repositories": ["acme/shop"]}, {"repositories": ["other.example/acme/shop"]}),
        ({"phrases": ["c++ cart"]}, {"phrases": ["car"]}),
        ({"signals": ["code_without_tests"]}, {"signals": ["code_with_tests"]}),
        ({"any": [{"min_files": 2}, {"max_files": 1}]}, {"any": [{"min_files": 2}]}),
        ({"all": [{"max_files": 1}]}, {"all": [{"min_files": 2}, {"max_files": 1}]}),
        ({"not": {"min_files": 2}}, {"not": [{"min_files": 2}, {"max_files": 1}]}),
    ],
)
def test_a_rule_applies_only_when_its_condition_holds(holds, fails):
    facts = {"title": "C++ Cart", "labels": ("Urgent",), "repository": "git.example/acme/shop"}
    for when, tier in ((holds, "high"), (fails, "medium")):
        assert scored(CODE, policy=with_rule(when=when, lowest_tier="high"), **facts).tier == tier


def test_a_rule_that_is_switched_off_does_nothing():
    policy = with_rule(when={"min_files": 1}, points=50, enabled=False)
    assert scored(RENAME, policy=policy).score == 0


def test_a_fix_is_told_by_whole_words():
    assert is_fix("fix(cart): round the total")
    assert not is_fix("Add a prefix to fixtures")


@pytest.mark.parametrize(
    "path",
    [
        "db/migrations_v2/add_notes.py",
        "alembic_tenants/versions/add_notes.py",
        "db/patches/add_notes.sql",
        "sql/updates/add_notes.sql",
        "db/scripts/Script0001.sql",
        "mod/shop/db/upgrade.php",
        "addons/shop/upgrades/17.0.1/pre-notes.py",
        "shop/patches/v14_0/add_notes.py",
    ],
)
def test_a_short_migration_in_a_less_usual_folder_is_checked(path):
    assert scored(FileChange(path, 3)).tier == "medium"
