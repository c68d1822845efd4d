"""Rules that a model must meet. Each is judged on the unfavourable end of its interval, so luck does not pass."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reportgen.analysis.comparisons.training import across_folds, is_cross_validated
from reportgen.analysis.metrics.declaration import Metric
from reportgen.analysis.metrics.scores import CALIBRATION_INTERCEPT, CALIBRATION_SLOPE
from reportgen.analysis.study import Study
from reportgen.errors import InputError, did_you_mean
from reportgen.evaluation import Comparison, Estimate, Model, Requirement
from reportgen.formatting import counted, mid_sentence, numbers, p_value, percents, quoted, quoted_list
from reportgen.threshold_rules import NUMBER, number_in

FORMS = "Write 'beats-baseline', 'recall >= 0.9', 'beats MODEL' or 'within 0.01 of MODEL'."
FITTED = (CALIBRATION_SLOPE, CALIBRATION_INTERCEPT)
Outcome = tuple[bool, str]
Test = Callable[[Model], Outcome]


def judge_requirements(
    study: Study, models: Sequence[Model], comparisons: Sequence[Comparison]
) -> Iterator[Requirement]:
    candidate = study.options.candidate
    if candidate is not None:
        _check_model(candidate, "--candidate", study)
    for rule in study.options.require:
        test, other = _Rule(rule, study, comparisons).parse()
        held = [model for model in models if model.name != other and candidate in (None, model.name)]
        if not held:
            raise InputError(f"--require {rule!r} compares {quoted(other or '')} with itself.", "Name another model.")
        yield from (Requirement(rule, model.name, *test(model)) for model in held)


def _check_model(name: str, option: str, study: Study) -> None:
    if name not in study.names:
        raise InputError(
            f"{option}: there is no model {quoted(name)}.{did_you_mean(name, study.names)}",
            f"The models are {quoted_list(study.names, most=30)}.",
        )


@dataclass(frozen=True)
class _Rule:
    text: str
    study: Study
    comparisons: Sequence[Comparison]

    def parse(self) -> tuple[Test, str | None]:
        """The test, and the model that it compares with."""
        text = self.text.strip().replace("≥", ">=").replace("≤", "<=")
        if re.fullmatch(r"(?i)beats[-_ ]+(the )?baseline", text) and text[6:] not in self.study.names:
            return self._beats_baseline, None
        if level := re.fullmatch(rf"(?i)(?P<key>[\w -]+?)\s*(?P<sign>[<>]=?)\s*{NUMBER}", text):
            return self._level(level), None
        if match := re.fullmatch(rf"(?i)(?:beats|within\s+{NUMBER}\s+of)\s+(?P<other>.+)", text):
            other = match["other"] if match["other"] in self.study.names else match["other"].strip("'\"")
            _check_model(other, f"--require {self.text!r}", self.study)
            margin = None if match["number"] is None else self._margin(match)
            return (lambda model: self._against(model, other, margin)), other
        raise InputError(f"--require: cannot read the rule {self.text!r}.", FORMS)

    def _margin(self, match: re.Match[str]) -> float:
        """'within 2 of' means points to its writer, and would pass anything."""
        margin, lead = number_in(match), self.study.lead
        if lead.range[1] <= 2 and margin >= (1 if match["percent"] else 0.5):
            raise InputError(
                f"--require {self.text!r}: nearly any model has a {lead.key} within {margin:g} of another’s.",
                "Write a margin of two points as 0.02 or as 2%.",
            )
        return margin

    def _leaves_rows_out(self, metric: Metric, *names: str) -> Outcome | None:
        """Nothing passes on a choice of rows."""
        for name in names:
            if rows := self.study.models[self.study.names.index(name)].left_out_of(metric):
                who, title = "it" if name == names[0] else quoted(name), mid_sentence(metric.title)
                return False, f"{who} has no score for {counted(rows, 'row')}, so its {title} on all rows is unknown"
        return None

    def _beats_baseline(self, model: Model) -> Outcome:
        if failure := self._leaves_rows_out(self.study.lead, model.name):
            return failure
        test, metric = model.vs_baseline, mid_sentence(self.study.lead.title)
        finding = {"better": "better than", "worse": "worse than", "inconclusive": "not shown to be better than"}
        passed = test.verdict == "better"
        scope = self._for_fitted_models(passed, test.p_for_methods)
        return passed, f"{finding[test.verdict]} the baseline on {metric} ({p_value(test.p_value)}){scope}"

    def _for_fitted_models(self, passed: bool, p_for_methods: float | None) -> str:
        is_open = p_for_methods is not None and p_for_methods >= self.study.alpha
        return ", as fitted; the repeats do not show that for the method" if passed and is_open else ""

    def _level(self, match: re.Match[str]) -> Test:
        metrics, key = self.study.catalogue.all, re.sub(r"[ -]+", "_", match["key"].lower())
        if key not in metrics:
            raise InputError(
                f"--require {self.text!r}: {key} is not a metric of this task.{did_you_mean(key, metrics)}",
                f"Choose from: {', '.join(metrics)}.",
            )
        metric, level, at_least = metrics[key], number_in(match), match["sign"].startswith(">")
        if not metric.range[0] <= level <= metric.range[1]:
            raise InputError(
                f"--require {self.text!r}: {key} lies between {metric.range[0]:g} and {metric.range[1]:g}.",
                "Write a share as 0.9 or as 90%.",
            )

        is_lax = level == metric.range[0 if at_least else 1]
        if is_lax and (match["sign"].endswith("=") or not at_least):
            raise InputError(f"--require {self.text!r}: nearly any model meets that.", "Write 1% as 0.01 or as 1%.")

        def test(model: Model) -> Outcome:
            estimate = model.metrics.get(key, Estimate.undefined("the input lacks what it needs"))
            wider = across_folds(self.study, metric, self.study.models[self.study.names.index(model.name)], estimate)
            found, title = wider.defined, mid_sentence(metric.title)
            if found is None:
                return False, f"{title} is undefined, since {estimate.reason}"
            if failure := self._leaves_rows_out(metric, model.name):
                return failure
            if metric in FITTED and model.calibration and "wrongly_certain" in model.calibration.diagnoses:
                return False, f"{title} leaves out its probabilities of 0 and 1, which are too often wrong"
            ends = [found.low, found.high]
            if spread := model.repeat_spread.get(key):
                ends += [spread.lowest, spread.highest]
            end = min(ends) if at_least else max(ends)
            passed = (end == level and match["sign"].endswith("=")) or (end > level if at_least else end < level)
            value, worst, _ = _shown(metric, found.value, end, level)
            remarks = ", allowing for cross-validation" * (wider is not estimate)
            remarks += ", by a rough interval" * estimate.rough
            return passed, f"{title} is {value}, and could be as {'low' if at_least else 'high'} as {worst}{remarks}"

        return test

    def _against(self, model: Model, other: str, margin: float | None) -> Outcome:
        lead = self.study.lead
        title = mid_sentence(lead.title)
        found = [c for c in self.comparisons if c.metric == lead.key and {c.a, c.b} == {model.name, other}]
        gap = found[0].difference.defined if found else None
        if gap is None:
            why = "their rows cannot be paired" if not self.study.pairs else f"{title} is undefined for one of them"
            return False, f"it cannot be compared with {quoted(other)}, since {why}"
        if failure := self._leaves_rows_out(lead, model.name, other):
            return failure
        sign = lead.sign * (1 if found[0].a == model.name else -1)
        gain, least = sign * gap.value, min(sign * gap.low, sign * gap.high)
        size, worst, allowed = (
            text.replace("%", " points") for text in _shown(lead, abs(gain), abs(least), margin or 0)
        )
        stands = f"its {title} is {size} {'better' if gain >= 0 else 'worse'} than that of {quoted(other)}"
        if abs(gain) < 1e-12:
            stands, gain = f"its {title} equals that of {quoted(other)}", 0
        if margin is None:
            passed = gain > 0 and found[0].p_value < self.study.alpha
            doubt = ", which chance could explain" if gain > 0 and not passed else ""
            scope = self._for_fitted_models(passed, found[0].p_for_methods)
            return passed, f"{stands}{doubt} ({p_value(found[0].p_value)}){scope}"
        at_worst = f"at worst {worst} {'better' if least > 0 else 'worse'}"
        scope = " as fitted" * bool(model.repeats and not is_cross_validated(self.study))
        return least >= -margin, f"{stands}, and {at_worst}{scope}; the margin is {allowed}"


def _shown(metric: Metric, *values: float) -> list[str]:
    return (percents if metric.unit == "share" else numbers)(*values)
