"""The kind of finding that a problem with a checklist question most likely is."""

import re

from reviewhub.reviews.domain.findings import Kind

# Teams word their own questions, so this goes by the words. The first match wins.
_WORDS = {
    Kind.EDGE_CASE: r"edge cases?|boundar(y|ies)|^try|sent twice",
    Kind.FEEL: r"feels?|usable|confusing|as a new user",
    Kind.INTEGRATION: r"real system|integrat\w+|migrations?|dependenc(y|ies)|CI|still work",
    Kind.INTENT: r"meant|asked for|criteri(on|a)|is this met",
}


def fitting_kind(question: str) -> Kind:
    # What it quotes from the intent could be about anything.
    words = question.partition("“")[0]
    fitting = (kind for kind, any_of in _WORDS.items() if re.search(rf"(?i)\b({any_of})\b", words))
    return next(fitting, Kind.OTHER)
