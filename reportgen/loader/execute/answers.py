"""The class in an answer of a language model: wrapped in markup, or named in a sentence."""

import re
from collections.abc import Iterable, Iterator

_WRAPPERS = tuple(
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (
        r"```\w*\n(.*)```",
        r"<(?:\w+)>(.*)</\w+>",
        r"""\{\s*["']?[\w ]+["']?\s*:(.*)\}""",  # an object of one field
        r"\\(?:boxed|text)\{(.*)\}",
        r"(?:#+|[-•]) (.*)",
        r"""[*_`"'“‘«(\[$](.*)""",
        r"""(.*)[*_`"'”’»)\]$.!?,;:。]""",
        r"""(?!no[nt]?\b|never)(?:[^\W\d]+ ){0,2}[^\W\d]+[*_"']{0,2} ?[:=：](.*)""",  # a leading key
    )
)
_NEGATION = re.compile(
    r"(?i)(\b(not|no|non|never|neither|nor|cannot|hardly|than)|n['’]t)[\s*_\"'`-]+(\w+\s+){0,3}[*_\"'`]*$"
)
MOST_LAYERS = 24


def unwrappings(text: str) -> Iterator[str]:
    """The text, and what is left as each layer of punctuation, markup or key comes off."""
    for _ in range(MOST_LAYERS):
        yield text
        inner = next((match[1] for wrapper in _WRAPPERS if (match := wrapper.fullmatch(text))), "")
        if not (text := inner.strip()):
            return


def mentions_of(labels: Iterable[str]) -> re.Pattern[str]:
    """Finds the labels as whole words, the longest first. A single letter keeps its case."""
    words = (re.escape(label).replace("_", "[_ ]") for label in sorted(labels, key=len, reverse=True))
    choices = "|".join(word if len(word) == 1 else f"(?i:{word})" for word in words)
    return re.compile(rf"(?<![^\W_])(?<![^\W_]_)(?<!\d[.,])(?:{choices})(?!_?[^\W_]|[.,]\d|['’]\w)")


def named_in(sentence: str, mentions: re.Pattern[str]) -> list[str]:
    """The labels that a sentence mentions; none if it negates one."""
    found = list(mentions.finditer(sentence))
    is_negated = any(_NEGATION.search(sentence[max(match.start() - 80, 0) : match.start()]) for match in found)
    return [] if is_negated else [match[0] for match in found]
