"""Classifying and matching file paths. A file counts as behaviour unless known not to be."""

import re
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache

from pathspec import GitIgnoreSpec

_TEST = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e|cypress|testdata|androidtest|[^/]*\.tests)/"
    r"|(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](tests?|spec)\.\w+$|\.feature$"
)
# Matched with its capitals, so that `Latest.java` is no test.
_TEST_CLASS = re.compile(r"(Tests?|Spec)\.(java|kt|scala|groovy|cs|swift|php|m)$")
_TEST_DATA = re.compile(
    r"(^|/)(testdata|(__)?fixtures(__)?|golden|snapshots)/"
    r"|\.(md|markdown|txt|log|golden|expected|approved|out|stdout|stderr|diff|patch|bin|gz|zip)$"
)
_NOT_MUTATED = re.compile(r"\.(mdc?|markdown|txt|prompty?|ipynb)$|(^|/)[^./]+$")
_MEDIA = re.compile(
    r"\.(a?png|jpe?g|gif|webp|avif|svg|ico|icns|bmp|tiff?|heic|psd|sketch|drawio|excalidraw"
    r"|woff2?|[ot]tf|eot|mp[34]|m4[av]|mov|webm|ogg|wav|flac|pdf)$"
)
_MARKUP = re.compile(
    r"\.(x?html?|erb|haml|slim|jinja2?|j2|njk|twig|hbs|handlebars|mustache|ejs|pug|liquid|h?eex"
    r"|cshtml|razor|aspx|jsp|ftl|gohtml|tmpl|tpl|mjml|mdx|xaml|storyboard|xib|css|s[ac]ss|less"
    r"|styl)$|(^|/)res/layout[^/]*/|(^|/)(templates?|pages|views)/.*\.(md|txt)$"
)
_CONFIG = re.compile(
    r"\.(ya?ml|toml|json[c5l]?|ini|cfg|conf|properties|env|xml|plist|tfvars|[ct]sv)$"
    r"|(^|/)\.[^/]+$|\.config\.[cm]?[jt]s$"
    r"|(^|/)(dockerfile[^/]*|makefile|procfile|codeowners|settings\.py|conf(ig)?\.(py|[jt]s))$"
)
_TRANSLATION = re.compile(
    r"\.(pot?|xli?ff?|strings|arb)$|(^|/)res/values-[a-z]{2,3}(-r[a-z]{2})?/strings\.xml$"
    r"|(^|/)(locales?|i18n|translations)/.*\.(json|ya?ml|properties)$"
)
_LOCK = re.compile(
    r"\.(lock|lockb|lockfile)$|(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml"
    r"|packages\.lock\.json|package\.resolved|go\.sum|go\.work\.sum|\.terraform\.lock\.hcl"
    r"|pylock\.toml)$"
)
_CI = re.compile(
    r"^\.(github|gitea|forgejo)/(workflows|actions)/|^\.(circleci|buildkite|woodpecker|ci)/"
    r"|^\.gitlab/ci/|(^|/)jenkinsfile$|(^|/)(\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus"
    r"|\.?appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$"
)
_DEPENDENCIES = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|setup\.py|pipfile|gemfile|go\.mod|cargo\.toml|pom\.xml"
    r"|composer\.json|build\.gradle(\.kts)?|libs\.versions\.toml|pubspec\.yaml|mix\.exs|podfile"
    r"|package\.swift|requirements[^/]*\.(txt|in)|requirements/[^/]+\.(txt|in))$"
    r"|\.(gemspec|csproj)$"
)
_USER_FACING = re.compile(
    r"\.([jt]sx|vue|svelte|astro)$|(^|/)(views?|pages|screens|components|templates|ui|frontend"
    r"|forms|routes|controllers)/|(^|/)(views|forms|routes)\.\w+$"
)
_GENERATED_NAME = re.compile(
    r"\.min\.(js|css)$|\.([cm]?js|css)\.map$|\.snap$|/lc_messages/.*\.mo$|_pb2(_grpc)?\.pyi?$"
    r"|\.pb(\.gw)?\.(go|cc|h)$|\.(generated|gen)\.\w+$|_generated\.(go|h)$|\.(g|freezed)\.dart$"
    r"|\.designer\.cs$|(^|/)zz_generated|/meta/\d+_snapshot\.json$"
    r"|(^|/)(node_modules|bower_components|__generated__|__snapshots__)/"
)
# These words also name features, such as a marketplace's vendors, so the layout must be a tool's.
# They are matched with their capitals: no package manager writes `Vendor/`.
_THIRD_PARTY = re.compile(
    r"(^|/)vendor/(modules\.txt$|autoload\.php$|composer/|bundle/|cache/[^/]+\.gem$"
    r"|[a-z0-9.-]+\.[a-z]{2,}/)"
    r"|^vendor/(?!(src|app|api|lib|admin|migrations|management|templates|static|tests?|models"
    r"|services|views|pages|components|routes|controllers)/)[a-z0-9][^/]*/[a-z0-9][^/]*/"
    # Composer and Cargo write this layout; the tools of these languages do not.
    r"(?!.*\.([cm]?[jt]sx?|vue|svelte|py|rb|go|java|kt|cs|exs?)$)"
    r"|(^|/)(static|assets|public)/((js|css)/)?vendor/.*\.(js|css)$"
    r"|^(third[_-]party|Pods)/[^/]+/"
)
_BUILT = re.compile(r"(^|/)dist/.*\.([cm]?js|css|html|d\.[cm]?ts)$|(^|/)generated/")
_WRITTEN_BY_HAND = re.compile(
    r"(^|/)(src|app|lib)/(.*/)?dist/|(^|/)(views?|pages|routes|controllers|templates)/(.*/)?"
    r"generated/|/generated/(.*/)?\+?(page|route|layout)\.\w+$"
)
# Markdown and plain text also hold prompts, skills and templates, so only their place or name
# shows that they are prose. Nothing but documents is written in the other formats.
_TEXT = re.compile(r"\.(mdx?|markdown|txt)$")
_DOCUMENT = re.compile(r"\.(rst|adoc|asciidoc|rdoc|textile|org|pod|tex|puml|mmd)$")
_README = re.compile(r"(^|/)readme([._-][a-z_-]{2,7})?\.(md|markdown|txt|rst)$|(^|/)readme$")
_STANDARD_NAME = re.compile(
    r"(^|/)(\w+-)?(change_?log|changes|history|news|release[_-]?notes|licen[cs]e|copying|notice"
    r"|authors|contributors|contributing|maintainers|install|todo)(-\w+)?(\.(md|markdown|txt))?$"
)
# Capitals alone are not enough: prompts and mail templates are named that way too.
_DOCUMENT_WORD = re.compile(
    r"(^|[_-])(README|ARCHITECTURE|DESIGN|SECURITY|CONDUCT|GOVERNANCE|SUPPORT|ROADMAP|FAQ|GUIDE"
    r"|USAGE|SETUP|QUICKSTART|OVERVIEW|NOTES|API|TESTING|BUILDING|DEVELOP(MENT|ING)|DEPLOYMENT"
    r"|RELEAS(E|ING)|UPGRAD(E|ING)|MIGRATION|IMPLEMENTATION|TROUBLESHOOTING)($|[._-])"
)
_DOCS_FOLDER = re.compile(
    r"(^|/)(_?docs?|[\w-]+[_-]docs|documentation|wiki|guides?|manual|handbook|tutorials?|adrs?"
    r"|rfcs?|proposals|blog|_posts|changelogs?|changelog\.d|newsfragments|release[_-]?notes"
    r"|licen[cs]es|\.changeset)/|^(specs?|plans|notes|design|book)/"
    r"|^\.(github|gitlab|gitea|forgejo)/([^/]+$|\w+_templates?/)"
)
_READ_BY_A_PROGRAM = re.compile(
    r"(^|/)([\w-]*prompts?|skills)/|\.(prompt|instructions|agent|chatmode)\.md$"
    r"|(^|/)(copilot-instructions\.md|(cmakelists|robots|constraints)\.txt)$"
    # An app may be called `blog` or `wiki`.
    r"|(^|/)templates/.*\.txt$"
    # Tools keep their commands and rules in hidden folders.
    r"|(^|/)\.(?!(github|gitlab|gitea|forgejo|changeset)/)[^/]+/"
    r"|^\.github/(agents|instructions|chatmodes)/"
)
_AGENT_INSTRUCTIONS = re.compile(
    r"^(agents?|claude|gemini|qwen|crush|warp|skill|soul|system|persona|rules|instructions"
    r"|[\w-]*prompt[\w-]*)(\.\w+)?\.(md|txt)$"
)
_OF_THE_PRODUCT = re.compile(r"(^|/)(agents?|commands|rules|personas|templates|views)/")
_ROUTED_MDX = re.compile(r"(^|/)(app|pages|routes|components)/.*\.mdx$")


