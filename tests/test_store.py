"""report.json: its schema, old files, and damaged ones."""

import json
import re

import jsonschema
import pytest
from helpers import ROOT, binary

import reportgen
from reportgen import InputError
from reportgen.evaluation import FORMAT_VERSION
from reportgen.render.page import Page
from reportgen.render.wording.verdict import verdict_of
from reportgen.store import schema

FIXTURES = sorted((ROOT / "tests/fixtures").glob("*.json"))  # written by a release; never make these again


def test_the_published_schema_is_current_and_holds(cancer):
    published = json.loads((ROOT / "docs/report.schema.json").read_bytes())
    assert published == schema()
    jsonschema.validate(cancer.to_dict(), published)


def is_within(part, whole):
    if isinstance(part, dict):
        return all(key in whole and is_within(own, whole[key]) for key, own in part.items())
    if isinstance(part, list):
        return len(part) <= len(whole) and all(map(is_within, part, whole, strict=False))
    return part == whole


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_a_stored_report_opens_whole_and_renders(path):
    stored, report = json.loads(path.read_bytes()), reportgen.load(path)
    assert is_within(stored | {"format_version": FORMAT_VERSION}, report.to_dict())
    jsonschema.validate(report.to_dict(), schema())
    assert all(stored["title"].encode() in content for content in report.files(["html", "md"]).values())


def test_the_size_does_not_grow_with_the_rows():
    small, large = (len(reportgen.evaluate(binary(rows)).files(["json"])["report.json"]) for rows in (5000, 200_000))
    assert large < 1.2 * small


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1, "models": None}, "Upgrade reportgen"),
        ({"format_version": 0}, "damaged"),
        ({"n": "many"}, r"\$\.n"),
        ({"models": []}, "damaged"),
        ({"metric": "other"}, "damaged"),
    ],
)
def test_a_newer_or_damaged_file(files, cancer, change, message):
    with pytest.raises(InputError, match=message):
        reportgen.load(files({"report.json": json.dumps(cancer.to_dict() | change)})).files(["html"])


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("n", -5),
        ("n", 7),
        ("confidence", 7),
        ("positive", "neither"),
        ("class_counts[0]", -1),
        ("baseline.null_error_rate", 1.5),
        ("models[0].rank", 0),
        ("models[1].vs_baseline.p_value", -0.2),
        ("models[0].metrics.accuracy", {"value": 7, "low": 6, "high": 8}),
        ("models[0].metrics.roc_auc", {"value": 0.5, "low": 0.8, "high": 0.9}),
        ("models[2].confusion.actual", [0, 0, 1, 9]),
        ("comparisons[0].p_adjusted", 2),
    ],
)
def test_an_impossible_value_is_refused_by_its_key(files, cancer, key, value):
    content = part = cancer.to_dict()
    *steps, last = (int(step) if step.isdigit() else step for step in re.findall(r"\w+", key))
    for step in steps:
        part = part[step]
    part[last] = value
    with pytest.raises(InputError, match=re.escape(f"`$.{key}`")):
        reportgen.load(files({"report.json": json.dumps(content)}))


def test_version_1_gets_the_findings_that_a_new_report_has(files):
    frame = binary(900, skill=2.5).assign(place=["north", "south", "west"] * 300)
    frame = frame.assign(y_pred=frame.y_pred.where(frame.place != "west", 0), y_score=frame.y_score**0.2)
    report = reportgen.evaluate(frame, slice="place", require="recall >= 0.9")
    assert {own.kind for own in report.evaluation.findings} >= {"failed_requirement", "worse_than_rest", "far_off"}
    old = {key: own for key, own in report.to_dict().items() if key != "findings"} | {"format_version": 1}
    assert reportgen.load(files({"report.json": json.dumps(old)})).evaluation.findings == report.evaluation.findings


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_a_stored_report_keeps_its_verdict(path):
    conclusion = verdict_of(Page(reportgen.load(path).evaluation))
    said = "".join(f"{sentence}\n" for sentence in (conclusion.headline, *conclusion.body))
    assert said == path.with_suffix(".txt").read_text("utf-8")  # as the release that stored it worded it
