"""axe-core finds no serious fault in a report or in the site's index."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import SAMPLES, binary, multiclass

import reportgen
from reportgen.site import Site

in_both_schemes = pytest.mark.parametrize("scheme", ["light", "dark"])


def serious_faults(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    return [
        (fault["id"], node["html"], node["failureSummary"])
        for fault in Axe().run(page).response["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


@pytest.fixture(scope="module", params=["binary", "multiclass"])
def report(request, tmp_path_factory):
    if request.param == "binary":
        made = reportgen.evaluate(SAMPLES / "abalone", slice="sex", require=["recall >= 0.7", "beats-baseline"])
    else:
        frame = multiclass()
        made = reportgen.evaluate({"a": frame, "b": frame.assign(y_pred=frame.y_pred.mask(frame.index < 60, 0))})
    return made.save(tmp_path_factory.mktemp("report"), "html")[0]


@in_both_schemes
def test_a_report(visit, report, scheme):
    assert serious_faults(visit(report, color_scheme=scheme)) == []


@in_both_schemes
def test_the_sites_index(visit, files, scheme):
    rows = binary(120)[["y_true", "y_pred"]]
    files(
        {"runs/a/m.csv": rows, "runs/b/m.csv": rows.assign(y_pred=1), "runs/b/reportgen.toml": 'require = "f1 > 0.9"'}
    )
    Site(Path("site"), ["html", "json"], {}).build([Path("runs")])
    page = visit(Path("site/index.html").resolve(), color_scheme=scheme)
    assert page.locator(".picture").count() == 1
    assert serious_faults(page) == []
