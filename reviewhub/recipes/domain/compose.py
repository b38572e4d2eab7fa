"""An approved Compose file as the services to start. A key that is not listed here is refused."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from reviewhub.recipes.domain import compose_yaml
from reviewhub.recipes.domain.compose_yaml import Value
from reviewhub.recipes.domain.values import (
    InvalidRecipe,
    checkout_path,
    container_path,
    image_name,
    variable_name,
)

MAX_SERVICES = 10
SERVICE_KEYS = (
    *("image", "build", "command", "entrypoint", "environment", "working_dir", "user"),
    *("depends_on", "healthcheck", "volumes"),
    # These have no effect: only the recipe's port is served, and nothing is restarted.
    *("ports", "expose", "restart"),
)
_ADVICE = {
    "env_file": "Give its values as the recipe's variables or secrets.",
    "secrets": "Use the recipe's secrets, as ${NAME}.",
    "networks": "Remove it: the services share one network of their own.",
    "container_name": "Remove it: services reach each other by the service's name.",
}
_NAME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}")
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)(us|ms|s|m|h)")


class StartCondition(StrEnum):
    STARTED = "service_started"
    HEALTHY = "service_healthy"
    COMPLETED = "service_completed_successfully"


@dataclass(frozen=True, slots=True)
class ComposeBuild:
    # Both are from the checkout's root.
    context: str
    dockerfile: str
    target: str = ""
    args: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Healthcheck:
    """Times are in seconds, and the defaults are Compose's."""

    test: tuple[str, ...]
    interval: float = 30
    timeout: float = 30
    start_period: float = 0
    retries: int = 3


@dataclass(frozen=True, slots=True)
class ComposeMount:
    # A volume's name, or a path of the checkout.
    source: str
    target: str
    is_read_only: bool = False


@dataclass(frozen=True, slots=True)
class ComposeService:
    name: str
    # Exactly one of these two is set.
    image: str = ""
    build: ComposeBuild | None = None
    # None keeps the image's own.
    command: tuple[str, ...] | None = None
    entrypoint: tuple[str, ...] | None = None
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    working_dir: str = ""
    user: str = ""
    depends_on: Mapping[str, StartCondition] = field(default_factory=dict)
    healthcheck: Healthcheck | None = None
    # Named volumes, which belong to one environment. An anonymous one has an empty source.
    volumes: tuple[ComposeMount, ...] = ()
    checkout_mounts: tuple[ComposeMount, ...] = ()


def parse_compose(
    text: str, variables: Mapping[str, str], secrets: Mapping[str, str] | None = None
) -> tuple[ComposeService, ...]:
    """In starting order. `${NAME}` is filled in from the arguments and from nowhere else."""
    document = _keys(compose_yaml.load(text), ("services", "volumes", "version", "name"))
    with _under("volumes"):
        volumes = _mapping(document.get("volumes"))
        for name, options in volumes.items():
            with _under(_name(name)):
                # A driver's options can mount any folder of the host.
                _keys(options, ())
    with _under("services"):
        given = _mapping(document.get("services"))
        if not 1 <= len(given) <= MAX_SERVICES:
            raise InvalidRecipe(f"List between 1 and {MAX_SERVICES} services.")
        services = {}
        for name, keys in given.items():
            with _under(_name(name)):
                own = _keys(keys, SERVICE_KEYS)
                services[name] = _service(name, own, volumes, variables, secrets or {})
        return _in_starting_order(services)


class _LocatedFault(InvalidRecipe):
    pass


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except InvalidRecipe as fault:
        joint = "." if isinstance(fault, _LocatedFault) else ": "
        raise _LocatedFault(f"{key}{joint}{fault}") from None