class FileKind(StrEnum):
    LOCK = "lock"
    # Third-party code too.
    GENERATED = "generated"
    CI = "ci"
    DEPENDENCIES = "dependencies"
    TEST = "test"
    DOCS = "docs"
    CONFIG = "config"
    # Whatever is not known to be of another kind.
    SOURCE = "source"
    # Templates, pages and style sheets.
    MARKUP = "markup"
    # Images, fonts and media.
    OTHER = "other"


PRODUCT_CODE = (FileKind.SOURCE, FileKind.MARKUP)


@lru_cache(maxsize=16384)
def kind_of(path: str) -> FileKind:
    lower = path.lower()
    if _LOCK.search(lower):
        return FileKind.LOCK
    if _README.search(lower):
        return FileKind.DOCS
    if _CI.search(lower):
        return FileKind.CI
    if _is_generated(path):
        return FileKind.GENERATED
    if _DEPENDENCIES.search(lower):
        return FileKind.DEPENDENCIES
    if _is_prose(path):
        return FileKind.DOCS
    if _MEDIA.search(lower):
        return FileKind.DOCS if _DOCS_FOLDER.search(lower) else FileKind.OTHER
    if _TEST.search(lower) or _TEST_CLASS.search(path):
        return FileKind.TEST
    if _MARKUP.search(lower):
        return FileKind.MARKUP
    return FileKind.CONFIG if _CONFIG.search(lower) or is_translation(path) else FileKind.SOURCE


