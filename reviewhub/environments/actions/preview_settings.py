"""An admin's rules for a repository's environments, and whose comments count."""

from collections.abc import Iterable

from django.db import transaction

from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.environments.domain.preview_rules import Rules, filled, is_domain, template_fault
from reviewhub.environments.domain.previews import Host
from reviewhub.environments.queries import rules_of
from reviewhub.models import Commenter, PreviewRules, Repository, User


@transaction.atomic
def change_rules(
    *,
    repository: Repository,
    names: Iterable[str],
    domains: Iterable[str],
    url_template: str,
    actor: User,
) -> None:
    rules = Rules(
        _lines(names, name="An environment's name"),
        tuple(each.lower().lstrip("*.").rstrip(".") for each in _lines(domains, name="A domain")),
        cleaned(url_template, name="The template", limit=500),
    )
    _check(rules)
    repository = locks.repository(repository.pk)
    if rules == rules_of(repository):
        return
    stored = {"names": rules.names, "domains": rules.domains, "url_template": rules.url_template}
    PreviewRules.objects.update_or_create(repository=repository, defaults=stored)
    summary = (
        f"changed the environments of {repository.full_name}: "
        f"visits count in {', '.join(rules.names) or 'all'}; "
        f"domains: {', '.join(rules.domains) or 'any'}; template: {rules.url_template or 'none'}"
    )
    _record(repository, summary, actor)
    enqueue.reevaluation(repository)


@transaction.atomic
def trust_commenter(
    *, repository: Repository, login: str, host: Host, link_label: str, actor: User
) -> None:
    login = cleaned(login, name="The account", limit=255, if_empty="Name the account.")
    label = cleaned(link_label, name="The link's label", limit=80) if host is Host.LINK else ""
    if host is Host.LINK and not any(character.isalnum() for character in label):
        raise Refused("Give the label of the link to take, such as “Open preview”.")
    repository = locks.repository(repository.pk)
    commenter, _ = Commenter.objects.get_or_create(
        repository=repository, login=login.removeprefix("@").lower(), host=host, link_label=label
    )
    if not commenter.is_trusted:
        commenter.is_trusted = True
        commenter.save(update_fields=["is_trusted"])
        _record(repository, f"trusted {_described(commenter)}", actor)


@transaction.atomic
def distrust_commenter(*, repository: Repository, commenter_id: int, actor: User) -> None:
    repository = locks.repository(repository.pk)
    if commenter := repository.commenters.filter(pk=commenter_id, is_trusted=True).first():
        _record(repository, f"stopped trusting {_described(commenter)}", actor)
        commenter.delete()


def _lines(typed: Iterable[str], *, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (cleaned(x, name=name, limit=255) for x in typed))))


def _check(rules: Rules) -> None:
    for domain in rules.domains:
        if not is_domain(domain):
            raise Refused(f"“{domain}” is not a domain. Write it like preview.example.com.")
    if not rules.url_template:
        return
    if fault := template_fault(rules.url_template):
        raise Refused(fault)
    if not rules.allows(filled(rules.url_template, number=1, branch="branch", sha="a" * 40)):
        raise Refused("The template's address is outside the allowed domains.")


def _described(commenter: Commenter) -> str:
    what = f"“{commenter.link_label}” links" if commenter.link_label else commenter.host.title()
    return f"{commenter.login} for {what} in {commenter.repository.full_name}"


def _record(repository: Repository, summary: str, actor: User) -> None:
    audit.record("repository.changed", summary, actor=actor, repository=repository)
    if repository.removed_at is None:
        enqueue.everything(repository=repository)
