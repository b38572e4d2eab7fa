"""A pytest plugin: real Podman with a store of its own, and images made from local files."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAMS = ("podman", "runc", "slirp4netns", "busybox")
PYTHON = "/usr/bin/python3"
# These also work in a virtual machine that has no systemd and no overlay file system. With
# slirp4netns, a container that may reach anything changes none of the machine's firewall rules,
# and finds the machine's loopback at HOST.
CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "slirp4netns"
[network]
network_config_dir = "{0}/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "{0}/tmp"
network_cmd_options = ["allow_host_loopback=true"]
"""
STORAGE_CONF = """
[storage]
driver = "{1}"
graphroot = "{0}/store"
rootless_storage_path = "{0}/store"
runroot = "{0}/run"
[storage.options]
additionalimagestores = {2}
[storage.options.overlay]
skip_mount_home = "true"
"""
HOST = "10.0.2.2"
LIST_MODULES = """
import asyncio, encodings.idna, http.server, sqlite3, sys
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", None) or "", getattr(module, "__cached__", None) or "")
"""


class Podman:
    image = "localhost/busybox"
    relay_image = "localhost/python"

    def __init__(self, directory, driver, stores=()):
        self.directory = directory
        storage = STORAGE_CONF.format(directory, driver, [*map(str, stores)])
        (directory / "containers.conf").write_text(CONTAINERS_CONF.format(directory))
        (directory / "storage.conf").write_text(storage)
        self.env = {
            "CONTAINERS_CONF": str(directory / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(directory / "storage.conf"),
            "REVIEWHUB_RELAY_IMAGE": self.relay_image,
        }
        # All its containers are removed at the end, so it must not be the user's own store.
        assert self.run("info", "--format={{.Store.GraphRoot}}") == str(directory / "store")
        self._base = set(self.run("images", "--quiet", "--no-trunc").split())
        self.add_image(self.image, _add_busybox)
        self.add_image(self.relay_image, _add_python)

    def run(self, *arguments):
        return _output("podman", *arguments, env=os.environ | self.env)

    def leftovers(self):
        """Every container, volume, network and image but those that it started with."""
        images = self.run("images", "--all", "--quiet", "--no-trunc").split()
        networks = self.run("network", "ls", "--quiet").split()
        return [
            *self.run("ps", "--all", "--external", "--format={{.Names}}").split(),
            *self.run("volume", "ls", "--quiet").split(),
            *(network for network in networks if network != "podman"),
            *(image for image in images if image not in self._base),
        ]

    def add_image(self, name, fill, *variables):
        archive = self.directory / "image.tar"
        with tarfile.open(archive, "w", dereference=True) as files:
            folder = tarfile.TarInfo("tmp")
            folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
            files.addfile(folder)
            fill(files)
        changes = [f"--change=ENV {each}" for each in ("PATH=/bin:/usr/bin", *variables)]
        self._base.add(self.run("import", "--quiet", *changes, archive, name))
        archive.unlink()


def _output(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def _add_busybox(files):
    files.add(shutil.which("busybox"), "bin/busybox")
    for name in set(_output("busybox", "--list").split()) - {"busybox"}:
        link = tarfile.TarInfo(f"bin/{name}")
        link.type, link.linkname = tarfile.SYMTYPE, "busybox"
        files.addfile(link)


def _add_python(files):
    """Only what the tests import, since this store copies an image for each container."""
    modules = _output(PYTHON, "-I", "-S", "-c", LIST_MODULES).split()
    # Without ssl, which asyncio can do without.
    modules = [path for path in modules if "ssl." not in path or "sslproto" in path]
    programs = [PYTHON, *(path for path in modules if path.endswith(".so"))]
    libraries = re.findall(r"(/\S+) \(0x", _output("ldd", *programs))
    for path in {PYTHON, *modules, *libraries}:
        if Path(path).exists():
            files.add(path)


@contextmanager
def private_podman(driver="vfs", stores=()):
    # Not pytest's folder: Podman refuses a long path.
    with tempfile.TemporaryDirectory(prefix="podman-", ignore_cleanup_errors=True) as directory:
        podman = Podman(Path(directory), driver, stores)
        try:
            yield podman
        finally:
            podman.run("rm", "--all", "--force", "--time=0")


def require_programs():
    if missing := [name for name in (*PROGRAMS, PYTHON) if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)} (Debian's busybox-static has the right busybox)")


@pytest.fixture(scope="session")
def podman():
    require_programs()
    with private_podman() as podman:
        yield podman