@lru_cache(maxsize=16384)
def is_translation(path: str) -> bool:
    return _TRANSLATION.search(path.lower()) is not None


@lru_cache(maxsize=16384)
def is_user_facing(path: str) -> bool:
    kind = kind_of(path)
    if kind is FileKind.SOURCE:
        return _USER_FACING.search(path.lower()) is not None
    return kind is FileKind.MARKUP


def is_test_code(path: str) -> bool:
    """Whether the file holds tests or scenarios, as against their data."""
    lower = path.lower()
    is_data = any(each.search(lower) for each in (_TEST_DATA, _MARKUP, _CONFIG))
    return kind_of(path) is FileKind.TEST and not is_data


def can_be_mutated(path: str) -> bool:
    """No mutation tool reads prompts, notebooks or bare scripts, so no report can be expected."""
    return kind_of(path) is FileKind.SOURCE and not _NOT_MUTATED.search(path.lower())


@lru_cache(maxsize=256)
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Raises ValueError for patterns that are malformed or could match nothing."""
    if all(pattern.startswith(("!", "#")) for pattern in patterns):
        raise ValueError('these patterns match nothing; put "*" before those that start with "!"')
    try:
        spec = GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)
    except (ValueError, re.error) as error:
        raise ValueError(f"{error}; write it as in .gitignore, with / between folders") from error

    @lru_cache(maxsize=4096)
    def matches(path: str) -> bool:
        return spec.match_file(path.lower())

    return matches


def _is_generated(path: str) -> bool:
    lower = path.lower()
    if _GENERATED_NAME.search(lower) or _THIRD_PARTY.search(path):
        return True
    return bool(_BUILT.search(lower)) and not _WRITTEN_BY_HAND.search(lower)


def _is_prose(path: str) -> bool:
    lower = path.lower()
    folder, _, name = path.rpartition("/")
    if _READ_BY_A_PROGRAM.search(lower):
        return False
    in_docs = _DOCS_FOLDER.search(lower)
    # `docs/commands/` describes the product; `commands/` and `templates/docs/` are part of it.
    if _OF_THE_PRODUCT.search(lower[: in_docs.start() + 1] if in_docs else lower):
        return False
    if _DOCUMENT.search(lower):
        return True
    # In a manual, `agents.md` is a page about agents, and only `AGENTS.md` is for them.
    if _AGENT_INSTRUCTIONS.search(name.lower()) and (not in_docs or name[:2].isupper()):
        return False
    # `bin/install` is a script, and `notifications/notice.txt` a template.
    if _STANDARD_NAME.search(lower) and (name[0].isupper() or (not folder and "." in name)):
        return True
    if in_docs:
        return bool(_TEXT.search(lower)) and not _ROUTED_MDX.search(lower)
    stem, _, extension = name.rpartition(".")
    return extension.lower() in ("md", "markdown") and (
        not folder or _DOCUMENT_WORD.search(stem) is not None
    )
