"""One colour and one shape for each model or series."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

# Okabe and Ito's colours, darkened where they would be faint as text. Shapes repeat what colour says.
COLOURS = ("#0072b2", "#c45300", "#00805d", "#ab4d86", "#946800", "#6a51c4", "#1b7f93", "#8a5a3c")
GLYPHS = ("●", "■", "▲", "◆", "▼", "✚", "✖", "★")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#57606a"
LONG_NAME = 28


@dataclass(frozen=True)
class Look:
    """`slot` picks the colour in the style sheet."""

    name: str
    slot: str
    colour: str
    glyph: str
    marker: str = ""

    @classmethod
    def numbered(cls, name: str, index: int) -> Look:
        if index >= len(COLOURS):
            return cls(name, "rest", GREY, "○", "o")
        return cls(name, str(index), COLOURS[index], GLYPHS[index], MARKERS[index])


BASELINE = Look("baseline", "baseline", GREY, "╍")


def short_names(names: Sequence[str]) -> list[str]:
    """Long names without the start and the end that they all share, as those of a sweep do."""
    if len(names) < 2 or max(map(len, names)) <= LONG_NAME:
        return list(names)
    words = [re.findall(r"[^\W_]+[\W_]*|[\W_]+", name) for name in names]
    # One shared word stays on each side, since it says what the rest means.
    start = max(_shared(words) - 1, 0)
    end = max(_shared([own[start:][::-1] for own in words]) - 1, 0)
    return [("…" if start else "") + "".join(own[start : len(own) - end]) + ("…" if end else "") for own in words]


def _shared(words: Sequence[Sequence[str]]) -> int:
    """How many of their first words all have in common."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))))
