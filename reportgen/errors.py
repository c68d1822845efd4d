"""What reportgen raises, and the phrases its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

from reportgen.formatting import quoted


class InputError(ValueError):
    """Bad input or usage. The first line says what is wrong, the rest what to do."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(line for line in lines if line))


class MissingLibrary(InputError):
    """Something that one format or feature needs is not installed."""


class OutputWarning(UserWarning):
    """A report was written, but one of its formats is missing or imperfect."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""
