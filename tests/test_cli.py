"""The commands, their settings, and what they leave on disk."""

import builtins
import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SAMPLES, binary, table

import reportgen

TEXTBOOK = SAMPLES / "textbook"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def stored(folder="report"):
    return json.loads(Path(folder, "report.json").read_bytes())


def test_build_says_what_it_read_found_and_wrote(files, run):
    files({"r.csv": table(35, 5, 10, 50)})
    status, out, err = run("build", "r.csv", "--title", "Mine")
    assert (status, err) == (0, "")
    assert all(text in out for text in ("truth: y_true", "beats the baseline", "15.0% (9.3–23.3)", "report.pdf"))
    assert sorted(contents("report")) == ["report.html", "report.json", "report.pdf"]
    assert run("build", "r.csv", "--quiet", "--format", "md") == (0, "", "")


def test_builds_are_repeatable_and_render_draws_the_same_page(files, run, monkeypatch):
    files({"r.csv": binary()})
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    run("build", "r.csv", "-o", "a", "--format", "html,json")
    again = [sys.executable, "-m", "reportgen", "build", "r.csv", "-o", "b", "--format", "html,json"]
    subprocess.run(again, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    run("render", "a", "-o", "c", "--format", "html,json")
    assert contents("a") == contents("b") == contents("c")
    assert stored("a")["created"] == "2023-11-14T22:13:20Z"


def test_a_failed_requirement_still_writes_the_report(files, run):
    files({"x": ""})
    status, _, err = run("build", TEXTBOOK, "--require", "recall >= 0.8", "--format", "html")
    assert (status, err) == (
        1,
        "reportgen: “classifier” fails 'recall >= 0.8': recall is 87.5%, and could be as low as 73.9%.\n",
    )
    assert b"The requirement is not met." in contents("report")["report.html"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build"], "INPUT"),
        (["build", "nowhere.csv"], "no file or folder"),
        (["build", TEXTBOOK, "--truht", "x"], "“--truth”"),
        (["build", TEXTBOOK, "--truth", "actaul"], "“actual”"),
        (["build", TEXTBOOK, "--format", "htm"], "“html”"),
        (["build", TEXTBOOK, "--beta", "-1"], "positive number"),
        (["build", TEXTBOOK, "-o", "report/report.json", "--format", "json"], "a file has that name"),
        (["build", "report/report.json"], "overwrite its input"),
        (["render", TEXTBOOK / "classifier.csv", "-o", "report"], "reportgen build"),
    ],
)
def test_bad_input_leaves_earlier_output_intact(files, run, arguments, message):
    files({"report/report.json": "earlier"})
    status, out, err = run(*arguments)
    assert (status, out, message in err) == (2, "", True)
    assert contents("report") == {"report.json": b"earlier"}


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_is_cut_short_leaves_earlier_output_intact(files, run, monkeypatch, fault, status):
    files({"report/report.html": "earlier", "report/mine.txt": "mine"})
    write = Path.write_bytes

    def failing(path, data):
        write(path, data[:9])
        if "json" in path.name:
            raise fault

    monkeypatch.setattr(Path, "write_bytes", failing)
    assert run("build", TEXTBOOK, "--format", "html,json")[0] == status
    assert contents("report") == {"report.html": b"earlier", "mine.txt": b"mine"}


def test_without_pango(files, run, monkeypatch):
    files({"x": ""})
    load = builtins.__import__

    def failing(name, *arguments, **settings):
        if name == "weasyprint":
            print("a long notice")
            raise OSError("cannot load library")
        return load(name, *arguments, **settings)

    monkeypatch.setattr(builtins, "__import__", failing)
    assert run("build", TEXTBOOK, "--format", "html,pdf")[0] == 2
    assert not Path("report").exists()
    status, out, err = run("build", TEXTBOOK)
    assert (status, err.count("\n"), "pango" in err, "notice" in out) == (0, 1, True, False)
    assert sorted(contents("report")) == ["report.html", "report.json"]
    assert b"report.pdf" not in contents("report")["report.html"]


def test_long_work_shows_progress(files, run, monkeypatch):
    files({"x": ""})
    monkeypatch.setattr("reportgen.progress.PATIENCE", -1)
    assert (
        run("build", TEXTBOOK, "--format", "json")[2]
        == "Reading the results...\nComputing the metrics...\nDrawing the report...\n"
    )
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Drawing the report" in run("build", TEXTBOOK, "--format", "json")[2]


def test_help_and_version_import_nothing_heavy():
    code = (
        "import sys, atexit; from reportgen import cli; atexit.register(lambda: "
        "print('numpy' in sys.modules)); cli.main()"
    )
    said = [
        subprocess.check_output([sys.executable, "-c", code, *words], text=True)
        for words in (["build", "--help"], ["--version"])
    ]
    assert all(text in said[0] for text in ("columns:", "analysis:", "examples:", "\nFalse"))
    assert said[1] == f"reportgen {reportgen.__version__}\nFalse\n"


def test_the_python_api_prints_nothing(capsys, tmp_path):
    report = reportgen.evaluate(binary())
    report.save(tmp_path, ["html", "json"])
    assert capsys.readouterr() == ("", "")
    assert reportgen.load(tmp_path).to_dict() == report.to_dict()
    recall = report.to_frame().set_index("metric").loc["recall"]
    assert (recall.value, recall.baseline) == (report.to_dict()["models"][0]["metrics"]["recall"]["value"], 0)


def test_settings_beside_the_results_yield_to_the_command_line(files, run):
    settings = (
        'truth = "a"\npred = "b"\npositive = "y"\ntitle = "From the file"\ncost-fn = 3\nnotes = "n.md"\nformat = "json"'
    )
    files({"run/m.csv": "a,b\nx,x\nx,y\ny,y\n", "run/reportgen.toml": settings, "run/n.md": "Hello"})
    assert run("build", "run/m.csv", "--title", "Typed")[0] == 0
    assert [stored()[key] for key in ("positive", "title", "author_notes")] == ["y", "Typed", "Hello"]
    assert list(contents("report")) == ["report.json"]
    assert "reportgen.toml" in stored()["notes"][0]["text"]
    assert reportgen.evaluate("run").evaluation.title == "From the file"


@pytest.mark.parametrize(
    ("setting", "message", "by_config"),
    [
        ('postive = "yes"', "“positive”", 2),
        ("beta = true", "--beta takes a number", 2),
        ("title = ", "not valid TOML", 2),
        ('templates = "."', "cannot set 'templates'", 0),
        ('output = "elsewhere"', "cannot set 'output'", 0),
        ('scheduler = "local"', "cannot set 'scheduler'", None),
        ('notes = "../secret.md"', "outside", 0),
        ('notes = "link.md"', "outside", 0),
    ],
)
def test_a_found_settings_file_is_not_trusted(files, run, setting, message, by_config):
    files({"run/m.csv": table(35, 5, 10, 50), "run/reportgen.toml": setting, "secret.md": "secret"})
    Path("run/link.md").symlink_to("../secret.md")
    status, _, err = run("build", "run", "--format", "json")
    assert (status, message in err) == (2, True)
    assert (
        by_config is None or run("build", "run", "--format", "json", "--config", "run/reportgen.toml")[0] == by_config
    )
