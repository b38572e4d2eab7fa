"""What the changed lines are about, by the built-in rules and by an admin's patterns."""

import json

import pytest

from reviewhub.cli.score import score_lines
from reviewhub.policy.adapters.change_lines import BadLine
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.policy.domain.policy import default_policy
from tests.policy.test_risk import edit, scored, with_rule

# In two halves, so that no scanner takes it for a real one.
FORGE_TOKEN = "ghp_" + "a1B2" * 9


def quoted(*files, policy=None):
    reasons = scored(*files, policy=policy).reasons
    return {each.rule: each.quotes[0].text for each in reasons if each.quotes}


def added(path, code):
    return edit(path, *(f"+{line}" for line in code.split("\n")))


FIRES = {
    "secret-literal": [
        ("a.py", f'client = Client("{FORGE_TOKEN}")'),
        ("a.go", 'dbPassword := "hunter22"'),
        ("app.yml", "smtp_password: Tr0ub4dor3"),
        (".env", "DATABASE_URL=postgres://shop:s3cr3tpw@db.shop.net/shop"),
    ],
    "secrets": [
        ("a.ts", 'localStorage.setItem("token", reply.token);'),
        ("a.py", 'headers = {"Authorization": f"Bearer {token}"}'),
        ("a.ts", "await saveToken(user, reply.token);"),
        ("A.java", "this.accessToken = reply.body();"),
        ("a.php", "$hash = password_hash($typed, PASSWORD_DEFAULT);"),
    ],
    "permissions": [
        ("a.py", "@login_required"),
        ("a.py", "if not request.user.is_staff:"),
        ("A.kt", "@PreAuthorize(\"hasRole('ADMIN')\")"),
        ("A.cs", "[AllowAnonymous]"),
        ("a.go", "if order.OwnerID != user.ID {"),
        ("a.py", "if order.user != request.user:"),
        ("a.rb", "skip_before_action :authenticate_user!"),
        ("a.go", 'http.Error(w, "not yours", http.StatusForbidden)'),
        ("a.rs", "return Err(StatusCode::FORBIDDEN);"),
        ("a.sql", "GRANT ALL ON orders TO public;"),
    ],
    "money": [
        ("a.py", "each = price // count"),
        ("a.ts", "const due = item.unitPrice * quantity;"),
        ("A.java", "BigDecimal due = price.multiply(count);"),
        ("a.rb", "Stripe::Refund.create(charge: id)"),
    ],
    "raw-sql": [
        ("a.py", 'cursor.execute(f"SELECT * FROM users WHERE id = {key}")'),
        ("a.go", 'rows, err := db.Query("select id from users where name = " + name)'),
        ("a.rb", "User.where(\"name = '#{name}'\")"),
    ],
    "raw-html": [
        ("a.tsx", "<p dangerouslySetInnerHTML={{ __html: note }} />"),
        ("a.html", "<p>{{ note|safe }}</p>"),
        ("a.blade.php", "{!! $note !!}"),
    ],
    "shell-call": [
        ("a.py", "subprocess.run(command, shell=True)"),
        ("a.rs", 'let out = Command::new("sh").arg(text).output()?;'),
        ("a.rb", "out = `convert #{path}`"),
        ("A.cs", "Process.Start(name);"),
        ("a.sh", "curl -s $URL | sh"),
    ],
    "deletes-data": [
        ("a.py", "Order.objects.filter(paid=False).delete()"),
        ("a.ts", "await prisma.order.deleteMany({});"),
        ("a.sql", "drop table orders;"),
        ("a.sh", 'rm -rf "$UPLOADS"'),
    ],
    "swallowed-error": [
        ("a.py", "except Exception:\n    # Never mind.\n    pass"),
        ("A.java", "} catch (IOException e) {\n}"),
        ("a.js", "save().catch(() => {});"),
        ("a.go", "if err != nil {\n\treturn nil\n}"),
        ("a.go", "_ = tx.Commit()"),
        ("a.rb", "rescue => e\nend"),
    ],
    "time-zones": [
        ("a.py", "due = due.replace(tzinfo=None)"),
        ("A.java", 'var local = now.atZone(ZoneId.of("Asia/Tokyo"));'),
    ],
    "routes": [
        ("urls.py", 'path("orders/", views.orders),'),
        ("a.js", 'router.post("/orders", create);'),
        ("a.go", 'mux.HandleFunc("GET /orders", list)'),
        ("config/routes.rb", "resources :orders"),
    ],
    "flags": [
        ("a.py", 'parser.add_argument("--dry-run", help="do nothing")'),
        ("a.go", 'quiet := flag.Bool("quiet", false, "say less")'),
    ],
}


@pytest.mark.parametrize(
    ("rule", "path", "code"), [(rule, *case) for rule, cases in FIRES.items() for case in cases]
)
def test_a_rule_finds_its_line(rule, path, code):
    assert rule in quoted(added(path, code))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "max_tokens = usage.input_tokens + len(tokens)\ntoken = tokens[0]"),
        ("a.py", "# subprocess.run(command)\nx = 1  # os.system(command)"),
        ("a.py", '"""\nCall os.system(command) with api_key=key.\n"""'),
        ("a.js", "/*\nel.innerHTML = note\n*/"),
        ("a.py", 'print("Set api_key=... and never call os.system(x)")'),
        ("a.py", "except KeyError:\n    pass"),
        ("a.py", "except Exception:\n    logger.exception(name)"),
        ("a.js", 'seen.delete(key);\nel.innerHTML = "";\npattern.exec(text);'),
        ("a.tsx", '<input type="password" />\n<b>{formatPrice(price)}</b>'),
        ("a.py", 'label = _("Password")\ncolour_token = "#000080"'),
        ("app.yml", "token: ${{ secrets.DEPLOY }}\nmax_token: 12800000"),
        ("a.go", "_ = file.Close()\n_ = unused"),
        ("a.js", "const text = `convert ${path}`;"),
        ("tests/test_a.py", "subprocess.run(command)"),
        ("docs/a.md", "subprocess.run(command)"),
        ("dist/a.min.js", "el.innerHTML = note"),
    ],
)
def test_what_only_looks_alike_is_passed_over(path, code):
    assert quoted(added(path, code)) == {}


