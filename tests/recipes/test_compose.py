import re

import pytest

from reviewhub.recipes.domain.compose import (
    ComposeBuild,
    ComposeMount,
    Healthcheck,
    StartCondition,
    parse_compose,
)
from reviewhub.recipes.domain.values import InvalidRecipe

SHOP = """\
x-common: &common
  environment:
    MODE: preview
    DEBUG: no
    PASSWORD: ${PASSWORD}
services:
  web:
    <<: *common
    build: {context: ./app, dockerfile: docker/Dockerfile, args: [FLAVOUR]}
    command: serve --name "Sample shop" --cost $$5
    ports: ["22:22"]
    depends_on:
      db: {condition: service_healthy}
  db:
    image: postgres:${VERSION:-16}
    healthcheck: {test: pg_isready, interval: 1m30s, timeout: 500ms}
    volumes:
      - data:/var/lib/data
      - ./seed/../init.sql:/init.sql:ro
volumes:
  data:
"""


def web(lines):
    return "services:\n  web:\n    image: busybox\n    " + lines


def test_services_come_in_starting_order_with_composes_meanings():
    db, app = parse_compose(SHOP, {"FLAVOUR": "plain"}, {"PASSWORD": "a: $b"})

    assert (db.name, db.image) == ("db", "postgres:16")
    assert db.healthcheck == Healthcheck(("sh", "-c", "pg_isready"), interval=90, timeout=0.5)
    assert db.volumes == (ComposeMount("data", "/var/lib/data"),)
    assert db.checkout_mounts == (ComposeMount("init.sql", "/init.sql", is_read_only=True),)
    assert app.build == ComposeBuild("app", "app/docker/Dockerfile", args={"FLAVOUR": "plain"})
    assert app.command == ("serve", "--name", "Sample shop", "--cost", "$5")
    assert app.environment == {"MODE": "preview", "DEBUG": "no", "PASSWORD": "a: $b"}
    assert app.depends_on == {"db": StartCondition.HEALTHY}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SHOP,
        SHOP.replace("\n", "\r\n"),
        SHOP.replace(" ", "\xa0"),
        SHOP.replace("\n", " \t\n"),
        re.sub(r"(?m)^(  )+", lambda indent: "\t" * (len(indent[0]) // 2), SHOP),
    ],
    ids=["bom", "crlf", "no-break", "trailing", "tabs"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert parse_compose(saved, {}) == parse_compose(SHOP, {})


def test_nothing_is_taken_from_the_process(monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "sample")

    (service,) = parse_compose(web("environment: [SAMPLE_TOKEN, 'COPY=$SAMPLE_TOKEN']"), {})

    assert service.environment == {"COPY": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (web("privileged: true"), "services.web: “privileged” is not allowed"),
        (web("cap_add: [ALL]\n    pid: host"), "“cap_add”, “pid” are not allowed"),
        (web("network_mode: host"), "“network_mode”"),
        (web("env_file: .env"), "“env_file” is not allowed. Give its values"),
        (web("<<: {devices: [/dev/sample]}"), "“devices”"),
        (web("volumes: [/run/sample.sock:/sock]"), "outside the checkout"),
        (web("volumes: [./a/../../b:/b]"), "outside the checkout"),
        (web("volumes: ['~/b:/b']"), "outside the checkout"),
        (web("volumes: ['${FOLDER:-/srv}:/b']"), "outside the checkout"),
        (web("volumes: [{type: bind, source: /srv, target: /b}]"), "outside the checkout"),
        (web("volumes: [other:/b]"), "“other” is not listed"),
        (web("volumes: ['./a:/b:rshared']"), "“rshared” is not allowed"),
        (web("\nvolumes: {a: {driver_opts: {device: /srv}}}"), "volumes.a: “driver_opts”"),
        (web("\ninclude: [other.yml]"), "“include”"),
        (web("build: {context: ., dockerfile: /srv/Dockerfile}"), "outside the checkout"),
        (web("build: https://example.com/shop.git"), "cannot hold a colon"),
        (web("build: {context: ., ssh: [default]}"), "services.web.build: “ssh”"),
        (web("user: --privileged"), "services.web.user"),
        (web("command: login $PASSWORD"), "PASSWORD is a secret"),
        (web("command: ${MISSING:?}"), "MISSING is required"),
        (web("depends_on: [db]"), "“db”, which is not a service"),
        (web("depends_on: [web]"), "wait for each other"),
        (web("depends_on: {web: {condition: service_healthy}}"), "needs a healthcheck"),
        (web("healthcheck: {test: ls, interval: 5}"), "not a duration"),
        (web("image: other"), "Line 4 repeats the key “image”"),
        (web("command: !!python/name:os.getcwd"), "has a tag"),
        (web("command: [a"), "not valid YAML"),
        ("services: {web: {image: --privileged}}", "not an image's name"),
        ("services: {web: {image: 'oci:srv'}}", "not an image's name"),
        ("services: {-v: {image: busybox}}", "not a name"),
        ("services: {web: {}}", "an image or a build"),
        ("", "between 1 and 10"),
        pytest.param("#" * 32_001, "over 32,000 characters", id="long"),
        pytest.param("[" * 30_000, "too large or too deep", id="deep"),
        ("x-a: &a [*a]", "too large or too deep"),
        pytest.param(
            "x-0: &a0 [a]\n"
            + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "too large or too deep",
            id="aliases",
        ),
    ],
)
def test_what_is_not_listed_is_refused_by_name(text, cause):
    with pytest.raises(InvalidRecipe, match=re.escape(cause)):
        parse_compose(text, {}, {"PASSWORD": "sample"})
