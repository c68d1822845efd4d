"""When two cells are the same label."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

MISSING = frozenset(
    {"na", "n/a", "nan", "none", "null", "nil", "<na>", "nat", "?", "-", "--", "—", "–", ".", "\\n", "missing"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Positive words, each with the negative that it implies.
OPPOSITES = frozendict({"1": "0", "yes": "no", "positive": "negative"})

_NUMBER = re.compile(r"[+-]?((0|[1-9]\d{0,30})(\.\d*([eE][+-]?\d{1,2})?|,00?)?|\.\d+)")
_WRAPPED = re.compile(r"(?:[Tt]ensor\w*|array|np\.\w+)\((.*?)(?:, *\w+=.*)?\)|\[([^,\s]+)\]")
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_SPACES = str.maketrans(dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "))
WORD = re.compile(r"\d+|[^\W\d_]+")
_remembered = lru_cache(maxsize=2**16)  # each label is looked at many times


def tidy(text: str) -> str:
    """Without padding, with one kind of space, and with accents composed."""
    text = text.strip().rstrip("\0")
    return text if text.isascii() else unicodedata.normalize("NFC", text.strip(_INVISIBLE).strip().translate(_SPACES))


@_remembered
def squashed(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(WORD.findall(unicodedata.normalize("NFKC", name))).casefold()


def as_number(text: str) -> Decimal | None:
    """A code such as 007 is no number."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    wrapped = _WRAPPED.fullmatch(plain)
    plain = (wrapped[1] or wrapped[2] or "") if wrapped else plain
    return Decimal(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


@_remembered
def spelling(text: str) -> str:
    """The label as it is shown: 1.0 and +1 are 1."""
    text = tidy(text)
    number = as_number(text)
    return str(int(number)) if number is not None and number == int(number) else text


def identity(text: str) -> str:
    """Equal for cells that are always one class."""
    text = spelling(text)
    return {"true": "1", "false": "0"}.get(text.casefold(), text)


@_remembered
def folded(text: str) -> str:
    """Equal for cells that are one class unless the data shows otherwise. Single letters keep their case."""
    text = identity(text)
    if (number := as_number(text)) is not None:
        return f"{number.normalize():f}" if "." in text else text
    if len(text) == 1:
        return text
    return identity(" ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix("."))


def is_fraction(text: str) -> bool:
    try:
        return float(text.replace(",", ".").replace("−", "-").replace("%", "e-2")) % 1 > 0
    except ValueError:
        return False


def is_number(text: str) -> bool:
    return as_number(tidy(text)) is not None or is_fraction(text)


def is_plain(text: str) -> bool:
    """A number, a boolean, yes or no: among such labels, NA cannot be a class."""
    return folded(text) in ("yes", "no") or as_number(identity(text)) is not None or tidy(text).isdecimal()


def means_missing(text: str) -> bool:
    return tidy(text).casefold() in MISSING or not tidy(text)


def places(width: int) -> list[str]:
    """What stands for the classes of a vector that names none."""
    return [str(index) for index in range(width)]


def sorted_order(label: str) -> tuple[int, Decimal, str]:
    """Numbers by value, then words by code point: the order of scikit-learn's `classes_`, and so of its scores."""
    number = as_number(identity(label))
    return (1, Decimal(0), label) if number is None else (0, number, label)


def natural_order(label: str) -> tuple[int, Decimal, str, str]:
    """For showing labels: Class2 comes before Class10."""
    kind, number, _ = sorted_order(label)
    return kind, number, label if label.isdecimal() else re.sub(r"\d+", lambda run: run[0].zfill(20), label), label
