"""A build is the shop at one commit. Its address holds all there is to know about it."""

import hashlib
import re
from dataclasses import dataclass

from reviewhub.demo.shop.features import ShopFeature

_PATH = re.compile(rf"/({'|'.join(ShopFeature)})/([0-9a-zA-Z]{{1,64}})-[0-9a-f]{{6}}/")


@dataclass(frozen=True)
class Build:
    feature: ShopFeature
    sha: str
    is_fixed: bool

    @property
    def path(self) -> str:
        return build_path(self.feature, sha=self.sha, is_fixed=self.is_fixed)


def build_path(feature: ShopFeature, *, sha: str, is_fixed: bool) -> str:
    # The digest is no secret. It only keeps the address from spoiling the review.
    tag = hashlib.sha256(f"{feature} {sha} {is_fixed}".encode()).hexdigest()[:6]
    return f"/{feature}/{sha}-{tag}/"


def find_build(path: str) -> Build | None:
    """The build that a page's path lies in."""
    if match := _PATH.match(path):
        for is_fixed in (False, True):
            build = Build(ShopFeature(match[1]), match[2], is_fixed)
            if build.path == match[0]:
                return build
    return None