def _service(
    name: str,
    keys: dict[str, Value],
    volumes: Collection[str],
    variables: Mapping[str, str],
    secrets: Mapping[str, str],
) -> ComposeService:
    with _under("environment"):
        known = {**variables, **secrets}
        environment = _assignments(_filled(keys.pop("environment", None), known), known)
    # Every user of the runner's machine can read a process's arguments.
    if exposed := compose_yaml.names_without_default(keys) & secrets.keys():
        raise InvalidRecipe(
            f"{min(exposed)} is a secret, so it can stand only under environment. "
            "A shell command can read it from there as $$NAME."
        )
    keys = _mapping(_filled(keys, variables))
    with _under("build"):
        build = _build(keys["build"], variables) if "build" in keys else None
    with _under("image"):
        # Beside `build` it would only be a tag, which could replace another's image.
        image = "" if build or "image" not in keys else image_name(_text(keys["image"]))
    if not image and not build:
        raise InvalidRecipe("Give it an image or a build.")
    with _under("command"):
        command = _arguments(keys.get("command"))
    with _under("entrypoint"):
        entrypoint = _arguments(keys.get("entrypoint"))
    with _under("working_dir"):
        working_dir = container_path(_text(keys["working_dir"])) if "working_dir" in keys else ""
    with _under("user"):
        user = _text(keys.get("user"))
        if user and not re.fullmatch(r"\w[\w.-]*(:\w[\w.-]*)?", user, re.ASCII):
            raise InvalidRecipe("Write it like app or 1000:1000.")
    with _under("depends_on"):
        depends_on = _dependencies(keys.get("depends_on"))
    with _under("healthcheck"):
        healthcheck = _healthcheck(keys.get("healthcheck"))
    with _under("volumes"):
        mounts = [_mount(each, volumes) for each in _list(keys.get("volumes"))]
    return ComposeService(
        name=name,
        image=image,
        build=build,
        command=command,
        entrypoint=entrypoint,
        environment=environment,
        working_dir=working_dir,
        user=user,
        depends_on=depends_on,
        healthcheck=healthcheck,
        volumes=tuple(mount for mount, is_path in mounts if not is_path),
        checkout_mounts=tuple(mount for mount, is_path in mounts if is_path),
    )


def _build(value: Value, variables: Mapping[str, str]) -> ComposeBuild:
    given: Value = {"context": value} if isinstance(value, str) else value
    keys = _keys(given, ("context", "dockerfile", "target", "args"))
    context = checkout_path(_text(keys.get("context")))
    dockerfile = posixpath.join(context, _text(keys.get("dockerfile")) or "Dockerfile")
    target = _text(keys.get("target"))
    arguments = _assignments(keys.get("args"), variables)
    return ComposeBuild(context, checkout_path(dockerfile), target and _name(target), arguments)


def _arguments(value: Value) -> tuple[str, ...] | None:
    if not isinstance(value, str):
        return None if value is None else tuple(map(_text, _list(value)))
    try:
        return tuple(shlex.split(value))
    except ValueError:
        raise InvalidRecipe("A quote is not closed.") from None


def _assignments(value: Value, variables: Mapping[str, str]) -> dict[str, str]:
    """A name with no value takes the recipe's, where Compose would take the host's."""
    if isinstance(value, list):
        parts = (_text(each).partition("=") for each in value)
        value = {name: text if equals else None for name, equals, text in parts}
    given = {variable_name(name): text for name, text in _mapping(value).items()}
    return {
        name: variables[name] if text is None else _text(text)
        for name, text in given.items()
        if text is not None or name in variables
    }


def _dependencies(value: Value) -> dict[str, StartCondition]:
    if isinstance(value, list):
        return dict.fromkeys(map(_text, value), StartCondition.STARTED)
    conditions = {}
    for name, keys in _mapping(value).items():
        condition = _text(_keys(keys, ("condition", "restart")).get("condition"))
        try:
            conditions[name] = StartCondition(condition or StartCondition.STARTED)
        except ValueError:
            raise InvalidRecipe(f"The condition is one of {', '.join(StartCondition)}.") from None
    return conditions


def _healthcheck(value: Value) -> Healthcheck | None:
    times = ("interval", "timeout", "start_period", "start_interval")
    keys = _keys(value, ("test", "retries", "disable", *times))
    test = keys.get("test")
    words = ["CMD-SHELL", test] if isinstance(test, str) else list(map(_text, _list(test)))
    if not keys or _is_true(keys.get("disable")) or words == ["NONE"]:
        return None
    if len(words) < 2 or words[0] not in ("CMD", "CMD-SHELL"):
        raise InvalidRecipe("Its test is a command, or a list that starts with CMD or CMD-SHELL.")
    retries = _text(keys.get("retries")) or "3"
    if not re.fullmatch(r"[0-9]{1,4}", retries):
        raise InvalidRecipe("Its retries are a whole number.")
    return Healthcheck(
        tuple(words[1:]) if words[0] == "CMD" else ("sh", "-c", " ".join(words[1:])),
        interval=_seconds(keys.get("interval") or "30s"),
        timeout=_seconds(keys.get("timeout") or "30s"),
        start_period=_seconds(keys.get("start_period") or "0s"),
        retries=int(retries),
    )


