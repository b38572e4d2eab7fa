"""A Compose file's YAML as plain values: every scalar is text, and the size is bounded."""

import re
from collections.abc import Iterator, Mapping
from itertools import count

import yaml

from reviewhub.recipes.domain.values import InvalidRecipe

CHARACTERS = 32_000
# Counted with aliases expanded, since a few lines of them can stand for billions of values.
_VALUES = 5_000
_EXPANDED_CHARACTERS = 256_000
_DEPTH = 12
_TAG = "tag:yaml.org,2002:"
_VARIABLE = re.compile(r"\$(?:(\$)|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:(:?[-?+])([^{}]*))?\}|\{)")

Value = str | list["Value"] | dict[str, "Value"] | None


def load(text: str) -> Value:
    if len(text) > CHARACTERS:
        raise InvalidRecipe(f"The Compose file is over {CHARACTERS:,} characters long.")
    advice = " Indent with spaces, not tabs." if re.search(r"(?m)^ *\t", text) else ""
    # Text copied from a web page can have no-break spaces.
    text = text.removeprefix("\ufeff").replace("\xa0", " ")
    text = "\n".join(map(_without_tabs, re.split(r"\r\n?|\n", text)))
    try:
        _refuse_deep_nesting(text)
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidRecipe(f"Line {line} is not valid YAML: {error.problem}.{advice}") from None
    except InvalidRecipe:
        raise
    except (yaml.YAMLError, ValueError, OverflowError):
        raise InvalidRecipe("The Compose file holds a character that YAML forbids.") from None
    value = _plain(root, 0, count()) if root else None
    if sum(map(len, texts(value))) > _EXPANDED_CHARACTERS:
        raise _too_large()
    return value


def texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif value:
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts(each)


def interpolated(text: str, variables: Mapping[str, str]) -> str:
    """Fills in $NAME and ${NAME}, with Compose's :-, :? and :+ forms."""

    def filled(found: re.Match[str]) -> str:
        dollar, bare, braced, operator, word = found.groups()
        if dollar:
            return "$"
        if not (name := bare or braced):
            raise InvalidRecipe("Write a variable like ${NAME} or ${NAME:-default}, unnested.")
        value = variables.get(name, "")
        if not operator:
            return value
        is_set = bool(value) if operator.startswith(":") else name in variables
        if operator.endswith("+"):
            return interpolated(word, variables) if is_set else ""
        if operator.endswith("?") and not is_set:
            raise InvalidRecipe(f"{name} is required. Give it as a variable or a secret.")
        return value if is_set else interpolated(word, variables)

    return _VARIABLE.sub(filled, text)


def names_without_default(value: Value) -> set[str]:
    found = (each for text in texts(value) for each in _VARIABLE.findall(text))
    return {bare or braced for _, bare, braced, operator, _ in found if not operator} - {""}


def _without_tabs(line: str) -> str:
    """YAML forbids them as indentation, and PyYAML after a key too."""
    line = re.sub(r"^\t+", lambda tabs: tabs[0].expandtabs(), line.rstrip(" \t"))
    return re.sub(r"^( *(?:-|[\w.-]+:))\t+", r"\1 ", line)


def _refuse_deep_nesting(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEPTH:
            raise _too_large()


def _plain(node: yaml.Node, depth: int, seen: Iterator[int]) -> Value:
    if next(seen) > _VALUES or depth > _DEPTH:
        raise _too_large()
    if not node.tag.startswith(_TAG) or "python/" in node.tag:
        raise InvalidRecipe(f"Line {node.start_mark.line + 1} has a tag, which is not allowed.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, depth + 1, seen) for each in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, depth, seen)
    if re.search("[\0\ud800-\udfff]", node.value):
        raise InvalidRecipe(f"Line {node.start_mark.line + 1} holds a forbidden character.")
    return None if node.tag == f"{_TAG}null" else str(node.value)


def _mapping(node: yaml.MappingNode, depth: int, seen: Iterator[int]) -> dict[str, Value]:
    own: dict[str, Value] = {}
    merged: dict[str, Value] = {}
    for key_node, value_node in node.value:
        key, value = _plain(key_node, depth + 1, seen), _plain(value_node, depth + 1, seen)
        line = key_node.start_mark.line + 1
        if key_node.tag == f"{_TAG}merge":
            for each in value if isinstance(value, list) else [value]:
                if not isinstance(each, dict):
                    raise InvalidRecipe(f"Line {line} merges something that has no keys.")
                merged = each | merged
        elif not isinstance(key, str):
            raise InvalidRecipe(f"Line {line} has a key that is not a name.")
        elif key in own:
            raise InvalidRecipe(f"Line {line} repeats the key “{key}”.")
        else:
            own[key] = value
    return merged | own


def _too_large() -> InvalidRecipe:
    return InvalidRecipe("The Compose file is too large or too deep, with its aliases expanded.")
