"""A repository's rules for environments, and who may announce them."""

from reviewhub.environments.domain.preview_rules import Rules
from reviewhub.environments.domain.previews import Host, Speaker
from reviewhub.models import Repository
from reviewhub.models.previews import Commenter


def rules_of(repository: Repository) -> Rules:
    stored = getattr(repository, "preview_rules", None)
    if stored is None:
        return Rules()
    return Rules(tuple(stored.names), tuple(stored.domains), stored.url_template)


def commenters(repository: Repository, *, is_trusted: bool) -> list[Commenter]:
    return list(repository.commenters.filter(is_trusted=is_trusted).order_by("login", "pk"))


def trusted_speakers(repository: Repository) -> list[Speaker]:
    trusted = commenters(repository, is_trusted=True)
    return [Speaker(each.login, Host(each.host), each.link_label) for each in trusted]


def recent_names(repository: Repository) -> list[str]:
    latest = repository.environments.order_by("-pk").values_list("name", flat=True)[:100]
    return sorted(set(latest))[:20]