def _seconds(value: Value) -> float:
    text = _text(value)
    if _DURATION.sub("", text):
        raise InvalidRecipe(f"“{text}” is not a duration. Write it like 10s or 1m30s.")
    return sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(text))


def _mount(value: Value, volumes: Collection[str]) -> tuple[ComposeMount, bool]:
    """Also tells whether its source is a path."""
    if isinstance(value, str):
        source, target, *modes = value.split(":") if ":" in value else ("", value)
        options = {each for mode in modes for each in mode.split(",")}
        if unknown := options - {"ro", "rw", "z", "Z", "cached", "delegated"}:
            raise InvalidRecipe(f"“{min(unknown)}” is not allowed in “{value}”.")
        is_path, is_read_only = source.startswith((".", "/", "~")), "ro" in options
    else:
        keys = _keys(value, ("type", "source", "target", "read_only"))
        if keys.get("type") not in ("bind", "volume"):
            raise InvalidRecipe("A mount's type is volume or bind.")
        source, target = _text(keys.get("source")), _text(keys.get("target"))
        is_path, is_read_only = keys["type"] == "bind", _is_true(keys.get("read_only"))
    if is_path:
        source = checkout_path(source)
    elif source and source not in volumes:
        raise InvalidRecipe(f"“{source}” is not listed under the file's own volumes.")
    return ComposeMount(source, container_path(target), is_read_only), is_path


def _in_starting_order(services: dict[str, ComposeService]) -> tuple[ComposeService, ...]:
    for service in services.values():
        for name, condition in service.depends_on.items():
            if name not in services:
                raise InvalidRecipe(f"{service.name} depends on “{name}”, which is not a service.")
            if condition is StartCondition.HEALTHY and not services[name].healthcheck:
                raise InvalidRecipe(f"{service.name} waits for {name}, which needs a healthcheck.")
    graph = TopologicalSorter({name: each.depends_on for name, each in services.items()})
    try:
        return tuple(services[name] for name in graph.static_order())
    except CycleError as cycle:
        raise InvalidRecipe(f"These wait for each other: {' → '.join(cycle.args[1])}.") from None


def _filled(value: Value, variables: Mapping[str, str]) -> Value:
    if isinstance(value, dict):
        return {key: _filled(each, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, variables) for each in value]
    return value and compose_yaml.interpolated(value, variables)


def _keys(value: Value, allowed: Collection[str]) -> dict[str, Value]:
    """Leaves out the `x-` keys, which hold anchors."""
    keys = {key: each for key, each in _mapping(value).items() if not key.startswith("x-")}
    if refused := [key for key in keys if key not in allowed]:
        names = ", ".join(f"“{key[:80]}”" for key in refused[:10])
        advice = (_ADVICE[key] for key in refused if key in _ADVICE)
        verb = "is" if len(refused) == 1 else "are"
        raise InvalidRecipe(" ".join([f"{names} {verb} not allowed.", *advice]))
    return keys


def _mapping(value: Value) -> dict[str, Value]:
    if isinstance(value, str | list):
        raise InvalidRecipe("Expected keys with their values.")
    return value or {}


def _list(value: Value) -> list[Value]:
    if isinstance(value, str | dict):
        raise InvalidRecipe("Expected a list.")
    return value or []


def _text(value: Value) -> str:
    if isinstance(value, list | dict):
        raise InvalidRecipe("Expected a single value.")
    return value or ""


def _is_true(value: Value) -> bool:
    return _text(value).lower() in ("true", "yes", "on")


def _name(text: str) -> str:
    if not _NAME.fullmatch(text):
        raise InvalidRecipe(f"“{text[:80]}” is not a name. Use letters, digits, dots, _ and -.")
    return text
