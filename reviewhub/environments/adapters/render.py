"""Render's comment, which is all that it leaves on GitLab. On GitHub it makes deployments."""

import re

from reviewhub.environments.adapters.markup import Markup
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.environments.domain.previews import Host, Preview

_SENTENCE = re.compile(r"Your Render PR Server URL is\s+(https?://([\w-]+)\S*)")


def read_comment(body: str) -> list[Preview]:
    if "PR Server URL" not in body or not (said := _SENTENCE.search(Markup(body).whole.text)):
        return []
    service = re.sub(r"-pr-\d+(-\w+)?$", "", said[2])
    return [Preview(Host.RENDER, service, EnvironmentState.READY, said[1].rstrip("."))]
