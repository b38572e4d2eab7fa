"""Telling a sentence about what a user can do from one about code, tests or process."""

import re

from reviewhub.core.domain.prose import GAP
from reviewhub.reviews.domain import criteria

LONGEST_SENTENCE = 360

_SURFACE = re.compile(
    r"\b(?:button|link|page|screen|tab|menu|dropdown|modal|dialog|pop-?up|form|field|input|"
    r"checkbox|toggle|slider|picker|selector|banner|alert|toast|tooltip|badge|icon|sidebar|"
    r"footer|panel|chart|preview|message|warning|notice|notification|e-?mail|shortcut|keyboard|"
    r"clipboard|url|command|flag|cli|endpoint|mobile|phone|dark mode|theme|spinner|indicator|"
    r"dashboard|cart|checkout|login|sign[- ]?(?:in|up)|search|filter|autocomplete|suggestion|"
    r"textarea|image|photo|video|setting|viewer|editor|progress bar|output|label|card|column)"
    r"(?:e?s)?\b|(?<!\S)(?:--[a-z]|\?\w+=|/[a-z][\w-]+)|\b(?:ctrl|cmd|shift|alt) ?[+/]",
    re.I,
)
_ACTION = re.compile(
    r"\b(?:click|tap|press|typ(?=ing|ed)|drag|drop(?!down)|past(?=e|ing)|hover|scroll|swip|select|"
    r"upload|download|export|shar(?=e\b|ing)|sort|zoom|cop(?=y|ie)|submit|resiz|navigat|redirect|"
    r"show|display|appear|hid|disabl|render|open|reject|refus|block|prevent|warn|print|remember|"
    r"persist|sav(?=e|ing)|restor|highlight|enter|stay|expir|reload|refresh|prompt(?=s\b|ing)|"
    r"edit|delet|cancel|undo|see|view|accept|send|sent|receiv|pa(?=y|id)|crash|visible|play)"
    r"(?:e|es|s|n|y|ies|ied|den|[a-z]?ed|[a-z]?ing)?\b",
    re.I,
)
_PROMISE = re.compile(
    r"\b(?:now|no longer|(?:users?|you|admins?|people|customers?) (?:can|to)|lets?|allows?|"
    r"automatically|when(?:ever)?|if|unless|instead of|by default|should|must|only|cannot)\b",
    re.I,
)
_FEATURE = re.compile(r"\b(?:support(?:s|ed)?|option(?:al)?|parameter|argument|errors?)\b", re.I)
_NEW_OR_FIXED = re.compile(r"(?:add(?:s|ed)?|new|fix(?:es|ed)?)\b", re.I)
_IDENTIFIER = re.compile(
    r"(?<![\w?/=-])(?:[a-z]+(?:[A-Z][a-z]+)+|_?[A-Za-z]+(?:_[A-Za-z0-9]+)+|(?:[A-Z][a-z]+){3,}|"
    r"[A-Z][a-z]+(?:[A-Z][a-z]+)(?<!Hub)(?<!Lab)(?<!Script)(?<!Tube)(?<!Pal)(?<!Assembly))\b|"
    r"\.config\b|\w\(\)|\w::\w| = |->|"
    r"\w\.(?:py|[jt]sx?|rb|go|rs|java|kt|php|cs|css|sh|ya?ml|md|vue)\b",
    re.A,
)
_CODE = re.compile(
    r"\b(?:refactor\w*|renam\w+|extract(?:ed)? \w+ (?:in)?to|helpers?|functions?|methods?|"
    r"class(?:es)?|components?|props?|hooks?|handlers?|listeners?|callbacks?|modules?|imports|"
    r"variables?|constants?|interfaces?|type (?:hints?|safety|definitions?|annotations?|errors?)|"
    r"typescript|schemas?|migrations?|dependenc\w+|librar(?:y|ies)|packages?|sdk|cdn|wrappers?|"
    r"logic|implementation|architecture|patterns?|codebase|dead code|unused|docstrings?|docs|"
    r"documentation|tests?(?! (?:that|with|the|on|in)\b)|specs?|fixtures?|mocks?|"
    r"stor(?:ies|ybook)|playwright|pytest|eslint|logging|telemetry|"
    r"css|flexbox|padding|margins?|z-index|\d+px|"
    r"arrays?|byte-\w+|"
    r"border\w*|media quer\w+|attributes?|dom|regex\w*|async|middleware|controllers?|"
    r"state management|backwards?[- ]compat\w+|clean(?:ed)?[- ]?up|simplif\w+|workflows?|"
    r"meta tag|api instead|reus\w+|boilerplate|utilit\w+|structure|"
    r"code (?:quality|path|review|to use)|mechanism|configurations?|hard-?coded)\b",
    re.I,
)
_ASIDE = re.compile(
    r"^\W*(?:previously|before|currently|originally|however|note|because|since|so|but|also see|"
    r"the (?:problem|issue|bug|error|root cause|old|previous|original)|it was|there (?:was|were)|"
    r"(?:this|these|that|which) (?:\w+ )?(?:improv|ensur|mak|mad|provid|help|address|keep|mean|"
    r"caus|prevent|avoid|resolv|fix|allow|enabl|match|follow|reduc|giv|is\b|was|led|result)\w*|"
    r"keep|kept|maintain\w*|preserv\w+|follow\w*|match\w*|us(?:e[sd]?|ing)|tested|verified|ran|"
    r"confirmed|we|see|thanks|closes|fixes #|link to|requested by|co-authored|signed-off|"
    r"generated|merge|address\w*|revert\w*|bump\w*|enables|ensures|"
    r"creates|fetches|extends|passes|calls|wraps?|stores|leverag\w+|"
    r"parse|iterate|memoi[sz]\w+)\b|"
    r"\b(?:was|were) (?:not |being )?\w+ing\b|, so\b|\b(?:pr|pull request)\b|"
    r"\b(?:comprehensive|robust|necessary|these|those)\b|"
    r"\b(?:copilot|devin|coderabbit\w*|claude code|bugbot|"
    r"follow-?up|future|todo|user experience|consistency|maintainab\w+|readability)\b",
    re.I,
)
_UNFINISHED = re.compile(
    r"(?:[:,(?]|\b(?:the|an?|to|of|and|or|with|for|from|by|that|like|as|at|via|including))$|"
    # A link was left out.
    r"\b(?:visit|open|go to|navigate to) (?:to|and|in)\b",
    re.I,
)
_ENGLISH = re.compile(r"\b(?:the|and|to|of|is|for|with|when|that|add\w*|fix\w*)\b", re.I)
_OTHER_LATIN = re.compile(
    r"\b(?:der|das|und|nicht|wird|mit|ein\w{0,2}|les?|des|une?|est|pour|dans|el|los|las|para|que|"
    r"una?|del|não|uma|ao|il|che|di|het|een|och|att|się|nie|bir|ve|yang|dan|của|và)\b",
    re.I,
)
# What a caller of a library, a command or an API can observe.
_OUTCOME = re.compile(
    r"\b(?:return|rais|throw|accept|reject|exit|print|emit|yield|ignor|skip|preserv|keep|respect|"
    r"honou?r|retr(?=y|ie)|wait|warn|overrid|infer|detect|includ|omit|fail|work|pass|support|"
    r"default(?=s? to)|fall(?=s? back)|time(?=s? out)|be (?:set|used|given|configured))"
    r"(?:e|es|s|y|ies|ied|p?ed)?\b",
    re.I,
)
_CHANGED = re.compile(r"\b(?:now|no longer)\b", re.I)
_CONDITION = re.compile(r"\b(?:when(?:ever)?|if|unless|instead of|rather than|can)\b", re.I)
_OFFERED = re.compile(
    r"(?:add|introduc|expos|implement|new)\w{0,3} (?:\S+ ){0,4}?"
    r"(?:[\w.]+\(\) (?:to|for|that|which)|"
    r"(?:option|parameter|argument|flag|setting|(?:sub)?command|endpoint|environment variable)s?"
    r" \w+)\b",
    re.I,
)
_INSIDES = re.compile(
    r"(?<![\w-])_[a-z]|\w\.(?:py|[jt]sx?|rb|go|rs|java|kt|php|cs|md)\b|"
    r"\b(?:tests?|specs?|mocks?|fixtures?|snapshots?|docs|document\w*|docstrings?|comments|"
    r"refactor\w*|renam\w+|helpers?|internal\w*|private|imports?|logic|logging|wrappers?|"
    r"components?|props?|hooks?|typ(?:e (?:hint|error|check|annotation)\w*|ing)|mypy|"
    r"to use|signatures?|implementation|backwards?[- ]compat\w+|existing|unchanged)\b",
    re.I,
)
_LEANS_BACK = re.compile(r"\W*(?:it|they|this|that|which|both|also)\b", re.I)
_SYMPTOM = re.compile(
    # "Raised the limit" and "an error is raised" tell of the change itself.
    r"\b(?:(?<=\S )(?<! is )(?<! are )(?<! be )(?<! now )(?<! the )(?:raised|returned|printed)|"
    r"crashed|threw|failed (?:to|with|when|on|if)|hung|froze|broke|showed|caus(?:ed|ing)|"
    r"(?:would|could) (?:crash|fail|hang|raise|throw|return)|(?:did|could)(?: not|n't)|"
    r"(?:was|were) (?:\w+ly )?(?:not|never|being|ignored|dropped|lost|missing|\w+ing))\b",
    re.I,
)
# Chinese, Japanese, Korean, Russian, German and the Romance languages.
_FOREIGN_CODE = re.compile(
    r"重[构構]|[测測][试試]|函[数數]|组件|模块|依赖|文档|注释|代码|类型定义|重命名|"
    r"リファクタ|テスト|関数|型定義|コンポーネント|モジュール|依存|ドキュメント|共通化|"
    r"리팩[터토]|테스트|함수|컴포넌트|의존성|"
    r"рефактор|\bтест|компонент|модул|зависимост|документаци|переименова|"
    r"refa[ck]?tor|\btest(?:s|es|ing)?\b|hilfsfunktion|[ck]ompon[ae]nt|composant|\bm[oó]dul|"
    r"abhängigkeit|d[eé]pend[aeê]nc|do[ck]umenta[tcç]|umbenannt|\bpruebas\b",
    re.I,
)
_FOREIGN_PROMISE = re.compile(
    r"现在|現在|可以|不再|支持|新增|修复|ように(?:なり|し)|でき(?:る|ます)|追加し|修正し|"
    r"이제|수 있|추가|수정|теперь|больше не|можно|добавлен|исправлен|"
    r"\b(?:jetzt|nun|nicht mehr|können|maintenant|désormais|ahora|ya no|agora|permite?)\b",
    re.I,
)


