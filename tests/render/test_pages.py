"""The HTML in a real browser, and the PDF's text."""

import io
import json
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
import weasyprint
from helpers import SAMPLES, binary, multiclass, table, two_models
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen
from reportgen import InputError, OutputWarning
from reportgen.render.looks import short_names

HOSTILE = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)> $x^$ {{ 7*7 }} \x1b[31m']


def pdf_pages(report):
    return [
        " ".join(page.extract_text().split())
        for page in PdfReader(io.BytesIO(report.files(["pdf"])["report.pdf"])).pages
    ]


def saved(report, folder):
    return report.save(folder, "html")[0]


def test_the_first_screen_gives_the_answer(visit, cancer_folder):
    page = visit(cancer_folder / "report.html")
    assert page.inner_text(".headline") == "All 3 models beat the baseline."
    assert page.locator(".leaderboard").bounding_box()["y"] < 600
    assert page.locator("nav a").all_inner_texts()[-3:] == ["Where it fails", "Data and methods", "Glossary"]
    assert (
        page.evaluate(
            "[...document.querySelectorAll('a[href^=\"#\"]')].filter(a => !document.querySelector(a.hash)).length"
        )
        == 0
    )
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(ids) == len(set(ids))
    assert (cancer_folder / "report.html").stat().st_size < 400_000


def test_the_slider_shows_the_counts_that_python_gives(visit, cancer_folder):
    page, rows = visit(cancer_folder / "report.html"), pd.read_csv(SAMPLES / "breast_cancer/logistic.csv")
    slider, seen = page.locator(".live input").first, set()
    for move in (
        lambda: slider.press("ArrowLeft"),
        lambda: slider.press("Home"),
        lambda: slider.click(position={"x": 700, "y": 8}),
    ):
        move()
        threshold = float(page.locator(".live output").first.inner_text())
        flagged, positive = rows.prob_malignant >= threshold, rows.y_true == "malignant"
        expected = [(f & p).sum() for p in (positive, ~positive) for f in (flagged, ~flagged)]
        assert page.locator(".live").first.locator("td b").all_inner_texts() == list(map(str, expected))
        assert page.locator(".live dd").nth(1).inner_text() == f"{expected[0] / positive.sum():.1%}"
        seen.add(threshold)
    assert len(seen) == 3


def test_the_page_is_complete_without_script(visit, cancer_folder):
    page = visit(cancer_folder / "report.html", java_script_enabled=False)
    assert page.locator("#confusion table").first.locator("td b").all_inner_texts() == ["203", "9", "3", "354"]
    assert page.locator(".suggestions").first.is_visible()
    assert not page.locator(".live").first.is_visible()


def long_names(classes, models):
    frame, rng = multiclass(30 * classes, classes), np.random.default_rng(0)
    names = np.array([f"class_{k:04}_" + "x" * 49 for k in range(classes)])
    guesses = {
        f"model_{m}_" + "y" * 52: np.where(rng.random(len(frame)) < 0.8, frame.y_true, frame.y_pred)
        for m in range(models)
    }
    return reportgen.evaluate(
        y_true=names[frame.y_true], y_pred={name: names[codes] for name, codes in guesses.items()}
    )


@pytest.mark.parametrize("shape", [(2, 30), (4, 3), (10, 2), (24, 1)], ids=str)
def test_long_names_never_widen_the_page(visit, tmp_path, shape):
    page = visit(saved(long_names(*shape), tmp_path), width=390, color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def overflowing(box, left, right):
    """The text that lies outside the margins, or outside its own table cell."""
    if type(box).__name__ == "TableCellBox":
        left, right = max(left, box.border_box_x()), min(right, box.border_box_x() + box.border_width())
    if getattr(box, "text", "").strip() and not left - 1 <= box.position_x <= right + 1 - box.width:
        yield box.text
    for child in getattr(box, "children", ()):
        yield from overflowing(child, left, right)


def many_models(**options):
    scores = {f"model_{m}_" + "y" * 52: two_models(seed=0, noise=m / 10).prob_b for m in range(30)}
    return reportgen.evaluate(y_true=two_models().y_true, y_score=scores, **options)


def twenty_classes():
    frame, names = multiclass(6000, 20), np.array([f"class_{k:04}_" + "x" * 49 for k in range(20)])
    return reportgen.evaluate(y_true=names[frame.y_true], y_score=frame.filter(like="prob").set_axis(names, axis=1))


@pytest.mark.parametrize(
    "make",
    [
        many_models,
        twenty_classes,
        lambda: long_names(2, 3),
        lambda: long_names(4, 3),
        lambda: long_names(24, 2),
        lambda: reportgen.evaluate(SAMPLES / "abalone", slice="length"),
    ],
    ids=["30 models", "20 classes", "2 classes", "4 classes", "24 classes", "slices"],
)
def test_nothing_in_the_pdf_overflows(make, monkeypatch):
    """In DejaVu Sans, the widest font that the PDF may fall back on."""
    monkeypatch.setattr("reportgen.render.to_pdf", str.encode)
    html = make().files(["pdf"])["report.pdf"].decode().replace("Inter,", "'DejaVu Sans',")
    pages = [page._page_box for page in weasyprint.HTML(string=html).render().pages]
    assert [text for p in pages for text in overflowing(p, p.content_box_x(), p.content_box_x() + p.width)] == []
    assert len(pages) <= 16


def test_of_many_models_the_best_and_the_candidate_are_shown(visit, tmp_path):
    report = many_models(candidate="model_29_" + "y" * 52, require="beats-baseline")
    page = visit(saved(report, tmp_path))
    names = page.locator("#verdict tbody th:visible").all_inner_texts()
    assert len(names) == 7
    assert "model_29_" in names[-2]
    page.locator("#verdict").get_by_text("24 more models").click()
    assert page.locator("#verdict tbody th:visible").count() == 31
    first, *rest = pdf_pages(report)
    assert "These are 6 of 30 models." in first
    assert all(f"model_{m}_" in re.sub(r"[\s\u200b]", "", "".join(rest)) for m in range(30))


def test_a_thousand_classes(visit, tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.integers(1000, size=20_000)
    report = reportgen.evaluate(y_true=truth, y_pred=np.where(rng.random(20_000) < 0.7, truth, truth[::-1]))
    assert saved(report, tmp_path).stat().st_size < 1_500_000
    assert len(pdf_pages(report)) < 20
    page = visit(tmp_path / "report.html")
    page.get_by_text("Per class").click()
    page.locator(".filter").fill("99")
    page.locator("#metrics .sortable th button").first.click()
    assert page.locator("#metrics .sortable tbody tr:visible th").all_inner_texts()[:3] == ["99", "199", "299"]


def test_users_text_stays_text(visit, tmp_path):
    frame = binary().assign(place=lambda f: np.take(HOSTILE, f.index % 2))
    frame = frame.assign(y_true=np.take(HOSTILE, frame.y_true), y_pred=np.take(HOSTILE, frame.y_pred))
    (tmp_path / "n.md").write_text(f"# Why\n**Bold** {HOSTILE[0]} [x](javascript:alert(1)) ![x](other.png)")
    options = {"title": HOSTILE[1], "slice": "place", "show": "place", "notes": tmp_path / "n.md"}
    report = reportgen.evaluate(dict.fromkeys(HOSTILE, frame), **options)
    page = visit(saved(report, tmp_path))
    assert HOSTILE[0] in page.inner_text(".leaderboard")
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert (page.inner_text(".author h3"), page.inner_text(".author strong")) == ("Why", "Bold")
    assert "\x1b" not in str(report)
    summary = MarkdownIt("commonmark").enable("table").render(report.files(["md"])["report.md"].decode())
    assert set(re.findall(r"<(\w+)", summary)) <= {
        "h3",
        "p",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "sub",
    }
    assert summary.count("<tr>") == 4


def test_markdown_mentions_no_one():
    summary = (
        reportgen.evaluate({"@team #12 www.example.org": table(35, 5, 10, 50)}).files(["md"])["report.md"].decode()
    )
    assert not re.search(r"@team|#12|www\.", summary)


@pytest.mark.parametrize("name", ["1. try", "- try", "+ try"])
def test_a_name_starts_no_markdown_list(name):
    report = reportgen.evaluate({"good": table(90, 10, 5, 895), name: table(60, 40, 94, 806)})
    html = MarkdownIt().render(report.files(["md"])["report.md"].decode())
    assert f"<p>{name} does find" in html


def test_long_names_lose_what_they_share():
    names = [f"gradient_boosting_depth_6_run_{run}_final_model.v2" for run in (1, 12)]
    assert short_names(names) == ["…run_1_final_…", "…run_12_final_…"]
    assert short_names(["run_a_1", "run_a_2"]) == ["run_a_1", "run_a_2"]


def test_the_pdf(cancer_folder):
    pdf = PdfReader(cancer_folder / "report.pdf")
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    assert len(pages) <= 12
    assert all(
        text in pages[0] for text in ("All 3 models beat the baseline.", "Null error rate 37.3%", "naive Bayes", "1 / ")
    )
    assert all(
        text in " ".join(pages) for text in ("TP · 95.8%", "Youden", "weighs recall twice", "203 / (203 + 9) = 95.8%")
    )
    assert [entry.title for entry in pdf.outline[1]][:3] == ["Verdict", "Model against model", "Confusion matrices"]
    assert not any(page.images for page in pdf.pages)


def test_the_straight_line_under_pooled_curves_is_chance(visit, tmp_path):
    frame = multiclass().query("y_true == 0 or index < 40")
    page = visit(saved(reportgen.evaluate(frame), tmp_path))
    lines = [text.split()[-2:] for text in page.locator("#curves .legend li:last-child").all_inner_texts()]
    assert lines == [["chance", "0.500"], ["chance", "0.250"]]


def test_a_missing_glyph_names_a_font():
    with pytest.warns(OutputWarning, match="Install Noto"):
        pdf_pages(reportgen.evaluate(table(5, 5, 5, 5), title="\U000e0f01\U00030000"))


@pytest.mark.parametrize(
    ("source", "options", "absent"),
    [
        (table(35, 5, 10, 50), {}, {"comparison", "curves", "threshold", "calibration", "failures"}),
        (
            binary().assign(y_score=lambda f: 9 * f.y_score).drop(columns="y_pred"),
            {},
            {"comparison", "confusion", "calibration", "failures"},
        ),
        (binary().assign(y_score=0.25, y_pred=0), {"cost_fn": 9, "metric": "expected_cost"}, {"comparison"}),
        (binary().assign(y_true=0), {"metric": "roc_auc"}, {"comparison", "curves", "threshold"}),
        (binary().assign(y_pred=None, place="x", w=0.3), {"slice": "place", "weight": "w"}, {"comparison"}),
        (
            two_models().assign(fold=[1, 2] * 150),
            {"metric": "brier", "slice": "prob_a", "require": "beats-baseline"},
            set(),
        ),
        (multiclass(), {"metric": "specificity_weighted"}, {"comparison"}),
        (
            pd.DataFrame({"y_true": [[1, 0], [1, 1], [0, 0]] * 9, "y_score": [[0.7, 0.2], [0.9, 0.4], [0.1, 0.3]] * 9}),
            {"metric": "f1_macro"},
            {"comparison", "threshold"},
        ),
    ],
)
def test_a_section_with_nothing_to_show_is_absent(source, options, absent):
    every = {
        "verdict",
        "comparison",
        "confusion",
        "metrics",
        "curves",
        "threshold",
        "calibration",
        "failures",
        "methods",
        "glossary",
    }
    files = reportgen.evaluate(source, **options).files(["html", "md", "json"])
    html = files["report.html"].decode()
    assert every - set(re.findall(r'<section id="(\w+)"', html)) == absent
    assert not re.search(r"\b(nan|None|inf)\b", re.sub(r"(?s)<script>.*", "", html))
    json.loads(files["report.json"], parse_constant=pytest.fail)


def test_matplotlibs_state_neither_changes_nor_matters():
    report = reportgen.evaluate(binary())
    plain = report.files(["html"])
    with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True}):
        before = dict(dict.items(matplotlib.rcParams))
        assert report.files(["html"]) == plain
        assert dict(dict.items(matplotlib.rcParams)) == before


def test_a_notebook_keeps_its_own_styles(visit, tmp_path):
    cell = reportgen.evaluate(table(35, 5, 10, 50))._repr_html_()
    (tmp_path / "notebook.html").write_text(
        f'<meta charset="utf-8"><link rel="icon" href="data:,"><h1>Mine</h1>{cell}', "utf-8"
    )
    page = visit(tmp_path / "notebook.html")
    page.frame_locator("iframe").get_by_role("link", name="Glossary").click()
    assert page.frame_locator("iframe").locator(".headline").inner_text() == "The model beats the baseline."
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"


def test_templates_override_one_block_the_styles_or_the_logo(files):
    footer = '{% extends "reportgen/report.html" %}{% block footer %}<p>Team {{ report.n }}</p>{% endblock %}'
    files({"t/report.html": footer, "t/custom.css": "h1 { color: teal }", "t/logo.svg": "<svg/>"})
    html = reportgen.evaluate(table(35, 5, 10, 50), templates="t").files(["html"])["report.html"].decode()
    assert all(text in html for text in ("Team 100", "color: teal", "data:image/svg+xml", "Confusion matrices"))
    files({"t/report.html": "\n{% oops %}"})
    with pytest.raises(InputError, match=r"report\.html, line 2"):
        reportgen.evaluate(table(35, 5, 10, 50), templates="t").files(["html"])


@pytest.mark.parametrize(("counts", "explained"), [((9, 291, 0, 700), True), ((200, 100, 0, 700), False)])
def test_a_win_whose_interval_crosses_the_baseline_is_explained(counts, explained):
    assert (b"compares row by row" in reportgen.evaluate(table(*counts)).files(["html"])["report.html"]) == explained
