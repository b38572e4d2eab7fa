"""How to build and start a repository's environment."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict


class RecipeKind(StrEnum):
    STATIC = "static"
    SERVICE = "service"
    COMPOSE = "compose"
    SHELL = "shell"


class Reach(StrEnum):
    """What a container may connect to, besides its own services."""

    NOTHING = "nothing"
    PUBLIC = "public"
    ANYTHING = "anything"


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: RecipeKind
    # What a static recipe serves, after its build if it has one.
    folder: str = "."
    # Either an image, in which the checkout is at /workspace, or a Dockerfile of the checkout.
    image: str = ""
    dockerfile: str = ""
    # These are run by `sh -c` in the container. With no command, the image's own is used.
    build: str = ""
    command: str = ""
    seed: str = ""
    # Runs before `build`, with only the files that list dependencies, and is cached by them.
    install: str = ""
    port: int = 8000
    # The approved Compose file, and its service that has `port` and runs `seed`.
    compose: str = ""
    service: str = ""
    variables: dict[str, str] = {}
    note: str = ""
    # Lines that a replay starts with: see `sign_in`.
    sign_in: str = ""
    build_reach: Reach = Reach.PUBLIC
    run_reach: Reach = Reach.NOTHING
    memory_mb: int = 1024
    processes: int = 512
    build_minutes: int = 15

    @property
    def needs_engine(self) -> bool:
        return self.kind is not RecipeKind.STATIC or bool(self.build)