def is_english(text: str) -> bool:
    alphabetic = [each for each in text[:4000] if each.isalpha()]
    other_script = sum(each > "\u024f" for each in alphabetic)
    if other_script > len(alphabetic) / 5:
        return False
    return len(_OTHER_LATIN.findall(text)) <= len(_ENGLISH.findall(text))


def is_whole(text: str) -> bool:
    """Whether it can be read alone."""
    if len(text) > LONGEST_SENTENCE or GAP in text or _UNFINISHED.search(text):
        return False
    return (
        "`" not in text and text.count("(") == text.count(")") and criteria.count_words(text) >= 4
    )


def names_code(text: str) -> bool:
    return bool(_IDENTIFIER.search(text))


def is_about_code(text: str) -> bool:
    return bool(_CODE.search(text)) or criteria.is_about_process(text)


def is_aside(text: str) -> bool:
    """Background, a reason, or the author's note on their own work."""
    return bool(_ASIDE.search(text))


def signs(text: str) -> int:
    """How much it reads like something to see or do. One sign alone proves little."""
    surfaces = {found.lower() for found in _SURFACE.findall(text)}
    actions = {found.lower() for found in _ACTION.findall(text)}
    return (
        min(len(surfaces), 2)
        + min(len(actions), 2)
        + bool(_PROMISE.search(text))
        + bool(_FEATURE.search(text) or (surfaces and _NEW_OR_FIXED.match(text)))
    )


