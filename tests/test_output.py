"""What a build may replace, and what it leaves in the folder."""

import json
import stat
from pathlib import Path

import pytest
from helpers import binary, table
from pypdf import PdfReader, PdfWriter

import reportgen
from reportgen import InputError, OutputWarning
from reportgen.errors import MissingLibrary

ROWS = binary(60).assign(text=lambda frame: "secret " + frame.index.astype(str))


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).glob("report.*")}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("report.json", '{"format_version": 1, "accuracy": 0.9}'),
        ("report.md", "### Classification report\n\nMy findings"),
        ("report.html", "<!doctype html><p>Made with reportgen's help</p>"),
        ("report.pdf", None),
    ],
)
def test_a_file_of_the_users_own_is_never_replaced(files, run, name, content):
    files({"r.csv": ROWS, name: content or ""})
    if content is None:
        writer = PdfWriter()
        writer.add_blank_page(10, 10)
        writer.write(name)
    before, (_, ending) = contents(), name.split(".")
    status, _, err = run("build", "r.csv", "-o", ".", "--format", f"json,{ending}")
    assert (status, name in err, contents()) == (2, True, before)
    with pytest.raises(InputError, match=name):
        reportgen.evaluate("r.csv").save(".", ending)
    assert run("build", "r.csv", "-o", ".", "--format", "md" if ending == "json" else "json")[0] == 0
    assert contents()[name] == before[name]


def test_a_folder_never_holds_two_reports(files, run):
    files({"r.csv": ROWS})
    run("build", "r.csv", "--show", "text", "--title", "Earlier", "--format", "html,pdf,json,md")
    assert b"secret" in contents("report")["report.json"]
    assert run("build", "r.csv", "--title", "Later", "--format", "html")[0] == 0
    written = contents("report")
    assert PdfReader("report/report.pdf").metadata.title == "Later"
    for name in ("report.html", "report.json", "report.md"):
        assert (b"secret" in written[name], b"Earlier" in written[name], b"Later" in written[name]) == (0, 0, 1)


def test_a_format_that_cannot_be_made_again_is_removed(files, monkeypatch):
    report = reportgen.evaluate(files({"r.csv": ROWS}))
    report.save(".", "pdf")

    def lacking(self):
        raise MissingLibrary("No Pango.")

    monkeypatch.setattr("reportgen.render.Document.pdf", lacking)
    with pytest.warns(OutputWarning) as caught:
        report.save(".", "json")
    assert (list(contents()), "is removed" in str(caught[-1].message)) == (["report.json"], True)


def test_a_page_from_the_users_own_template_can_be_built_again(files, run):
    files({"r.csv": ROWS, "t/report.html": "<!DOCTYPE html><h1>{{ report.title }}</h1>"})
    assert [run("build", "r.csv", "--templates", "t", "--format", "html,pdf")[0] for _ in range(2)] == [0, 0]
    assert contents("report")["report.html"].startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_permissions_are_kept(files, run, mode):
    files({"runs/a/m.csv": ROWS})
    pages = [Path("report/report.html"), Path("site/index.html"), Path("site/runs/a/report.html")]
    for rows in (ROWS, table(35, 5, 10, 50)):
        files({"runs/a/m.csv": rows})
        assert run("build", "runs/a", "--format", "html")[0] == run("site", "runs", "--format", "html")[0] == 0
        for page in pages if rows is ROWS else ():
            page.chmod(mode)
    assert [stat.S_IMODE(page.stat().st_mode) for page in pages] == [mode] * 3


@pytest.mark.parametrize("ends", [("a{}", "b{}"), ("{}a", "{}b"), ("{0}a{0}", "{0}b{0}")])
def test_long_names_are_shortened_for_display_and_stay_distinct(files, ends):
    one, other = (end.format("x" * 10_000) for end in ends)
    truth = [one, other] * 20
    report = reportgen.evaluate(
        y_true=truth, y_pred={one: truth[:30] + [one] * 10, other: truth[::-1]}, slice={one: truth}, positive=one
    )
    made = report.files(["html", "md", "json"])
    assert json.loads(made["report.json"])["classes"] == [one, other]
    assert all(b"x" * 300 not in content for content in (made["report.html"], made["report.md"], str(report).encode()))
    shown = reportgen.render.Document(report.evaluation, None).page.report
    assert [len(set(names)) for names in (shown.classes, [model.name for model in shown.models])] == [2, 2]
    assert all(mark in label for mark, label in zip("ab", shown.classes, strict=True))
