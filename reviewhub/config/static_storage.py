from urllib.parse import quote

from whitenoise.storage import CompressedManifestStaticFilesStorage


class HashedWhenCollected(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    """Hashed, compressed files once `serve` has collected them; the originals until then."""

    # References inside a file keep their plain names, which are served too. Rewriting them
    # would fail on a library's script that names a source map it does not ship.
    patterns = ()

    def stored_name(self, name: str) -> str:
        return str(self.hashed_files.get(self.hash_key(name), name))

    def url(self, name: str, force: bool = False) -> str:
        """Faster than Django's, which parses each URL twice to support those references."""
        return f"{self.base_url}{quote(self.stored_name(name))}"
