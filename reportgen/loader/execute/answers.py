"""The class in an answer of a language model: wrapped in markup, or named in a sentence."""

import re
from collections.abc import Iterable, Iterator

_WRAPPERS = tuple(
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (
        r"```\w*\n(.*)```",
        r"<think(?:ing)?>.*</think(?:ing)?>(.+)",
        r"<(?:\w+)>(.*)</\w+>",
        r"__label__(.*)",
        r"""\{\s*["']?[\w ]+["']?\s*:(.*)\}""",  # an object of one field
        r"\\(?:boxed|text)\{(.*)\}",
        r"(?:#+|[-•]) (.*)",
        r"""[*_`"'“‘«(\[$](.*)""",
        r"""(.*)[*_`"'”’»)\]$.!?,;:。]""",
        r"""(?!no[nt]?\b|never)(?:[^\W\d]+ ){0,2}[^\W\d]+[*_"']{0,2} ?[:=：](.*)""",  # a leading key
    )
)
_NEGATION = re.compile(  # earlier in the same clause
    r"(?i)(\b(not|no|non|never|neither|nor|cannot|hardly|than|nicht|kein\w*|pas|não|niet|не)\b|n['’]t|[不非没])"
    r"[^.,;!?\n，。]*$"
)
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"  # of a script that puts spaces between words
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
    return re.compile(rf"(?<!{_LETTER})(?<!{_LETTER}_)(?<!\d[.,])(?:{choices})(?!_?{_LETTER}|[.,]\d|['’]\w)")


def named_in(sentence: str, mentions: re.Pattern[str]) -> list[str]:
    """The labels that a sentence mentions; none if it negates one."""
    found = list(mentions.finditer(sentence))
    is_negated = any(_NEGATION.search(sentence[max(match.start() - 80, 0) : match.start()]) for match in found)
    return [] if is_negated else [match[0] for match in found]
