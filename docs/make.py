"""Rewrite the parts of the docs that come from the code: python docs/make.py (needs the test extra and Chromium)."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

import reportgen
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.task import Task
from reportgen.options import FIELDS, Options, flag
from reportgen.store import schema

DOCS = Path(__file__).parent


def table(*rows: list[str]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def options() -> str:
    rows = []
    for name, field in FIELDS.items():
        usage = f"`{flag(name)} {field.metadata['metavar']}".strip() + "`"
        rows.append(
            [
                field.metadata["group"],
                usage,
                field.metadata["help"] + (f" (default: {field.default:g})" if field.default else ""),
            ]
        )
    return table(["Group", "Option", "Meaning"], *rows)


def metrics() -> str:
    tasks = [(Task(2, 1), 1 - np.eye(2)), (Task(10), 1 - np.eye(10)), (Task(2, None, np.eye(2, dtype=bool)), None)]
    rows: dict[str, list[str]] = {}
    for task, costs in tasks:
        for key, metric in Catalogue.of(task, Options(ordered=("a",) * (task.classes > 2)), costs).all.items():
            if not metric.average_of:
                better = {True: "higher", False: "lower", None: ""}[metric.higher_is_better]
                row = rows.setdefault(key, [f"`{key}`", metric.title, "", better, "yes" if metric.can_lead else "no"])
                row[2] = f"{row[2]}, {task.kind}".removeprefix(", ")
    return table(["Key", "Metric", "Tasks", "Better", "As `--metric`"], *rows.values())


def reference() -> str:
    tables = {"options": options(), "metrics": metrics()}
    text = (DOCS / "reference.md").read_text("utf-8")
    return re.sub(r"(?s)(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda m: m[1] + tables[m[2]] + m[3], text)


def first_screen() -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page_file = reportgen.evaluate(DOCS.parent / "sample_data/breast_cancer").save(folder)[0]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1240, "height": 760}, device_scale_factor=1.5)
        page.goto(page_file.as_uri())
        page.screenshot(path=DOCS / "first-screen.png")


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), "utf-8")
    (DOCS / "report.schema.json").write_text(json.dumps(schema(), indent=1, ensure_ascii=False) + "\n", "utf-8")
    first_screen()
