"""What --threshold takes: a number, or a rule by which one is chosen; for one model, or for all."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.formatting import quoted

NUMBER = r"(?P<number>[+-]?(?:\d+[.,]?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?P<percent>%?)"
RATES = frozendict(recall=">", precision=">", specificity=">", npv=">", fpr="<", fnr="<")  # and which way is better
FORMS = "Write a number, 'best', 'recall >= 0.9' or 'flag 5%'; for one model, MODEL=RULE."
_RULE = re.compile(
    rf"(?is)((?P<model>.+?)\s*(?<![<>])=\s*)??(?P<rule>best|((?P<flag>flag)|(?P<rate>\w+)\s*(?P<sign>[<>])=?)?\s*{NUMBER})"
)


@dataclass(frozen=True)
class ThresholdRule:
    text: str
    kind: Literal["given", "best", "target", "flag"]
    number: float = 0  # the threshold, the target, or the share of rows to flag
    rate: str = ""  # the metric that has the target


def number_in(match: re.Match[str]) -> float:
    return float(match["number"].replace(",", ".")) / (100 if match["percent"] else 1)


def parse_threshold_rules(texts: Iterable[str]) -> dict[str | None, ThresholdRule]:
    """By model, with None for the rule that serves the others."""
    rules: dict[str | None, ThresholdRule] = {}
    for text in texts:
        if not (match := _RULE.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<="))):
            raise InputError(f"--threshold: cannot read {text!r}.", FORMS)
        if (model := match["model"]) in rules:
            whom = "all models" if model is None else quoted(model)
            raise InputError(f"--threshold is given twice for {whom}.", "Give each model its own as MODEL=RULE.")
        rules[model] = _rule(match)
    return rules


def _rule(match: re.Match[str]) -> ThresholdRule:
    if match["number"] is None:
        return ThresholdRule("best", "best")
    text, number, rate = match["rule"], number_in(match), (match["rate"] or "").lower()
    if not math.isfinite(number):
        raise InputError("--threshold must be a finite number.")
    if not (rate or match["flag"]):
        return ThresholdRule(text, "given", number)
    if rate and RATES.get(rate) != match["sign"]:
        targets = ", ".join(f"'{key} {sign}= X'" for key, sign in RATES.items())
        raise InputError(f"--threshold {text!r} is no target.", f"The targets are {targets}.")
    if not 0 < number < 1:
        raise InputError(
            f"--threshold {text!r}: that share must lie strictly between 0 and 1.", "Write it as 0.05 or as 5%."
        )
    return ThresholdRule(text, "target" if rate else "flag", number, rate)
