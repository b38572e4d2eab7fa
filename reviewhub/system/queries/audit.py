"""Searching the whole audit log. For admins only."""

from django.db.models import Q, QuerySet

from reviewhub.models import AuditEntry

MOST_WORDS = 12
_SEARCHED = ("summary", "event", "actor__username", "repository__path", "pull__title")


def search(text: str) -> QuerySet[AuditEntry]:
    """Newest first. Every word must appear somewhere in an entry; `#12` is a pull's number."""
    entries = AuditEntry.objects.select_related("actor", "repository", "pull").order_by("-pk")
    for word in text.replace("\0", "").split()[:MOST_WORDS]:
        entries = entries.filter(_mentions(word[:200]))
    return entries


def _mentions(word: str) -> Q:
    if word.startswith("#") and word[1:].isdecimal() and len(word) <= 10:
        return Q(pull__number=int(word[1:]))
    return Q(*((f"{column}__icontains", word) for column in _SEARCHED), _connector=Q.OR)