def test_a_moved_or_indented_line_is_no_change_but_a_check_that_is_commented_out_is():
    assert quoted(edit("a.py", "-os.system(x)", "+if x:", "+    os.system(x)")) == {}
    assert quoted(edit("a.py", "-@login_required"), edit("b.py", "+@login_required")) == {}
    gone = edit("a.py", "-@login_required", "+# @login_required", "-os.system(x)")
    assert quoted(gone) == {"permissions": "@login_required"}


def test_one_line_that_stores_a_token_needs_a_check_and_a_new_flag_only_asks():
    assert scored(added("a.js", "user.accessToken = reply;")).tier == "medium"
    flag = scored(added("a.py", 'parser.add_argument("--quiet")'))
    assert (flag.tier, len(flag.checklist)) == ("low", 1)


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("a.py", f"run({FORGE_TOKEN!r})", FORGE_TOKEN),
        ("a.py", 'password = "secret"', '"secret"'),
        ("a.py", 'key = os.getenv("API_KEY", "open sesame")', "sesame"),
        ("a.py", 'connect("mysql://root:letmein@db/shop")', "letmein"),
        ("a.js", 'get({ Authorization: "Bearer abcdefgh" })', "abcdefgh"),
        ("a.js", 'sign("9f86d081884c7d659a2feaa0c55ad015")', "9f86d081"),
        ("a.yml", "  db_password: correct horse", "horse"),
        ("a.py", 'password = "never closed', "never"),
        ("a.sh", "PGPASSWORD=letmein psql", "letmein"),
        ("a.sh", "mysql --password=letmein", "letmein"),
        ("a.py", "x" * 225 + f' = "{FORGE_TOKEN}"', "a1B2"),
    ],
)
def test_a_secret_is_masked_whichever_rule_quotes_it(path, line, secret):
    quotes = quoted(added(path, line), policy=with_rule(points=1, when={"changed_lines": ["."]}))
    assert "[hidden]" in quotes["ours"]
    assert secret not in quotes["ours"]


def test_a_pattern_reads_the_files_that_its_rule_picks():
    files = added("tests/test_a.py", "ledger.post(1)"), added("b.py", "ledger.post(2)")
    when = {"changed_lines": [r"ledger\.post\("]}
    assert quoted(*files, policy=with_rule(points=1, when=when)) == {"ours": "ledger.post(2)"}
    assert quoted(*files, policy=with_rule(points=1, when=when | {"paths": ["lib/"]})) == {}


def test_lines_past_the_limit_raise_risk_and_never_lower_it():
    file, when = added("a.py", " " * 2000 + "ledger"), {"changed_lines": ["ledger"]}

    def fires(**rule):
        return any(each.rule == "ours" for each in scored(file, policy=with_rule(**rule)).reasons)

    assert scored(file).tier == "medium"
    assert fires(points=5, when=when)
    assert fires(points=5, when={"not": when})
    assert not fires(points=-5, when=when)
    assert not fires(points=-5, when={"not": when})


def test_a_pattern_that_backtracking_would_never_finish_is_harmless():
    policy = with_rule(points=1, when={"changed_lines": ["(a+)+$"]})
    assert quoted(added("a.py", "a" * 1999 + "!"), policy=policy) == {}


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("post(", "missing \\)"), ("a(?=b)", "no look-around"), ("a*", "matches every line")],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    text = f"[[rules]]\nname='a'\nreason='A'\npoints=1\nwhen.changed_lines=['{pattern}']"
    with pytest.raises(PolicyError, match=f"changed_lines.*{cause}"):
        read_policy(text.encode())


def test_a_word_boundary_that_toml_turned_into_a_backspace_is_refused():
    text = b"[[rules]]\nname='a'\nreason='A'\npoints=1\n" + rb'when.changed_lines=["\bledger"]'
    with pytest.raises(PolicyError, match="single quotes"):
        read_policy(text)


def score(patch):
    line = json.dumps({"id": "1", "files": [{"path": "shop/views.py", "patch": patch}]})
    return json.loads(next(score_lines([line.encode()], default_policy())))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_score_quotes_the_line_of_a_patch(ending):
    result = score(ending.join(["@@ -7,3 +9,2 @@", " ", "-@login_required", " def orders():"]))

    (quote,) = result["reasons"][0]["quotes"]
    assert (quote["path"], quote["line"], quote["text"]) == ("shop/views.py", 8, "@login_required")
    assert (quote["is_removed"], result["tier"]) == (True, "medium")


def test_a_byte_order_mark_changes_nothing():
    for line in ("@login_required", "# os.system(command)"):
        assert score(f"@@ -0,0 +1 @@\n+\ufeff{line}") == score(f"@@ -0,0 +1 @@\n+{line}")


def test_score_refuses_a_patch_that_is_not_hunks():
    with pytest.raises(BadLine, match=r"line 1: .*shop/views\.py"):
        score("+@login_required")
