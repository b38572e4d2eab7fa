import hashlib
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.management import call_command

from reviewhub.config import data_dir


def collect() -> None:
    stamp = settings.DATA_DIR / "static-stamp"
    manifest = Path(settings.STATIC_ROOT) / "staticfiles.json"
    current = _fingerprint()
    with data_dir.locked(settings.DATA_DIR):
        if not (manifest.exists() and stamp.exists() and stamp.read_text() == current):
            call_command("collectstatic", interactive=False, clear=True, verbosity=0)
            stamp.write_text(current)


def _fingerprint() -> str:
    digest = hashlib.sha256()
    for finder in finders.get_finders():
        for name, storage in sorted(finder.list([]), key=lambda found: found[0]):
            digest.update(name.encode() + Path(storage.path(name)).read_bytes())
    return digest.hexdigest()
