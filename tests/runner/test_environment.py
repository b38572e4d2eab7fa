"""Environments in real Podman. Every server and file that a container tries for is made here."""

import asyncio
import hashlib
import http.server
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from reviewhub.runner import containment
from reviewhub.runner.engine import Engine
from reviewhub.runner.environment import ContainedEnvironment
from reviewhub.runner.errors import JobFailed
from tests.runner.podman import HOST
from tests.runner.sources import SERVE, Link, archive_of, job_of

SECRET = "sample-s3cret-value"


class Machine:
    """Runs environments on a loop of its own, as a runner does."""

    def __init__(self, directory):
        self.directory, self.started = directory, []
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.engine = self.wait(Engine.find("podman", owner="sampleowner"))

    def wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(180)

    def start(self, files, **job):
        archive = self.directory / "source.tar.gz"
        archive.write_bytes(archive_of(files))
        job = job_of(len(self.started) + 1, **job)
        self.started.append(ContainedEnvironment(self.engine, job, self.directory / "jobs"))
        self.wait(self.started[-1].start(archive))
        return self.started[-1]

    def type(self, environment, script):
        command = self.wait(environment.prompt(tty=False))
        return subprocess.run(command, input=script, capture_output=True, text=True).stdout


@pytest.fixture
def machine(podman, tmp_path, monkeypatch):
    for name, value in podman.env.items():
        monkeypatch.setenv(name, value)
    machine = Machine(tmp_path)
    yield machine
    for environment in machine.started:
        print(environment.log.text)
        machine.wait(environment.stop())
    machine.wait(machine.engine.remove_all())
    machine.loop.call_soon_threadsafe(machine.loop.stop)
    assert podman.leftovers() == []
    assert list(tmp_path.glob("jobs/*")) == []


@pytest.fixture
def host_server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(200)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def get(environment, path="/"):
    with httpx.Client(transport=httpx.HTTPTransport(uds=str(environment.socket))) as client:
        return client.get(f"http://localhost{path}", timeout=60)


def test_a_service_is_built_seeded_served_and_its_crash_is_noticed(machine):
    shop = machine.start(
        {"index.html": "Shop"},
        build="echo built > /outside-the-workspace",
        command=f"{SERVE} & until [ -e stop ]; do sleep 0.1; done; echo out of stock; exit 3",
        seed="cp /outside-the-workspace seeded; head -c 20000000 /dev/urandom > big; md5sum big",
    )

    assert (get(shop).text, get(shop, "/seeded").text) == ("Shop", "built\n")
    with ThreadPoolExecutor(4) as pool:
        for reply in pool.map(lambda _: get(shop, "/big"), range(4)):
            assert hashlib.md5(reply.content).hexdigest() in shop.log.text

    subprocess.run([*machine.wait(shop.prompt(tty=False))[:4], "touch", "stop"])
    with pytest.raises(JobFailed, match="ended with status 3"):
        machine.wait(shop.watch())
    assert "out of stock" in shop.log.text


def test_an_upload_arrives_whole(machine):
    script = "#!/bin/sh\necho; head -c $CONTENT_LENGTH | md5sum"
    shop = machine.start({"cgi-bin/sum": script}, command=f"chmod +x cgi-bin/sum; {SERVE}")
    body = bytes(range(256)) * 20_000

    with httpx.Client(transport=httpx.HTTPTransport(uds=str(shop.socket))) as client:
        reply = client.post("http://localhost/cgi-bin/sum", content=body, timeout=60)

    assert reply.text.split()[0] == hashlib.md5(body).hexdigest()


def test_an_images_own_user_can_write_in_the_workspace(machine):
    dockerfile = "FROM localhost/busybox\nRUN echo app:x:70:71::/:/bin/sh > /etc/passwd\nUSER app"
    base = machine.start({"Dockerfile": dockerfile}, kind="shell", dockerfile="Dockerfile")

    shell = machine.start({"a/b": ""}, kind="shell", image=base.images.tags[0], build="touch a/c")

    assert machine.type(shell, "id -u; stat -c %u:%g . a/b a/c").split() == ["70", *["70:71"] * 3]


def test_a_static_build_gives_its_folder_without_links_to_the_host(machine, tmp_path):
    (tmp_path / "private").write_text("of the host")

    site = machine.start(
        {"page.txt": "Hello"},
        kind="static",
        folder="dist",
        build=f"mkdir dist; cp page.txt dist/index.html; ln -s {tmp_path}/private dist/leak",
    )

    assert {file.name: file.read_text() for file in site.folder.iterdir()} == {
        "index.html": "Hello"
    }


def test_a_failed_build_shows_its_output(machine):
    with pytest.raises(JobFailed, match="The build ended with status 2"):
        machine.start({}, build="echo no such module; false || exit $((1 + 1))", command=SERVE)

    assert "\nno such module\n" in machine.started[0].log.text


