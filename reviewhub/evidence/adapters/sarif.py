"""SARIF 2.1, its 2.0 drafts, and 1.0, which is the C# compiler's default."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from reviewhub.evidence.adapters.documents import at, line_number, list_at, text_at
from reviewhub.evidence.domain.evidence import AnalysisReport, Level, Remark


def read(document: dict[str, Any]) -> AnalysisReport:
    runs = list_at(document, "runs")
    remarks = tuple(remark for run in runs for remark in _remarks(run))
    return AnalysisReport(remarks, has_finished=bool(runs) and all(map(_has_finished, runs)))


def _has_finished(run: Any) -> bool:
    """An analyser that ran and found nothing gives an empty list, not none."""
    outcomes = (at(each, "executionSuccessful") for each in list_at(run, "invocations"))
    # 1.0 has no such flag, and reports a run that broke off as an error of the tool's own.
    has_crashed = any(
        text_at(each, "level") == "error" for each in list_at(run, "toolNotifications")
    )
    return at(run, "results") is not None and False not in outcomes and not has_crashed


def _remarks(run: Any) -> Iterator[Remark]:
    rules = _Rules(run)
    for result in filter(_stands, list_at(run, "results")):
        named = text_at(result, "ruleId") or text_at(result, "rule", "id")
        rule = rules.find(result, named)
        level = text_at(result, "level") or rules.level_of(rule, named)
        if level not in ("none", "pass", "notApplicable"):
            path, line = _place(run, at(result, "locations", 0))
            yield Remark(
                level=Level(level) if level in tuple(Level) else Level.WARNING,
                rule=named or text_at(rule, "id"),
                message=text_at(result, "message", "text") or text_at(result, "message"),
                path=unquote(path.removeprefix("file://")),
                line=line,
            )


def _place(run: Any, location: Any) -> tuple[str, int | None]:
    names = ("physicalLocation", "resultFile", "analysisTarget")
    place = next(filter(None, (at(location, name) for name in names)), None)
    file = at(place, "artifactLocation") or at(place, "fileLocation") or place
    index = at(file, "index")
    listed = text_at(run, "artifacts", index, "location", "uri") if isinstance(index, int) else ""
    return text_at(file, "uri") or listed, line_number(at(place, "region", "startLine"))


def _stands(result: Any) -> bool:
    statuses = [text_at(each, "status") or "accepted" for each in list_at(result, "suppressions")]
    return (
        isinstance(result, dict)
        and result.get("kind", "fail") == "fail"
        and result.get("baselineState") != "absent"
        and set(statuses) != {"accepted"}
        and not list_at(result, "suppressionStates")
    )


class _Rules:
    def __init__(self, run: Any) -> None:
        self._driver = list_at(run, "tool", "driver", "rules")
        self._extensions = [list_at(each, "rules") for each in list_at(run, "tool", "extensions")]
        every = (rule for rules in (*self._extensions, self._driver) for rule in rules)
        self._by_id = {text_at(rule, "id"): rule for rule in every if text_at(rule, "id")}
        # Before 2.1, a run has its rules by id.
        for rules in (at(run, "rules"), at(run, "resources", "rules")):
            self._by_id |= rules if isinstance(rules, dict) else {}
        self._overrides = {
            self._id_of(at(each, "descriptor")): text_at(each, "configuration", "level")
            for invocation in list_at(run, "invocations")
            for each in list_at(invocation, "ruleConfigurationOverrides")
        }

    def find(self, result: Any, named: str) -> Any:
        indexed = self._indexed(at(result, "rule"), at(result, "ruleIndex"))
        return indexed or self._by_id.get(named) or self._by_id.get(named.rpartition("/")[0])

    def level_of(self, rule: Any, named: str) -> str:
        overridden = self._overrides.get(text_at(rule, "id") or named)
        default = (
            text_at(rule, "defaultConfiguration", "level")
            or text_at(rule, "configuration", "defaultLevel")
            or text_at(rule, "defaultLevel")
        )
        return overridden or default or "warning"

    def _id_of(self, reference: Any) -> str:
        return text_at(reference, "id") or text_at(self._indexed(reference), "id")

    def _indexed(self, reference: Any, index: Any = None) -> Any:
        index = index if isinstance(index, int) and index >= 0 else at(reference, "index")
        component = at(reference, "toolComponent", "index")
        rules = at(self._extensions, component) if isinstance(component, int) else self._driver
        return at(rules, index) if isinstance(index, int) else None
