"""Numbers and lists as text. Rounding never misleads: 99.97% is not 100.0%, and p is never 0."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

MINUS = "−"
MOST_DECIMALS = 12
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decimals(values: Sequence[float], least: int, landmarks: Sequence[float]) -> int:
    """The fewest decimals that keep different values apart, and off landmarks they do not reach."""
    distinct = {round(value, MOST_DECIMALS) for value in (*values, *landmarks)}
    for places in range(least, MOST_DECIMALS):
        if len({round(value, places) for value in distinct}) == len(distinct):
            return places
    return MOST_DECIMALS


def fixed(value: float, places: int) -> str:
    """A half goes to the even digit, whatever binary noise it carries, so a share and its rest add up to 100."""
    return f"{Decimal(f'{value:.15g}'):z,.{places}f}".replace("-", MINUS)


def percents(*shares: float, least: int = 1) -> list[str]:
    """Shares that are read side by side, with enough decimals to tell them apart."""
    values = [100 * share for share in shares]
    places = decimals(values, least, (0, 100))
    return [f"{fixed(value, places)}%" for value in values]


def percent(share: float, least: int = 1) -> str:
    return percents(share, least=least)[0]


def numbers(*values: float, least: int = 3) -> list[str]:
    places = decimals(values, least, (0, 1))
    return [fixed(value, places) for value in values]


def number(value: float, least: int = 3) -> str:
    return numbers(value, least=least)[0]


def significant(value: float, digits: int = 2) -> str:
    """A rough size, such as 1.6, 20 or 4,300."""
    if value == 0:
        return "0"
    places = digits - 1 - math.floor(math.log10(abs(value)))
    text = fixed(round(value, places), max(places, 0))
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(value: float) -> str:
    """A value that may be typed back in, such as a threshold."""
    return repr(float(value)).removesuffix(".0")


def count(value: float) -> str:
    """Weights and repeats make counts fractional. A small one keeps a decimal, and is never shown as 0."""
    if value >= 100 or abs(value - round(value)) < 1e-6:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 0.1 else significant(value, 1)


def abbreviated(rows: float) -> str:
    """Such as 1.3k."""
    power = min((len(f"{float(f'{rows:.2g}'):.0f}") - 1) // 3, 4)
    return significant(rows / 1000**power) + ["", "k", "M", "G", "T"][power]


def p_value(p: float) -> str:
    if p < 0.0001:
        return "p < 0.0001"
    conventional_levels = ("0.001", "0.01", "0.05", "0.1", "1")
    digits = next((d for d in range(2, 6) if significant(p, d) not in conventional_levels), 2)
    return f"p = {significant(p, digits)}"


def counted(amount: float, noun: str, plural: str = "") -> str:
    return f"{count(amount)} {noun if amount == 1 else plural or noun + 's'}"


def mid_sentence(title: str) -> str:
    """A metric's title in lower case, unless it starts with an abbreviation or a name."""
    first = title.split()[0]
    is_word = re.fullmatch(r"[A-Z][a-z]+(-\d+)?", first) and first not in ("Brier", "Hamming")
    return title[0].lower() + title[1:] if is_word else title


def printable(text: str) -> str:
    """Without the control characters that would act on a terminal or reorder a page."""
    return _CONTROLS.sub("\ufffd", text)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str, longest: int = 80) -> str:
    """A long name keeps both ends, since names that are alike often differ last."""
    tail = text[-(longest // 3) :] if len(text) > longest else ""
    return f"“{shortened(text, longest - len(tail))}{tail}”"


def listed(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    shown = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{count(len(shown) - most + 1)} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted_list(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    return listed(map(quoted, items), most, last)
