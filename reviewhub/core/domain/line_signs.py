"""What a changed line can be about, and the patterns that show it, in RE2's syntax."""

from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.secret_literals import KNOWN_SHAPES, SECRET_NAME


class Topic(StrEnum):
    SECRET_LITERAL = "secret_literal"
    SECRETS = "secrets"
    PERMISSIONS = "permissions"
    MONEY = "money"
    RAW_SQL = "raw_sql"
    RAW_HTML = "raw_html"
    SHELL_CALL = "shell_call"
    DELETES_DATA = "deletes_data"
    SWALLOWED_ERROR = "swallowed_error"
    TIME_ZONES = "time_zones"
    ROUTES = "routes"
    FLAGS = "flags"


# For the others, taking the line out takes the risk out.
MATTERS_WHEN_REMOVED = frozenset({Topic.PERMISSIONS, Topic.MONEY, Topic.ROUTES, Topic.FLAGS})


@dataclass(frozen=True, slots=True)
class Sign:
    topic: Topic
    pattern: str
    # A line that also matches this is passed over.
    unless: str = ""
    # What the next line of code must match.
    then: str = ""
    # Extensions, where the pattern means this in some languages only.
    only_in: tuple[str, ...] = ()
    # Otherwise, strings with spaces in them are taken for prose and left out.
    reads_strings: bool = False


_SHELL = ("sh", "bash", "zsh", "")
_SQL_VERB = (
    r"(SELECT\s.*\sFROM\s|SELECT\s+(\*|DISTINCT\b|COUNT\()|INSERT\s+(OR \w+ )?INTO\s"
    r"|UPDATE\s+\S+\s+SET\s|DELETE\s+FROM\s)"
)
_SUM = (
    r"(?:\b|_)(?:price|cents|subtotal|tax|vat|fee|discount|refund|payout|salary)(?:s|_\w+)?\b"
    r"|[a-z](?:Price|Cents|Subtotal|Tax|Fee|Discount|Refund|Payout)s?\b"
    r"|\b(?:price|tax|vat|fee|discount|refund)[A-Z]\w*"
    r"|(?i:(?:invoice|order|payment|charge|cart|account|wallet)[_.]?(?:total|amount|balance))\b"
)
_GIVES_UP = r"(return( (None|null|nil|undefined|false|False|\[\]|\{\}))?|continue|pass|nil|\.\.\.)"
_BROAD_EXCEPT = r"^except( \(?(Base)?Exception\)?( as \w+)?)?:"
_PLACEHOLDER = (
    r"(?i)example|sample|dummy|fake|placeholder|change[_-]?me|your[_-]|xxxx|\*\*\*|\.\.\.|redacted"
)

