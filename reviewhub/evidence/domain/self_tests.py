"""An agent's account of what it ran. The API and the MCP tools take the same shapes."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from reviewhub.core.domain.inert import URL_LIMIT, is_web_link

LONGEST_SUMMARY = 4000
MOST_STEPS = 50
MOST_LINKS = 20


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    ran: str = Field(min_length=1, max_length=500, description="A command, or what was tried")
    result: Literal["passed", "failed", "skipped"]
    output: str = Field(default="", max_length=2000, description="The lines that matter")


class Link(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Literal["log", "trace", "screenshot", "other"] = "other"
    url: str = Field(max_length=URL_LIMIT, description="http(s). ReviewHub never fetches it")
    label: str = Field(default="", max_length=200)

    @field_validator("url")
    @classmethod
    def _is_web_link(cls, url: str) -> str:
        if not is_web_link(url):
            raise ValueError("a link must be an http or https address, without spaces")
        return url

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""
