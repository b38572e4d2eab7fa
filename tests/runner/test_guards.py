"""What the runner refuses or hides, with no engine."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewhub.recipes.domain.protocol import LOG_CHARACTERS
from reviewhub.runner import checkout, dockerfile, egress
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from tests.runner.sources import Link, archive_of


@pytest.fixture
def unpack(tmp_path):
    def unpack(files):
        archive = tmp_path / "source.tar.gz"
        archive.write_bytes(files if isinstance(files, bytes) else archive_of(files))
        return checkout.unpack(archive, tmp_path / "root")

    return unpack


def test_only_links_that_stay_inside_are_kept(unpack, tmp_path):
    (tmp_path / "private").write_text("of the host")
    links = {"a/up": "..", "near": "a/up/a/b", "round": "a/up/../private", "far": tmp_path}

    left_out = unpack({"a/b": "text"} | {name: Link(to) for name, to in links.items()})

    assert sorted(left_out) == ["far", "round"]
    assert checkout.locate(tmp_path / "root", "near").read_text() == "text"
    for name in ("round", "far/private", "../private", str(tmp_path / "private")):
        with pytest.raises(JobFailed):
            checkout.locate(tmp_path / "root", name)


@pytest.mark.parametrize("name", ["../escaped", "{}/escaped", "up/escaped"])
def test_nothing_is_written_outside(unpack, tmp_path, name):
    with pytest.raises(JobFailed):
        unpack({"up": Link(".."), name.format(tmp_path): "text"})

    assert not (tmp_path / "escaped").exists()


def test_a_damaged_archive_is_refused(unpack):
    with pytest.raises(JobFailed, match="could not be unpacked"):
        unpack(archive_of({"a": "".join(map(str, range(9000)))})[:500])


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ENTRIES"])
def test_an_archive_over_a_limit_is_refused(unpack, monkeypatch, limit):
    monkeypatch.setattr(checkout, limit, 2)

    with pytest.raises(JobFailed, match="over the limit"):
        unpack(dict.fromkeys("abc", "x"))


def prepare(text, may_reach_anything=False, **arguments):
    return dockerfile.prepare(
        text, labels=["a=b"], arguments=arguments, may_reach_anything=may_reach_anything
    )


def test_every_stage_is_labelled_and_its_image_named_in_full():
    text = (
        'ARG V="20"\nARG W\nfrom node:${V}-${W} as Build\nRUN apk \\\n  # why\n  add $TOOLS\n'
        "ADD a.tar $HOME\nFROM \\\n  build\nFROM --platform=$BUILDPLATFORM example.com/a"
    )

    assert prepare(text, W="slim") == (
        'ARG V="20"\nARG W\nFROM docker.io/node:20-slim AS Build\nLABEL a=b\n'
        "RUN apk \\\n  # why\n  add $TOOLS\nADD a.tar $HOME\nFROM build\nLABEL a=b\n"
        "FROM --platform=$BUILDPLATFORM example.com/a\nLABEL a=b\n"
    )


@pytest.mark.parametrize(
    "line",
    [
        "ADD http://internal.example/a /a",
        "a\\\ndd --chown=1 http://internal.example/a /a",
        'ADD ["http\\u003a//internal.example/a","/a"]',
        "ADD $ADDRESS /a",
        "ONBUILD ADD git@internal.example:a.git /a",
        "RUN --network=host true",
        'RUN --net"work"=host true',
        "RUN --security=insecure true",
        "RUN --mount=type=bind,from=oci:/srv/a,target=/a true",
        "COPY --from=dir:/srv/a / /",
        "FROM docker-archive:/srv/a.tar",
        "ARG A=oc\nFROM ${A}i:/srv/a",
        "# escape=`",
    ],
)
def test_a_dockerfile_cannot_step_outside_its_build(line):
    with pytest.raises(JobFailed):
        prepare(f"{line}\n")


def test_a_build_that_may_reach_anything_may_add_from_an_address():
    line = "ADD http://internal.example/a /a\n"

    assert line in prepare(line, may_reach_anything=True)


def test_no_special_purpose_address_is_public():
    # From IANA's registries. They are only classified: nothing is sent.
    special = (
        "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.0.1 224.0.0.1 "
        ":: ::1 fd00::1 fe80::1 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::"
    )

    assert [address for address in special.split() if egress.is_public(address)] == []
    assert egress.is_public("172.32.0.1")


@pytest.mark.parametrize("is_allowed", [True, False])
@pytest.mark.parametrize(
    "head",
    [
        "GET http://{0}/a?b HTTP/1.1\r\nHost: {0}\r\nProxy-Connection: keep-alive\r\n\r\n",
        "CONNECT {0} HTTP/1.1\r\n\r\nGET /a?b HTTP/1.1\r\nHost: {0}\r\nConnection: close\r\n\r\n",
    ],
)
def test_the_forward_proxy_judges_a_name_by_its_address(head, is_allowed):
    async def echo(reader, writer):
        writer.write(await reader.readuntil(b"\r\n\r\n"))
        writer.close()

    async def ask():
        allows = "127.0.0.1".__eq__ if is_allowed else egress.is_public
        async with (
            await asyncio.start_server(echo, "127.0.0.1") as site,
            await asyncio.start_server(
                lambda *client: egress.forward(client, allows=allows, log=JobLog()), "127.0.0.1"
            ) as proxy,
        ):
            host = f"localhost:{site.sockets[0].getsockname()[1]}"
            reader, writer = await asyncio.open_connection(*proxy.sockets[0].getsockname())
            writer.write(head.format(host).encode())
            reply = await reader.read()
            writer.close()
            return host, reply.decode()

    host, reply = in_a_thread(ask())

    if is_allowed:
        assert reply.endswith(f"GET /a?b HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n")
    else:
        assert reply.startswith("HTTP/1.1 403")


@pytest.mark.parametrize("before", [0, 65530, 2 * 65536 - 6])
def test_a_secret_is_masked_wherever_the_output_is_cut(before):
    shown = []
    log = JobLog(["sample-secret"], shown.append)

    async def follow():
        output = asyncio.StreamReader()
        output.feed_data(b"." * before + b"sample-secret\r\n\x1b[31mend\x00")
        output.feed_eof()
        await log.follow(output)

    in_a_thread(follow())

    assert "".join(shown).replace(".", "").split() == ["***", "end"]
    assert len(log.text) <= LOG_CHARACTERS


def in_a_thread(work):
    """Playwright may have left a loop running on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()