def test_a_push_reuses_layers_within_its_cache_scope_alone(machine):
    dockerfile = (
        "\ufeffFROM localhost/busybox\r\nRUN cat /proc/sys/kernel/random/uuid > /layer\r\n"
        'COPY index.html /\r\nCMD ["httpd", "-f", "-p", "8000", "-h", "/"]\r\n'
    )

    first, pushed, fork = (
        machine.start(
            {"Dockerfile": dockerfile, "index.html": text}, dockerfile="Dockerfile", **job
        )
        for text, job in (("1", {}), ("2", {"build": "true"}), ("3", {"cache_scope": "fork"}))
    )

    assert [get(each).text for each in (first, pushed, fork)] == ["1", "2", "3"]
    assert get(first, "/layer").text == get(pushed, "/layer").text != get(fork, "/layer").text


def test_an_install_is_cached_until_its_files_change_and_sees_no_others(machine):
    recipe = {"install": "ls -R > /seen; cat /proc/sys/kernel/random/uuid > layer", "kind": "shell"}

    first, pushed, upgraded, fork = (
        machine.type(
            machine.start({"web/package.json": listed, "page": page}, **recipe, **job),
            "cat layer; grep -c page /seen; grep package /seen; cat page",
        ).split()
        for listed, page, job in (
            ("1", "a", {}),
            ("1", "b", {"build": "echo built >> page"}),
            ("2", "b", {}),
            ("1", "a", {"cache_scope": "fork"}),
        )
    )

    assert first[1:] == ["0", "package.json", "a"]
    assert pushed == [first[0], "0", "package.json", "bbuilt"]
    assert len({first[0], upgraded[0], fork[0]}) == 3


def test_an_earlier_stage_stays_cached_when_an_old_image_goes(machine):
    dockerfile = (
        "FROM localhost/busybox AS tools\nRUN cat /proc/sys/kernel/random/uuid > /layer\n"
        "FROM localhost/busybox\nCOPY --from=tools /layer /"
    )
    job = {"kind": "shell", "dockerfile": "Dockerfile"}
    old = machine.start({"Dockerfile": dockerfile}, **job)
    layer = machine.type(old, "cat /layer")
    machine.wait(old.stop())

    machine.wait(
        machine.engine.remove_images(old.images.scope_label, only=old.images.tags, spare_hours=1)
    )

    new = machine.start({"Dockerfile": dockerfile}, **job)
    assert machine.type(new, "cat /layer") == layer != ""


def test_the_working_containers_of_an_interrupted_build_are_removed(machine, podman, tmp_path):
    steps = f"FROM {podman.image}\nLABEL {machine.engine.label}\nRUN true\nRUN false\n"
    (tmp_path / "Dockerfile").write_text(steps)
    build = ["podman", "build", "--layers", "--network=none", "--force-rm=false", tmp_path]
    subprocess.run(build, capture_output=True)
    # That of the first step, which only sets the label, holds nothing of a pull.
    podman.run("rm", "--force", "--ignore", "busybox-working-container")
    assert any("working-container" in each for each in podman.leftovers())

    machine.wait(machine.engine.remove_all())

    assert podman.leftovers() == []


def test_compose_services_start_in_order_and_find_each_other_by_name(machine):
    compose = """
        services:
          web:
            build: {context: web}
            command: sh -c 'wget -O /index.html http://db:5432/rows && httpd -f -p 8000 -h /'
            depends_on: {migrate: {condition: service_completed_successfully}}
          migrate:
            image: localhost/busybox
            command: sh -c 'sleep 1; cat /data/started /sql/rows.txt > /data/rows'
            volumes: ["data:/data", "./rows.txt:/sql/rows.txt:ro"]
            depends_on: {db: {condition: service_healthy}}
          db:
            image: localhost/busybox
            # What the images of postgres and nginx do: own their files, then change user.
            command: >
              sh -c 'sleep 1; echo $$PASSWORD > /data/started; chown -R 70:70 /data
              && chmod 700 /data && httpd -f -u 70:70 -p 5432 -h /data'
            environment: {PASSWORD: "${PASSWORD}"}
            volumes: ["data:/data", /scratch]
            healthcheck: {test: "wget -q -O - http://db:5432/started"}
        volumes: {data: }
    """

    shop = machine.start(
        {"web/Dockerfile": "FROM localhost/busybox", "rows.txt": "3 rows"},
        kind="compose",
        compose=compose,
        service="web",
        secrets={"PASSWORD": SECRET},
    )

    assert get(shop).text == f"{SECRET}\n3 rows"


def test_secrets_arrive_but_are_in_no_log_argument_or_image(machine, podman):
    key = "first line of a key\nsecond 'line' of a key"
    files = {
        "Dockerfile": "FROM localhost/busybox\n"
        "RUN --mount=type=secret,id=TOKEN cat /run/secrets/TOKEN | tee /dev/stderr | wc -c > /size"
    }

    shell = machine.start(
        files,
        kind="shell",
        dockerfile="Dockerfile",
        build='echo "building with $TOKEN"; echo "$KEY"',
        secrets={"TOKEN": SECRET, "KEY": key},
    )

    assert machine.type(shell, 'echo "$TOKEN"; echo "$KEY"; cat /size') == f"{SECRET}\n{key}\n19\n"
    assert "building with ***" in shell.log.text
    containers = json.loads(podman.run("inspect", *podman.run("ps", "-aq").split()))
    shown = [
        shell.log.text,
        podman.run("image", "inspect", *shell.images.tags),
        *(str(container["Config"]["CreateCommand"]) for container in containers),
    ]
    assert not [text for text in shown if SECRET in text or "of a key" in text]
    layers = subprocess.run(["podman", "save", shell.images.tags[-1]], capture_output=True).stdout
    assert b"size" in layers
    assert SECRET.encode() not in layers


