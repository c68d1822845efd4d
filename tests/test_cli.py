"""The commands, their settings, and what they leave on disk."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SAMPLES, binary, table

import reportgen
from reportgen import pipeline
from reportgen.render import pdf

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
        (["build", "report/report.json"], "stored report"),
        (["render", TEXTBOOK / "classifier.csv", "-o", "report"], "reportgen build"),
    ],
)
def test_bad_input_leaves_earlier_output_intact(files, run, arguments, message):
    files({"x": ""})
    run("build", TEXTBOOK, "--format", "json")
    earlier = contents("report")
    status, out, err = run(*arguments)
    assert (status, out, message in err) == (2, "", True)
    assert contents("report") == earlier


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_is_cut_short_leaves_earlier_output_intact(files, run, monkeypatch, fault, status):
    files({"report/mine.txt": "mine"})
    run("build", TEXTBOOK, "--format", "html", "--title", "Earlier")
    earlier = contents("report")
    write = Path.write_bytes

    def failing(path, data):
        write(path, data[:9])
        if "json" in path.name:
            raise fault

    monkeypatch.setattr(Path, "write_bytes", failing)
    assert run("build", TEXTBOOK, "--format", "html,json")[0] == status
    assert contents("report") == earlier


def test_without_pango(files, run, monkeypatch):
    files({"x": ""})

    class WithoutPango:
        def __getattr__(self, name):
            print("a long notice")
            raise OSError("cannot load library")

    monkeypatch.setitem(vars(pdf), "weasyprint", WithoutPango())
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
        ('notes = ".env"', "hidden", 0),
        ('notes = ".git/notes.md"', "hidden", 0),
        ('notes = "env.md"', "hidden", 0),
        ('notes = "m.csv"', "only a .md file", 0),
        ('show = ["y_true"]', "cannot set 'show'", None),
    ],
)
def test_a_found_settings_file_is_not_trusted(files, run, setting, message, by_config):
    files({"run/m.csv": table(35, 5, 10, 50), "run/reportgen.toml": setting, "secret.md": "secret"})
    files({"run/.env": "secret", "run/.git/notes.md": "secret"})
    Path("run/link.md").symlink_to("../secret.md")
    Path("run/env.md").symlink_to(".env")
    status, _, err = run("build", "run", "--format", "json")
    assert (status, message in err) == (2, True)
    assert (
        by_config is None or run("build", "run", "--format", "json", "--config", "run/reportgen.toml")[0] == by_config
    )


@pytest.mark.parametrize(
    "setting",
    ['weight = "w"', 'split = "all"', 'missing = "0"', "common-rows = true", 'candidate = "m"', "confidence = 0.5"],
)
@pytest.mark.parametrize("judge", [("--require", "accuracy >= 0.95"), ("--truth-file", "t.csv")])
def test_a_found_file_cannot_bend_the_rules_of_whoever_runs_the_command(files, run, setting, judge):
    rows = binary().assign(w=lambda frame: (frame.y_true == frame.y_pred) * 1)
    files({"runs/a/m.csv": rows, "t.csv": rows[["y_true"]], "runs/a/reportgen.toml": setting})
    for command in (("build", "runs/a"), ("site", "runs")):
        status, _, err = run(*command, *judge, "--format", "json")
        assert (status, "--config" in err) == (2, True)


def test_a_found_file_may_be_stricter_and_may_weigh_its_own_rules(files, run):
    rows = binary().assign(w=lambda frame: (frame.y_true == frame.y_pred) * 1)
    files({"a/m.csv": rows, "a/reportgen.toml": 'confidence = 0.99\ntruth = "y_true"\ncommon-rows = false'})
    assert run("build", "a", "--require", "accuracy >= 0.95", "--format", "json")[0] == 1
    files({"a/reportgen.toml": 'weight = "w"\nrequire = "accuracy >= 0.95"'})
    assert run("build", "a", "--format", "json")[0] == 0


@pytest.mark.parametrize("changed", ["runs/m.csv", "t.csv", "runs/log.txt"])
def test_an_input_that_changes_during_the_run_stops_it(files, run, monkeypatch, changed):
    files({"runs/m.csv": binary()[["y_pred"]], "t.csv": binary()[["y_true"]], "runs/log.txt": "Training is over"})
    analyse = pipeline.analyse

    def meanwhile(*arguments):
        Path("new").write_bytes(Path(changed).read_bytes().replace(b"0", b"1"))
        Path("new").replace(changed)
        return analyse(*arguments)

    monkeypatch.setattr(pipeline, "analyse", meanwhile)
    status, _, err = run("build", "runs", "--truth-file", "t.csv", "--format", "json")
    is_input = changed.endswith(".csv")
    assert (status, f"{changed} changed" in err, Path("report").exists()) == (2 * is_input, is_input, not is_input)


def test_a_fault_in_reportgen_is_no_failed_requirement(files, run, monkeypatch):
    files({"runs/a/m.csv": binary()})
    monkeypatch.setattr(pipeline, "analyse", lambda *arguments: 1 / 0)
    for command in (("build", "runs/a"), ("site", "runs")):
        status, _, err = run(*command)
        assert (status, err.count("\n"), "ZeroDivisionError" in err, "REPORTGEN_TRACEBACK=1" in err) == (3, 1, 1, 1)
    monkeypatch.setenv("REPORTGEN_TRACEBACK", "1")
    assert "Traceback" in run("build", "runs/a")[2]
