"""docker-compose.yml, as far as it can be tried without a Docker engine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.installation import ROOT, wait_until

SECRETS = {"REVIEWHUB_SECRET_KEY": "sample-key-" * 5, "POSTGRES_PASSWORD": "sample/pass@word"}
OURS = ("web", "worker", "beat")


@pytest.fixture
def compose():
    if not (program := shutil.which("docker-compose")):
        pytest.skip("needs docker-compose on PATH (conda-forge has it)")
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return lambda env: subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(compose, missing):
    result = compose({name: value for name, value in SECRETS.items() if name != missing})

    assert result.returncode != 0
    assert missing in result.stderr


def test_the_optional_runner_gets_no_secret_but_its_token(compose):
    given = {**SECRETS, "COMPOSE_PROFILES": "runner", "REVIEWHUB_RUNNER_TOKEN": "sample-token"}

    runner = json.loads(compose(given).stdout)["services"]["runner"]

    assert runner["environment"]["REVIEWHUB_TOKEN"] == "sample-token"
    assert not [secret for secret in SECRETS.values() if secret in json.dumps(runner)]
    assert "data" not in [volume["source"] for volume in runner["volumes"]]


def test_its_commands_start_an_installation_that_passes_its_health_checks(compose, install):
    services = json.loads(compose(SECRETS).stdout)["services"]
    assert set(services) == {*OURS, "postgres", "redis"}
    assert all("healthcheck" in service for service in services.values())
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    hub = install(postgres=True, migrated=False)
    hub.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{hub.env['PATH']}"

    def here(words):
        for theirs, ours in (("0.0.0.0", "127.0.0.1"), ("8000", str(hub.port)), ("$$", "$")):
            words = [word.replace(theirs, ours) for word in words]
        return words

    def is_healthy(name):
        form, *words = here(services[name]["healthcheck"]["test"])
        command = words if form == "CMD" else ["sh", "-c", *words]
        return subprocess.run(command, env=hub.env, capture_output=True).returncode == 0

    assert not any(map(is_healthy, OURS))
    for name in OURS:
        _, *arguments = here(services[name]["command"])
        hub.start(name, [sys.executable, "-m", "reviewhub.cli", *arguments])
    for name in OURS:
        wait_until(lambda name=name: is_healthy(name), f"{name} to be healthy", seconds=120)