@pytest.mark.ci
def test_a_container_has_nothing_of_the_runner_or_the_host(machine, podman, tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWHUB_TOKEN", "sample-runner-token")
    monkeypatch.setenv("ftp_proxy", "http://user:sample-proxy-password@127.0.0.1:1")
    private = tmp_path / "private"
    private.write_text("sample-host-file")
    look = f"env; cat /proc/[0-9]*/environ {private} /workspace/leak 2>/dev/null; true"
    signs = ["sample-runner-token", "sample-proxy-password", "sample-host-file"]
    control = podman.run(
        *("run", "--rm", "--network=none", "--env=REVIEWHUB_TOKEN"),
        *(f"--volume={private}:{private}:ro", podman.image, "sh", "-c", look),
    )
    assert all(sign in control for sign in signs)

    files = {"leak": Link(private), "Dockerfile": f"FROM {podman.image}\nRUN {look}"}
    for source in ({"image": podman.image}, {"dockerfile": "Dockerfile"}):
        shell = machine.start(files, kind="shell", build=look, **source)

        for seen in (shell.log.text, machine.type(shell, look)):
            assert "PATH=" in seen
            assert [sign for sign in signs if sign in seen] == []


@pytest.mark.parametrize(
    ("reach", "reached"),
    [("nothing", []), ("public", []), ("anything", ["/dockerfile", "/build", "/running"])],
)
def test_a_server_on_the_host_is_reached_only_if_the_recipe_allows_anything(
    machine, host_server, reach, reached
):
    def fetch(path):
        port = host_server.server_port
        direct = f"wget -q -Y off -O - http://{HOST}:{port}/{path}"
        return f"{direct} || wget -q -O - http://127.0.0.1:{port}/{path} || true"

    machine.start(
        {"Dockerfile": f"FROM localhost/busybox\nRUN {fetch('dockerfile')}"},
        kind="shell",
        dockerfile="Dockerfile",
        build=fetch("build"),
        seed=fetch("running"),
        build_reach=reach,
        run_reach=reach,
    )

    assert host_server.paths == reached
    refusals = machine.started[0].log.text.count("Refused a connection to 127.0.0.1")
    assert refusals == (3 if reach == "public" else 0)


def test_one_pull_cannot_reach_anothers_service(machine):
    fetch = "wget -q -O - http://app:8000/ > found"
    owner = machine.start({"index.html": "Mine"}, command=SERVE, seed=fetch)
    assert get(owner, "/found").text == "Mine"

    with pytest.raises(JobFailed, match="The seed command ended"):
        machine.start({}, kind="shell", seed=fetch)


def test_memory_processes_and_privileges_are_limited(machine):
    shell = machine.start({}, kind="shell", memory_mb=64, processes=32)

    status = machine.type(shell, "cat /proc/self/status")
    assert "NoNewPrivs:\t1" in status
    capabilities = int(status.split("CapBnd:")[1].split()[0], 16)
    # NET_ADMIN, NET_RAW, SYS_ADMIN and MKNOD, as numbered in capabilities(7).
    assert not any(capabilities >> bit & 1 for bit in (12, 13, 21, 27))
    hold = "dd if=/dev/zero of=/dev/null count=1 bs={}M; echo $?"
    assert [machine.type(shell, hold.format(size)) for size in (8, 200)] == ["0\n", "137\n"]
    forks = machine.type(shell, "for n in $(seq 60); do sleep 1 >/dev/null & echo $n; done")
    assert 16 < len(forks.split()) < 32


def test_a_build_that_takes_too_long_is_stopped(machine):
    job = job_of(dockerfile="Dockerfile")
    recipe = job.recipe.model_copy(update={"build_minutes": 0.15})
    slow = ContainedEnvironment(
        machine.engine, job.model_copy(update={"recipe": recipe}), machine.directory
    )
    machine.started.append(slow)
    archive = machine.directory / "slow.tar.gz"
    archive.write_bytes(archive_of({"Dockerfile": "FROM localhost/busybox\nRUN sleep 600"}))

    with pytest.raises(JobFailed, match="not ready within"):
        machine.wait(slow.start(archive))


def test_the_check_says_what_podman_does_not_limit(machine):
    _, unenforced = machine.wait(containment.check(machine.engine))

    # `podman build` has no --pids-limit.
    assert [sentence for sentence in unenforced if "ONBUILD" not in sentence] == [
        "The recipe's limit on processes does not hold for a Dockerfile's steps."
    ]
