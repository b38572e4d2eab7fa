"""A pytest plugin: Podman with a browser's image, made of this machine's own programs."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.runner.podman import Podman, private_podman, require_programs

IMAGE = "localhost/browser"
CHROMIUM = Path("/usr/lib/chromium")
# Which of these it needs depends on its version.
PACKAGES = ("playwright", "greenlet", "pyee", "typing_extensions")
LAUNCH = "from playwright.sync_api import sync_playwright as s\nwith s() as p: p.chromium.launch()"
UNUSED = re.compile(r"/(test|site-packages|dist-packages|config-3[^/]*)$|libVkLayer")


def _link(files, name, target):
    link = tarfile.TarInfo(name)
    link.type, link.linkname = tarfile.SYMTYPE, str(target)
    files.addfile(link)


def _expected_browser():
    """Playwright names the path when it finds nothing there."""
    variables = os.environ | {"PLAYWRIGHT_BROWSERS_PATH": "/browsers"}
    failed = subprocess.run([sys.executable, "-c", LAUNCH], env=variables, capture_output=True)
    return re.search(r"doesn't exist at (\S+)", failed.stderr.decode())[1]


def _fill(files):
    python, standard = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    programs = [python, CHROMIUM / "chromium", *standard.glob("lib-dynload/*.so")]
    for found in filter(None, map(find_spec, PACKAGES)):
        origin = Path(found.origin)
        source = origin.parent if origin.stem == "__init__" else origin
        files.add(source, f"packages/{source.name}")
        programs += [*source.glob("*.so"), *source.glob("driver/node")]
    # NSS loads these by name.
    for name in ("libsoftokn3.so", "libfreeblpriv3.so", "libnssckbi.so"):
        programs += [*Path("/usr/lib").glob(f"*/{name}"), *Path("/usr/lib").glob(f"*/nss/{name}")]
    listed = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    libraries = {*re.findall(r"(/\S+) \(0x", listed), *(p for p in programs if "lib" in p.name[:3])}
    fonts = sorted(Path("/usr/share/fonts").rglob("*Sans*.ttf"))[:4]
    for path in (python, standard, CHROMIUM, "/etc/fonts/fonts.conf", *fonts, *libraries):
        files.add(path, filter=lambda entry: None if UNUSED.search(entry.name) else entry)
    _link(files, "bin/python3", python)
    _link(files, _expected_browser(), CHROMIUM / "chromium")


def _store_with_image():
    """Kept between runs, since the image takes a while to make."""
    made_of = f"{version('playwright')}-{(CHROMIUM / 'chromium').stat().st_size}"
    directory = Path(tempfile.gettempdir()) / f"test-browser-{os.getuid()}-{made_of}"
    with Path(f"{directory}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "ready").exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            variables = ("PYTHONPATH=/packages", "PLAYWRIGHT_BROWSERS_PATH=/browsers")
            podman = Podman(directory, "overlay")
            podman.add_image(IMAGE, _fill, *variables)
            podman.run("rmi", podman.image, podman.relay_image)
            (directory / "ready").touch()
    return directory / "store"


@pytest.fixture(scope="session")
def podman_with_browser():
    require_programs()
    if not CHROMIUM.is_dir() or "overlay" not in Path("/proc/filesystems").read_text():
        pytest.skip("needs Debian's chromium, and the overlay file system")
    # vfs would copy the whole image for each container.
    with private_podman("overlay", [_store_with_image()]) as podman:
        podman.env["REVIEWHUB_BROWSER_IMAGE"] = IMAGE
        yield podman