def is_stated(text: str) -> bool:
    """Whether an English sentence states something that a person can try."""
    if not is_whole(text) or is_aside(text) or is_about_code(text) or names_code(text):
        return False
    return signs(text) >= 2


def is_stated_abroad(text: str, *, is_listed: bool) -> bool:
    """The same for other languages, where few words are known and a list is the best sign."""
    if not is_whole(text) or names_code(text) or is_foreign_code(text):
        return False
    return is_listed or bool(_FOREIGN_PROMISE.search(text))


def is_foreign_code(text: str) -> bool:
    return bool(_FOREIGN_CODE.search(text))


def signs_for_a_caller(text: str) -> int:
    """A library has no buttons, and the names in its code are what its users see."""
    if not _is_outward(text) or is_aside(text) or _SYMPTOM.search(text):
        return 0
    if _OFFERED.match(text):
        return 2
    has_outcome, is_changed = bool(_OUTCOME.search(text)), bool(_CHANGED.search(text))
    if not (has_outcome or is_changed):
        return 0
    return has_outcome + is_changed + bool(_CONDITION.search(text))


def is_symptom(text: str) -> bool:
    """Whether it tells what went wrong before a fix."""
    if is_about_code(text) or _CHANGED.search(text):
        return False
    return _is_outward(text) and bool(_SYMPTOM.search(text))


def _is_outward(text: str) -> bool:
    is_inward = _INSIDES.search(text) or criteria.is_about_process(text)
    return is_whole(text) and not (is_inward or _LEANS_BACK.match(text))
