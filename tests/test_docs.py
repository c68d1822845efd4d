"""The examples in the docs run, and say what is so."""

import json
import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, binary, table

import reportgen
from reportgen.analysis import metrics
from reportgen.analysis.metrics import labels
from reportgen.loader.infer import rules
from reportgen.loader.plan import Labels, Layout, Matrix, Model, Plan

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / name).read_text("utf-8")


def commands(name):
    return [
        shlex.split(line, comments=True)[1:]
        for line in re.findall(r"(?m)^(?: *- run: )?(reportgen (?:build|site) .*)", text(name))
    ]


@pytest.mark.parametrize(
    ("command", "accuracy"), re.findall(r"(?m)^reportgen (.*?) +# accuracy (\d+)%", text("docs/input.md"))
)
def test_each_layout(files, run, command, accuracy):
    files(dict(re.findall(r"(?s)```\w+ (\S+)\n(.*?)```", text("docs/input.md"))))
    assert run(*command.split(), "--format", "html,json")[0] == 0
    report = json.loads(Path("report/report.json").read_bytes())
    assert report["models"][0]["metrics"]["accuracy"]["value"] == int(accuracy) / 100


@pytest.mark.parametrize("command", commands("README.md") + commands("docs/review.md"), ids=" ".join)
def test_each_recipe(files, run, command):
    good = binary(400, skill=3).assign(region="north", customer=lambda frame: frame.index // 2)
    poor = good.assign(y_pred=0)
    files(
        {
            "results.csv": good,
            "new.csv": good,
            "branch.csv": good,
            "old.csv": poor,
            "main.csv": poor,
            "runs/a/m.csv": good,
        }
    )
    status, out, _ = run(*command, *["--format", "html"] * ("--format" not in command))
    assert (status, ("report.md" if command[-1] == "md" else "html") in out) == (0, True)


def test_the_plan_is_the_one_that_is_printed(files, run):
    examples = dict(re.findall(r"(?s)```\w+ (\S+)\n(.*?)```", text("docs/input.md")))
    assert run("plan", files(examples))[1].partition("\n")[2] == examples["plan.toml"]


def test_every_rule_and_every_field_of_a_plan_is_listed():
    page = text("docs/input.md")
    listed = re.findall(r"(?m)^\| `(\w+)` \|", page[page.index("## Rules") : page.index("### Names")])
    assert listed == [rule.__name__ for rule in (*rules.FILE_RULES, *rules.TABLE_RULES, *rules.TASK_RULES)]
    fields = {key for kind in (Plan, Layout, Model, Labels, Matrix) for key in kind.__struct_encode_fields__}
    assert fields - set(re.findall(r"[\w-]+", page[page.index("## The plan") : page.index("## Rules")])) == {"why"}


def test_the_python_example(files):
    files({"x": ""})
    frame = binary()
    given = {"y": frame.y_true, "old_scores": frame.y_score**2, "new_scores": frame.y_score}
    exec(re.search(r"(?s)```python\n(.*?)```", text("README.md"))[1], given)
    assert set(given["report"].to_frame().model) == {"old", "new"}


def test_the_settings_and_template_examples(files, run):
    examples = dict(re.findall(r"(?s)```(toml|jinja)\n(.*?)```", text("docs/review.md")))
    frame = binary(400, skill=3).rename(columns={"y_true": "churned"}).assign(region="north", plan="basic")
    files({"m.csv": frame, "reportgen.toml": examples["toml"], "t/report.html": examples["jinja"]})
    assert run("build", "m.csv", "--templates", "t", "--format", "html")[0] == 0
    assert "Reviewed by the risk team." in Path("report/report.html").read_text("utf-8")


def test_the_example_of_a_new_metric(monkeypatch):
    given = dict(vars(labels))
    exec(re.search(r"(?s)```python\n(.*?)```", text("docs/architecture.md"))[1], given)
    monkeypatch.setattr(metrics, "OVERALL", (*metrics.OVERALL, given["G_MEAN"]))
    report = reportgen.evaluate(table(35, 5, 10, 50), metric="g_mean", require=["beats-baseline", "g_mean >= 0.7"])
    assert report.evaluation.models[0].metrics["g_mean"].value == pytest.approx((35 / 40 * 50 / 60) ** 0.5)
    assert report.failures == []
    assert "geometric mean of the classes" in report.files(["html"])["report.html"].decode()


def test_the_architecture_names_real_files():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", text("docs/architecture.md"))
    assert [
        name
        for name in named
        if "NAME" not in name and not any(ROOT.glob(f"[rtd]*/**/{name.rstrip('/')}")) and not (ROOT / name).exists()
    ] == []


def test_the_reference_is_current():
    assert runpy.run_path(ROOT / "docs/make.py")["reference"]() == text("docs/reference.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_subpackage_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("reportgen/**/__init__.py")]
    assert sorted(listed) == sorted([*found, "reportgen.templates"])
