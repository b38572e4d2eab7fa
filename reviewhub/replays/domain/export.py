"""A replay as a Playwright test. Recorded text is only ever written as a string literal."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from reviewhub.replays.domain.replay import Replay, ReplayExpectation, ReplayStep
from reviewhub.reviews.domain.recordings import Action, LocatorPart

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n"}
_SELECTORS = {"tag": "", "id": "#", "next": ":scope + "}
_SETTLE_MS = 1000


class Language(StrEnum):
    PYTHON = "python"
    TYPESCRIPT = "typescript"


@dataclass(frozen=True, slots=True)
class ExportedTest:
    file_name: str
    # As a contract names it, to find it in a JUnit report.
    test_name: str
    text: str


def export(replay: Replay, language: Language) -> ExportedTest:
    return {Language.PYTHON: _Python, Language.TYPESCRIPT: _TypeScript}[language](replay).test()


class _Writer(ABC):
    """The calls go by their Python names, and take arguments that are already source code."""

    true: str
    comment: str

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.label = (
            f"contract {replay.contract_id}"
            if replay.contract_id
            else f"finding {replay.finding_id}"
        )
        ascii_title = unicodedata.normalize("NFKD", replay.title).encode("ascii", "ignore").decode()
        self.words = [*self.label.split(), *re.findall(r"[a-z0-9]{1,20}", ascii_title.lower())[:8]]

    @abstractmethod
    def test(self) -> ExportedTest: ...

    @abstractmethod
    def call(self, method: str, *arguments: str, **options: str) -> str: ...

    @abstractmethod
    def statement(self, expression: str) -> str: ...

    @abstractmethod
    def code_point(self, number: int) -> str: ...

    @abstractmethod
    def pattern(self, text: str) -> str: ...

    @abstractmethod
    def secret(self, name: str) -> str: ...

    def string(self, text: str) -> str:
        spelt = (
            _ESCAPES.get(each) or (each if each.isprintable() else self.code_point(ord(each)))
            for each in text
        )
        return '"' + "".join(spelt) + '"'

    def body(self) -> Iterator[str]:
        if sign_in := self.replay.sign_in:
            yield f"{self.comment} Sign in."
            yield from self._steps(sign_in)
            for step in sign_in:
                if step.action is Action.FILL_SECRET:
                    yield self._expect(self._find(step.locator), "to_be_hidden")
            yield ""
        yield from self._steps(self.replay.steps)
        yield ""
        yield from self._expectation(self.replay.expectation)

    def _steps(self, steps: Sequence[ReplayStep]) -> Iterator[str]:
        for step in steps:
            if step.action is not Action.ARRIVE:
                yield self.statement(self._step(step))
            # The expectation looks at the last page itself.
            elif step.value and step is not steps[-1]:
                yield self._expect("page", "to_have_url", self.pattern(step.value))

    def _step(self, step: ReplayStep) -> str:
        target, value = self._find(step.locator), self.string(step.value)
        match step.action:
            case Action.OPEN:
                return "page" + self.call("goto", value)
            case Action.FILL:
                return target + self.call("fill", value)
            case Action.FILL_SECRET:
                return target + self.call("fill", self.secret(step.value))
            case Action.PRESS:
                return (target if step.locator else "page.keyboard") + self.call("press", value)
            case Action.SELECT:
                labels = step.value.split("\n") if step.value else []
                return target + self.select([self.string(label) for label in labels])
        return target + self.call(step.action)

    @abstractmethod
    def select(self, labels: list[str]) -> str: ...

    def _expectation(self, wanted: ReplayExpectation) -> Iterator[str]:
        yield f"{self.comment} What the page shows before it has answered proves nothing."
        yield self.statement("page" + self.call("wait_for_timeout", str(_SETTLE_MS)))
        if wanted.page:
            yield self._expect("page", "to_have_url", self.pattern(wanted.page))
        element, text, last = (
            self._find(wanted.locator),
            self.string(wanted.text),
            wanted.locator[-1],
        )
        if last.among:
            alike = [*wanted.locator[:-1], last.model_copy(update={"nth": None})]
            yield self._expect(self._find(alike), "to_have_count", str(last.among))
        if wanted.kind == "absent" or wanted.text:
            yield self._expect(element, "to_be_visible")
        if wanted.kind == "value":
            yield self._expect(element, "to_have_value", text)
        elif wanted.kind == "text":
            yield self._expect(element, "to_have_text", text, use_inner_text=self.true)
        for locator in wanted.absent:
            yield self._expect(self._find(locator), "to_be_hidden")

    def _expect(self, subject: str, assertion: str, *arguments: str, **options: str) -> str:
        return self.statement(f"expect({subject}){self.call(assertion, *arguments, **options)}")

    def _find(self, locator: Sequence[LocatorPart]) -> str:
        found = "page"
        for part in locator:
            if part.by in _SELECTORS:
                found += self.call("locator", self.string(_SELECTORS[part.by] + part.value))
            else:
                is_named = part.by == "role" and part.name
                options = {"name": self.string(part.name)} if is_named else {}
                if is_named or part.by not in ("role", "test_id"):
                    options["exact"] = self.true
                found += self.call(f"get_by_{part.by}", self.string(part.value), **options)
            if part.has_text:
                found += self.call("filter", has_text=self.string(part.has_text))
            if part.nth is not None:
                found += self.call("nth", str(part.nth))
        return found


class _Python(_Writer):
    true, comment = "True", "#"

    def test(self) -> ExportedTest:
        replay, name = self.replay, "_".join(["test", *self.words])
        is_absent = replay.expectation.kind == "absent"
        has_pattern = replay.expectation.page or any(
            step.action is Action.ARRIVE and step.value for step in replay.steps[:-1]
        )
        modules = ["os"] * bool(replay.secret_names) + ["re"] * bool(has_pattern)
        watch = [
            "# A broken page would lack the element too.",
            "faults: list[object] = []",
            'page.on("pageerror", lambda error: faults.append(error))',
            'page.on("response", lambda r: faults.append(r.url) if r.status >= 500 else None)',
        ]
        body = [
            f'""{self.string(replay.title)}""',
            f'page.set_viewport_size({{"width": {replay.window.width}, '
            f'"height": {replay.window.height}}})',
            'page.on("dialog", lambda dialog: dialog.accept())',
            *(watch if is_absent else []),
            "",
            *self.body(),
            *(["assert not faults"] if is_absent else []),
        ]
        lines = [
            f"# From ReviewHub's {self.label}. Needs pytest-playwright.",
            "# Run it with: pytest --base-url http://localhost:3000/",
            *(f"import {module}" for module in modules),
            "",
            "from playwright.sync_api import Page, expect",
            "",
            "",
            f"def {name}(page: Page) -> None:",
            *(f"    {line}".rstrip(" ") for line in body),
        ]
        return ExportedTest(f"{name}.py", name, "\n".join(lines) + "\n")

    def call(self, method: str, *arguments: str, **options: str) -> str:
        given = [*arguments, *(f"{name}={value}" for name, value in options.items())]
        return f".{method}({', '.join(given)})"

    def select(self, labels: list[str]) -> str:
        return self.call("select_option", label=f"[{', '.join(labels)}]")

    def statement(self, expression: str) -> str:
        return expression

    def code_point(self, number: int) -> str:
        return f"\\u{number:04x}" if number <= 0xFFFF else f"\\U{number:08x}"

    def pattern(self, text: str) -> str:
        return f"re.compile({self.string(text)})"

    def secret(self, name: str) -> str:
        return f"os.environ[{self.string(name)}]"


class _TypeScript(_Writer):
    true, comment = "true", "//"

    def test(self) -> ExportedTest:
        replay = self.replay
        is_absent = replay.expectation.kind == "absent"
        watch = [
            "// A broken page would lack the element too.",
            "const faults: unknown[] = [];",
            'page.on("pageerror", (error) => faults.push(error));',
            'page.on("response", (r) => r.status() >= 500 && faults.push(r.url()));',
        ]
        body = [
            'page.on("dialog", (dialog) => dialog.accept());',
            *(watch if is_absent else []),
            "",
            *self.body(),
            *(["expect(faults).toEqual([]);"] if is_absent else []),
        ]
        lines = [
            f"// From ReviewHub's {self.label}. Set `use.baseURL` in Playwright's configuration.",
            'import { expect, test } from "@playwright/test";',
            "",
            f"test.use({{ viewport: {{ width: {replay.window.width}, "
            f"height: {replay.window.height} }} }});",
            "",
            f"test({self.string(f'{self.label}: {replay.title}')}, async ({{ page }}) => {{",
            *(f"  {line}".rstrip(" ") for line in body),
            "});",
        ]
        file_name = f"{'-'.join(self.words)}.spec.ts"
        return ExportedTest(file_name, f"{self.label}:*", "\n".join(lines) + "\n")

    def call(self, method: str, *arguments: str, **options: str) -> str:
        named = ", ".join(f"{_camel_case(name)}: {value}" for name, value in options.items())
        given = [*arguments, f"{{ {named} }}"] if named else arguments
        return f".{_camel_case(method)}({', '.join(given)})"

    def select(self, labels: list[str]) -> str:
        options = ", ".join(f"{{ label: {label} }}" for label in labels)
        return self.call("select_option", f"[{options}]")

    def statement(self, expression: str) -> str:
        return f"await {expression};"

    def code_point(self, number: int) -> str:
        return f"\\u{{{number:x}}}"

    def pattern(self, text: str) -> str:
        return f"new RegExp({self.string(text)})"

    def secret(self, name: str) -> str:
        return f"process.env[{self.string(name)}]!"


def _camel_case(name: str) -> str:
    return re.sub(r"_(url|[a-z])", lambda start: start[1].upper(), name)
