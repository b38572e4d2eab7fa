"""The demo's stand-in for a runner. The shop is our own code, so its browser needs no container."""

import json
import subprocess
import sys
from importlib.resources import files
from importlib.util import find_spec
from io import BytesIO
from shutil import which

from django.conf import settings

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.demo import agent
from reviewhub.demo.open_pulls import scripted
from reviewhub.models import ApiToken, ReplayRun, Repository, Scope
from reviewhub.recipes.actions import runners
from reviewhub.recipes.domain.protocol import RunnerHeartbeat
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.replays.actions import run_progress, run_settings
from reviewhub.replays.domain.protocol import (
    PLAY_SECONDS,
    RunnerReplay,
    RunnerReplayRequest,
    RunOutcome,
)
from reviewhub.replays.queries import assignments
from reviewhub.reviews.adapters import read_picture

NAME = "Sample runner"
# With no capacity, it is given no environment, so its address is never used.
_HEARTBEAT = RunnerHeartbeat(
    runner_id="sampledemo",
    name=NAME,
    address="http://*.localhost:8100",
    capacity=0,
    engine="None: it only replays the sample shop",
)
_REQUEST = RunnerReplayRequest(runner_id=_HEARTBEAT.runner_id, capacity=1)
# The shop answers at once.
STEP_SECONDS = 4


def set_up() -> None:
    if ApiToken.objects.filter(name=NAME, scope=Scope.RUNNER).exists():
        return
    add_token(name=NAME, scope=Scope.RUNNER, repository=None, reaches_all=True)
    for repository in Repository.objects.filter(pk__in=scripted().values("repository")):
        run_settings.allow_previews(repository=repository, reach=Reach.ANYTHING, actor=None)


def beat() -> None:
    if token := _token():
        runners.record_heartbeat(token=token, heartbeat=_HEARTBEAT)


def take_turn() -> None:
    if not (assignments.unfinished().exists() and (token := _token())):
        return
    for given in run_progress.hand_out(token=token, request=_REQUEST):
        outcome = _play(given)
        picture = read_picture(BytesIO(outcome.picture)) if outcome.picture else None
        if run := ReplayRun.objects.filter(pk=given.id).first():
            run_progress.record_outcome(run=run, outcome=outcome, picture=picture)


def _token() -> ApiToken | None:
    return ApiToken.objects.filter(name=NAME, scope=Scope.RUNNER, revoked_at=None).first()


def _play(given: RunnerReplay) -> RunOutcome:
    if not given.preview_url.startswith(f"{agent.shop_url()}/"):
        return RunOutcome.not_played("The demo replays only its own shop.")
    get_browser = f"`{sys.executable} -m playwright install chromium`"
    if not find_spec("playwright"):
        return RunOutcome.not_played(
            f"The demo needs Playwright to replay. Run `{sys.executable} -m pip install "
            f"playwright` and {get_browser}, then `scripts/run demo --reset`."
        )
    order = {
        "replay": given.replay.model_dump(mode="json"),
        "address": given.preview_url,
        "secrets": {},
        # The shop's pages load the probe from there.
        "also_allow": [settings.BASE_URL],
        "executable": which("chromium") or which("chromium-browser"),
        "step_seconds": STEP_SECONDS,
    }
    command = [sys.executable, "-I", str(files("reviewhub.replays").joinpath("player.py"))]
    try:
        played = subprocess.run(
            command, input=json.dumps(order), capture_output=True, text=True, timeout=PLAY_SECONDS
        )
    except subprocess.TimeoutExpired:
        return RunOutcome.not_played("The browser did not finish in time.")
    if played.returncode:
        cause = played.stderr.strip().rpartition("\n")[2][:300]
        return RunOutcome.not_played(
            f"The demo needs Chromium to replay. Run {get_browser}, then "
            f"`scripts/run demo --reset`. {cause}"
        )
    return RunOutcome.model_validate_json(played.stdout)