SIGNS = (
    Sign(Topic.SECRET_LITERAL, KNOWN_SHAPES, unless="EXAMPLE|xxxx|XXXX", reads_strings=True),
    Sign(
        Topic.SECRET_LITERAL,
        r"\w://[^\s/:@]*:[^\s/@${}<%]{6,}@",
        unless=_PLACEHOLDER + r"|@(localhost|127\.0\.0\.1|\w+[:/])|:password@",
        reads_strings=True,
    ),
    # A value with a digit and a letter in it. Names of fields and variables seldom have both.
    Sign(
        Topic.SECRET_LITERAL,
        SECRET_NAME + r"""["']?\]?\s*(:=|=>|[:=])\s*["']([\w+/!@#%^&*=.-]{6,}\d|\d[\w+/-]{6,})"""
        r"""[\w+/!@#%^&*=.-]*["']""",
        unless=_PLACEHOLDER + r"""|[:=]\s*["'](?-i:[\d.]+|[A-Z_]+\d?[A-Z_]*)["']"""
        r"""|["'](--|#[\da-f]{3,8}["'])|csrf""",
    ),
    Sign(
        Topic.SECRET_LITERAL,
        rf"^(export |ENV |- )?[\w.-]*{SECRET_NAME}(=|: | = )[\w+/!@#%^&*-]{{6,}}\d[\w+/=!@#%-]*$",
        unless=_PLACEHOLDER + r"|[:=] ?\d+$",
        only_in=(*_SHELL, "env", "yml", "yaml", "properties", "ini", "cfg", "conf", "npmrc"),
    ),
    # "Token" alone is also a unit of text, a parser's word and a design value.
    Sign(
        Topic.SECRETS,
        r"(?i)((access|refresh|auth|bearer|api|session|oauth|reset|jwt|bot|github)_?token"
        r"|api_?key|(client|webhook|signing|jwt|app|shared)_?secret|(secret|private|signing)_?key"
        r"|password(_?(hash|digest))?)\b"
        r"""(["']?\]?\s*(=[^>]|!=|:=)|["']?\s*[,)\]]|["']?: *[\w.]+[.(\[])""",
        unless=r"""(?i)(type|name|id|for|autocomplete)=["'{]|(show|has|is|forgot)_?(password|api)"""
        r"""|useState|^["']?\w+["']?,$|\b[t_]\(["']|(?-i:["']Password["'])"""
        r"""|/\w*(token|password)["']""",
    ),
    Sign(
        Topic.SECRETS,
        r"""["'`]Bearer (["'`]|[$#]?\{|%[sv]|\$\w)|(?i:["']authorization["']\s*[\]:,)=])"""
        r"|Authorization: (Bearer|Basic|token) [$#{]",
        reads_strings=True,
    ),
    Sign(
        Topic.SECRETS,
        r"(?i:\b(jwt|jsonwebtoken|bcrypt|argon2|hmac|keyring|keytar)\.\w+\()|\bJwts\.|\bFernet\("
        r"|\b(createHmac|password_(hash|verify)|(check|make|set)_password|has_secure_password)\b"
        r"|(?i:(storage\.setItem|cookies?\.set|set_?cookie)\(.*(token|secret|jwt)\b)"
        r"|(?i:\b(save|store|persist|revoke|rotate)_?(token|secret|credential)s?\()"
        r"|(?i:env)\w*(\.\w+)?[.(\[][\"']?[A-Z_]*(SECRET|_TOKEN|PASSWORD|API_KEY)\b",
    ),
    Sign(
        Topic.PERMISSIONS,
        r"@(\w+\.)?(\w*(login|permission|auth|admin|staff_member|roles?|jwt)_required"
        r"|requires?_(auth|admin|role|permission|login)\w*|user_passes_test|csrf_exempt"
        r"|(Pre|Post)Authorize|Secured|RolesAllowed|PermitAll|UseGuards|Roles)\b|@(can|cannot) ?\("
        r"|^\[(Authorize|AllowAnonymous)\b|#\[IsGranted|\b(Login|Permission)RequiredMixin\b"
        r"|\b(permission|authentication)_classes\b|\b(permitAll|hasAuthority|hasAnyRole)\("
        r"|(?i:\b(has|check|require|ensure|verify|assert)_?"
        r"(perms?|permissions?|roles?|access|admin|auth|owner(ship)?)[(?!])"
        r"|\b(IsInRole|RequireAuthorization|denyAccessUnlessGranted|isGranted|current_user_can)\("
        r"|\b(requireAuth|requireAdmin|isAuthenticated|ensureLoggedIn),.*\)"
        r"|^authorize[! (]|[.>]authorize!?\(|\b(policy_scope|skip_authorization)\b"
        r"|\b(can|cannot)\?[ (]|\bGate::|->(can|cannot)\(|middleware\(\[?['\"](auth|can:)"
        r"|before_action :\w*(authenticat|authoriz|require_(login|admin|user)|admin)"
        r"|\b(permissions|roles|scopes)\.(includes|include\?|[cC]ontains|has)\("
        r"|\bDepends\(\w*(current_\w*user|auth|admin|permission)",
    ),
    Sign(
        Topic.PERMISSIONS,
        r"(\b(if|unless|elif|return)\b|&&|\|\|).*"
        r"((?i:\bis_?(admin|staff|superuser|owner|authenticated|authori[sz]ed))\b"
        r"|\.(admin|owner|staff|superuser)\?"
        r"|(?i:(user|member|membership|account|session)\??(\.|->)role) *(!=|==|in |not in ))",
    ),
    # Whether it is the user's own.
    Sign(
        Topic.PERMISSIONS,
        r"(?i)\b(if|unless)\b.*(\.|->)(owner|user|author|tenant)(_?id)? !==? "
        r"\$?(\w+(\.|->))?(current_?)?user\b",
    ),
    # Turning someone away.
    Sign(
        Topic.PERMISSIONS,
        r"\b(raise|throw|throw new) (\w+(\.|::))*(PermissionDenied|Forbidden|Unauthorized"
        r"|NotAuthorized|AccessDenied)|\bthrow .*\b(FORBIDDEN|UNAUTHORIZED)\b"
        r"|\b(abort|[sS]tatus|sendStatus)\(40[13]\b"
        r"|\bstatus(_code)?(=|: )(40[13]\b|:(forbidden|unauthorized)|status\.HTTP_40[13])"
        r"|\bhead :(forbidden|unauthorized)|\b(HttpResponseForbidden|Forbid)\("
        r"|[(,] ?http\.Status(Forbidden|Unauthorized)|\(StatusCode::(FORBIDDEN|UNAUTHORIZED)",
    ),
    Sign(
        Topic.PERMISSIONS,
        r"(?i)^((grant|revoke) .* (to|from) |(create|alter|drop) policy )|row level security",
        only_in=("sql",),
    ),
    # Arithmetic on a sum, or a call that moves money. Showing a price is neither.
    Sign(
        Topic.MONEY,
        rf"""({_SUM})["']?[\])]* ([-+*/]=?|//) [\w($@]|[\w)\]] ([-+*/]=?|//) [\w.($@>]*({_SUM})""",
        unless=r"""["'`] \+ |\+ ["'`]""",
    ),
    # Decimal types have methods in place of operators.
    Sign(Topic.MONEY, rf"({_SUM})(\(\))?\.(multiply|divide|subtract|times|minus|plus|Mul|Div)\("),
    Sign(
        Topic.MONEY,
        r"(?i:\b(stripe|braintree|paypal|adyen)(\.|::|->)\w+(\.|::|->)[\w.:>-]+\()"
        r"|(?i:\b(create|issue|process|capture)_?(charge|refund|payout|payment|invoice)\w*[(!])"
        r"|(\.|->)(?i:refund|charge)!?\(|\bMoney\.(new|of|from_\w+)\(",
    ),
    Sign(Topic.RAW_SQL, rf"""(^|["'`]\s*){_SQL_VERB}""", reads_strings=True),
    Sign(
        Topic.RAW_SQL,
        r"""(?i)\b(execute|exec|query|prepare)\w*\((ctx, )?[f$@]?["'`]+\s*"""
        r"(select|insert|update|delete)\s"
        r"""|\.(where|order|joins|having|group)\("[^"]*#\{""",
        reads_strings=True,
    ),
    Sign(
        Topic.RAW_SQL,
        r"\b(RawSQL|find_by_sql|exec_query|Arel\.sql|(From|Execute)SqlRaw\w*|createNativeQuery"
        r"|(where|select|orderBy|having)Raw|DB::(raw|statement|unprepared)|mysqli?_query"
        r"|(objects|knex|sql)\.raw|(cursor|connection)\.execute)\(|\$(query|execute)Raw",
    ),
    Sign(
        Topic.RAW_HTML,
        r"\bdangerouslySetInnerHTML\b|\.(inner|outer)HTML\s*\+?=([^=]|$)|\bv-html=|\{@html "
        r"|\b(insertAdjacentHTML|document\.write|mark_safe|Markup|Html\.Raw|template\.HTML"
        r"|bypassSecurityTrustHtml|HtmlString|PreEscaped)\(|\.html_safe\b|<%=(=| *raw\b)"
        r"|\| ?(safe|raw) ?(\}\}|\|)|\{!!.*!!\}|autoescape (off|false)|th:utext|\[innerHTML\]=",
        # Fixed text cannot carry anyone's input.
        unless=r"""HTML\s*=\s*('[^']*'|"[^"]*"|`[^`$]*`);?$""",
        reads_strings=True,
    ),
    Sign(Topic.RAW_HTML, r"<%- |\{\{\{", unless="include", only_in=("ejs", "hbs", "mustache")),
    Sign(
        Topic.SHELL_CALL,
        r"\bsubprocess\.(run|call|check_call|check_output|Popen|getoutput)\(|\bshell ?= ?True"
        r"|\bos\.(system|popen|exec[lv]\w*)\(|\bcreate_subprocess_(shell|exec)\("
        r"|\b(execSync|execFile|execFileSync|spawnSync|execa|child_process\.\w+|Bun\.spawn)\("
        r"|\bexec\.Command(Context)?\(|\bProcessBuilder\(|getRuntime\(\)\.exec\("
        r"|\bProcess\.(Start|spawn)\(|\bProcessStartInfo\b|\b(Open3\.\w+|IO\.popen)\b"
        r"|\b(shell_exec|passthru|proc_open)\(",
    ),
    Sign(
        Topic.SHELL_CALL,
        r"(^|[ (=!])(system|exec|spawn)\(|%x[({]",
        unless=r"\b(def|function) ",
        only_in=("rb", "rake", "php", "js", "mjs", "cjs", "ts"),
    ),
    Sign(Topic.SHELL_CALL, r"(^|= )`[^`]+`", only_in=("rb", "rake"), reads_strings=True),
    Sign(Topic.SHELL_CALL, r"\bCommand::new\(", unless=r"clap|\.about\(", only_in=("rs",)),
    # A script is all shell calls, so only running text as code is worth a word.
    Sign(Topic.SHELL_CALL, r"^eval |\b(curl|wget) .*\| *(sudo )?(ba)?sh\b", only_in=_SHELL),
    Sign(
        Topic.DELETES_DATA,
        r"\b(DELETE\s+FROM|TRUNCATE\s+TABLE|DROP\s+(TABLE|COLUMN|DATABASE|SCHEMA))\s"
        r"""|(?i:["'`](delete from \S+ where|drop table|truncate table) )""",
        reads_strings=True,
    ),
    Sign(
        Topic.DELETES_DATA,
        r"(?i)^(delete\s+from|truncate)\s|\bdrop\s+(table|column|database|schema)\s",
        only_in=("sql",),
    ),
    # A map's `delete(key)` and a widget's `destroy()` lose nothing that is stored.
    Sign(
        Topic.DELETES_DATA,
        r"(\.|::|->)((destroy|delete)_(all|by|many|one|objects?)|delete(Many|One|All|ById|Object)"
        r"|findByIdAndDelete|forceDelete|ExecuteDelete(Async)?|DeleteObjects?|flush(all|db))\b"
        r"|\b(db|DB|tx|session|repo|\w+Repository|prisma\.\w+)\.(delete|Delete)\("
        r"|\b_?(db|context|dbContext)\.\w+\.Remove(Range)?\(|\bdiesel::delete\("
        r"|\b(drop_table|drop_column|remove_column|dropColumn|dropTable|DeleteModel|RemoveField)\b"
        r"|\b(shutil\.rmtree|os\.RemoveAll|FileUtils\.rm_rf?|remove_dir_all|Directory\.Delete"
        r"|deleteRecursively|rimraf)\b|\b(rm|rmSync)\(.*recursive",
        unless=r"(?i)te?mp|cache",
    ),
    Sign(Topic.DELETES_DATA, r"(\.|->)delete\(\)", only_in=("py", "php")),
    Sign(Topic.DELETES_DATA, r"(\.|&:)destroy!?($|[ )])", only_in=("rb", "rake")),
    Sign(
        Topic.DELETES_DATA,
        r"\brm +-\w*[rR]|\baws s3 rm\b|\bdropdb\b",
        unless=r"(?i)te?mp|cache|build|dist|node_modules|/var/lib/apt",
        only_in=_SHELL,
    ),
    # Catching one named error is a decision; catching all of them and going on hides faults.
    Sign(Topic.SWALLOWED_ERROR, _BROAD_EXCEPT + "$", then=f"^{_GIVES_UP}$"),
    Sign(Topic.SWALLOWED_ERROR, r"\bcatch ?(\(.*\))? ?\{?$", then=rf"^(\{{? ?\}}|{_GIVES_UP};?$)"),
    Sign(
        Topic.SWALLOWED_ERROR,
        r"^rescue( (StandardError|Exception))?( => \w+)?$",
        then=rf"^(end|false|{_GIVES_UP})$",
    ),
    Sign(Topic.SWALLOWED_ERROR, r"\.catch\(\(?\w*\)? ?=> ?\{$", then=r"^\}"),
    Sign(Topic.SWALLOWED_ERROR, r"\berr != nil \{$", then=r"^(\}|return nil|continue)$"),
    Sign(
        Topic.SWALLOWED_ERROR,
        rf"{_BROAD_EXCEPT} {_GIVES_UP}$|\bsuppress\((Base)?Exception\)|\brescue nil\b"
        r"|\bcatch ?(\([^)]*\))? ?\{\s*\}|\.catch\(\(?\w*\)? ?=> ?(\{\s*\}|null|undefined)\)"
        r"|^_ = err$|\bErr\(_\w*\) => (\{\s*\}|\(\))|\berror_reporting\(0\)"
        r"|(?i:\bwhen others then null)",
    ),
    Sign(Topic.SWALLOWED_ERROR, r"^_ = [\w.]+\(", unless=r"Close|Rollback", only_in=("go",)),
    Sign(Topic.SWALLOWED_ERROR, r"\)\.ok\(\);$", unless="^let |=", only_in=("rs",)),
    Sign(Topic.SWALLOWED_ERROR, r"\|\| *(true|:)$|^set \+e\b", only_in=_SHELL),
    # Converting between zones, or dropping one. Asking for the time in UTC is neither.
    Sign(
        Topic.TIME_ZONES,
        r"\b(ZoneInfo|pytz\.\w+|astimezone|make_(aware|naive)|tz_(convert|localize)|utcnow"
        r"|utcfromtimestamp|getTimezoneOffset|(utcToZoned|toZoned|fromZoned)Time|zonedTimeToUtc"
        r"|setZone|LoadLocation|ZoneId\.\w+|atZone|withZoneSameInstant|TimeZone\.get\w+"
        r"|TimeZoneInfo\.\w+|To(Local|Universal)Time|DateTimeZone|setTime[zZ]one|with_timezone"
        r"|date_default_timezone_set)\(|\.(in_time_zone|use_zone|utc_offset)\b|\.tz\("
        r"|\btzinfo ?= ?None|\btimeZone: *[\w\"']+[\"',.]|\bTime\.zone ?= |(?i:\bat time zone\b)",
    ),
    Sign(
        Topic.ROUTES,
        r"""^@\w+\.(route|get|post|put|patch|delete|websocket)\((["'](/|["'])|$)"""
        r"""|^(app|\w*[rR]outer|server|fastify|routes)\.(get|post|put|patch|delete|all)\(["'`]/"""
        r"""|\.(HandleFunc|Handle|GET|POST|PUT|PATCH|DELETE|route)\(["'](\w+ )?/"""
        r"|^@((Get|Post|Put|Patch|Delete|Request)Mapping\b|(Get|Post|Put|Patch|Delete|Path)\()"
        r"|^\[(Http(Get|Post|Put|Patch|Delete)\b|Route\()|\.Map(Get|Post|Put|Patch|Delete)\("
        r"|\bRoute::(get|post|put|patch|delete|resource|apiResource)\(|<Route .*path="
        r"""|^#\[(get|post|put|patch|delete|Route)\(["']"""
        r"|^export (async function|function|const) (GET|POST|PUT|PATCH|DELETE)\b",
        reads_strings=True,
    ),
    Sign(Topic.ROUTES, r"""^(re_)?path\(r?["']|^router\.register\(""", only_in=("py",)),
    Sign(Topic.ROUTES, r"""^\w+\.(Get|Post|Put|Patch|Delete)\("/.*, """, only_in=("go",)),
    Sign(
        Topic.ROUTES,
        r"""^((get|post|put|patch|delete|match) ["':]|resources? :)""",
        only_in=("rb",),
    ),
    # Of a command line, and feature flags.
    Sign(
        Topic.FLAGS,
        r"""\b(add_argument|addOption|[oO]ption|requiredOption|opts\.on)(<\w+>)?\(.*["']--?\w"""
        r"|\b(click|typer)\.[oO]ption\(|\b(p?flag|Flags\(\))\.(String|Bool|Int|Duration)\w*\("
        r"|^#\[(arg|clap)\(.*\b(long|short)\b"
        r"|\b(Flipper\.(enabled?|disable)|Feature(\.enabled|::active)|(flag|switch)_is_active)\b"
        r"|(?i:\b(is_?feature_?(flag_?)?enabled|use_?feature_?flag\w*|bool_?variation)\()",
        reads_strings=True,
    ),
    Sign(Topic.FLAGS, r"^(-\w ?\| ?)?--[a-z][\w-]*(=\*)?\)", only_in=_SHELL),
)
