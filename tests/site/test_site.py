import functools
import http.server
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urldefrag

import pytest
from helpers import binary, table

import reportgen
from reportgen import InputError, OutputWarning
from reportgen.site import Site, pages

ROWS = binary(120).assign(id=range(120))[["id", "y_true", "y_pred"]]
RUNS = {
    "runs/2026-01-05 first/m.csv": ROWS.assign(y_pred=ROWS.y_pred.mask(ROWS.id < 40, 0)),
    "runs/2026-02-09 second/m.csv": ROWS[::-1],
    "runs/2026-02-09 second/reportgen.toml": 'require = "recall >= 0.99"',
    "runs/other/m.csv": table(35, 5, 10, 50),
}


def build(*folders, **options):
    return Site(Path("site"), ["html", "json"], options).build([Path(folder) for folder in folders or ["runs"]])


def snapshot():
    return {path: path.read_bytes() for path in Path("site").rglob("*") if path.is_file()}


@pytest.fixture
def served(tmp_path):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_site_works_under_a_sub_path(files, visit, served):
    files(RUNS | {"runs/a b#?%<i>/m.csv": table(1, 5, 10, 50)})
    reportgen.build_site("runs", "team/models", title="Churn")
    index = f"{served}/team/models/index.html"
    page, waiting, seen = visit(index), [index], set()
    while waiting:
        seen.add(address := waiting.pop())
        assert page.request.get(address).ok
        if address.endswith(".html"):
            page.goto(address)
            links = {urldefrag(link).url for link in page.eval_on_selector_all("a", "links => links.map(a => a.href)")}
            assert index in links
            waiting += links - seen - set(waiting)
    assert len(seen) == 1 + 4 * 3
    page.goto(index)
    names = page.locator("#runs tbody tr:visible th")
    page.get_by_role("button", name="Date").click()
    assert names.all_inner_texts()[:2] == ["2026-01-05 first", "2026-02-09 second"]
    page.get_by_role("searchbox").fill("failed")
    assert names.all_inner_texts() == ["2026-02-09 second"]
    assert page.locator("section[id^=set-] tbody a").all_inner_texts() == ["2026-02-09 second", "2026-01-05 first"]


def test_only_changed_runs_are_built_again(files):
    files(RUNS | {"t/custom.css": ""})
    assert build().built == 3
    Path("runs/other/m.csv").touch()
    assert (build().built, build().unchanged) == (0, 3)
    files({"runs/other/m.csv": table(36, 4, 10, 50)})
    assert build().built == 1
    Path("site/runs/other/report.json").unlink()
    assert build().built == 1
    assert build(confidence=0.9).built == build(templates="t").built == 3
    files({"t/custom.css": "h1 { color: red }"})
    assert build(templates="t").built == 3


def test_a_stored_report_is_a_run(files):
    files({"runs/x/readme.txt": ""})
    reportgen.evaluate(ROWS, title="Stored").save("runs/x", "json")
    with pytest.warns(OutputWarning, match="--beta cannot change x"):
        build(beta=3)
    assert Path("site/runs/x/report.json").read_bytes() == Path("runs/x/report.json").read_bytes()


def test_only_its_own_files_are_removed(files):
    files(RUNS)
    build()
    files({"site/CNAME": "x", "site/runs/other/report.md": "x", "site/runs/theirs/report.html": "x"})
    shutil.rmtree("runs/other")
    build()
    left = {path.as_posix() for path in snapshot() if "2026" not in str(path)} - {"site/.reportgen.lock"}
    assert left == {"site/index.html", "site/CNAME", "site/runs/other/report.md", "site/runs/theirs/report.html"}


def test_someone_elses_pages_are_not_overwritten(files):
    files(RUNS | {"site/runs/other/report.html": "theirs"})
    assert "did not write" in build().broken[0]
    files({"site/index.html": "theirs"})
    with pytest.raises(InputError, match="not written by reportgen"):
        build()


def test_a_broken_run_is_named_and_the_others_are_built(files, run):
    files({"runs/bad/report.json": "{", "runs/good/m.csv": ROWS})
    status, out, err = run("site", "runs", "--format", "html")
    assert (status, "1 run built" in out, "The run bad was not built" in err) == (2, True, True)
    assert "runs/good/report.html" in Path("site/index.html").read_text("utf-8")


def test_an_interrupted_build_is_repaired(files, monkeypatch):
    files(RUNS)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    build()
    whole, write = snapshot(), pages.write_files

    def interrupted(folder, contents):
        write(folder, contents)
        if "report.html" in contents:
            (folder / ".report.html.0.reportgen-draft").touch()
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pages, "write_files", interrupted)
        build(confidence=0.8)
    build()
    assert snapshot() == whole


def test_two_builds_at_once(files):
    files(RUNS)
    command = [sys.executable, "-m", "reportgen", "site", "runs", "--format", "html"]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(process.communicate()[0][:6] for process in builds) == ["0 runs", "3 runs"]


def test_names_that_collide(files):
    files({f"{name}/m.csv": ROWS for name in ("a/x", "b/x", "a/X", "a/con", "a/é", "a/..x", "a/模型")})
    build("a", "b")
    assert len({path.name.lower() for path in Path("site/runs").iterdir()}) == 6


@pytest.mark.parametrize("source", ["runs/a", "runs/a/m.csv"])
@pytest.mark.parametrize("output", ["runs/a", "runs/a/report"])
def test_a_stored_report_of_results_that_have_changed_is_not_published(files, source, output):
    files({"runs/a/m.csv": ROWS, "runs/b/m.csv": ROWS})
    reportgen.evaluate(source).save(output, ["json"])
    assert build().broken == []
    files({"runs/a/m.csv": ROWS.assign(y_pred=0)})
    (message,) = build().broken
    assert "m.csv has changed since" in message
    assert "runs/a/report.html" not in Path("site/index.html").read_text()


def test_a_model_that_skips_rows_is_not_ranked_on_its_scores(files):
    full = binary(120).assign(id=range(120))
    skipping = full.assign(y_score=full.y_score.where(full.y_pred == full.y_true))
    files({"runs/a/full.csv": full, "runs/b/full.csv": full, "runs/c/skipping.csv": skipping})
    runs, history = build(metric="roc_auc").index.read_text().split('<section id="set-')
    assert "ROC AUC 1.000 on some rows" in runs
    assert "skipping" not in history
    assert "lacking some scores: 1 model" in history


@pytest.mark.parametrize("arguments", [["empty"], ["runs", "--slice", "regoin"]])
def test_a_site_is_untouched_if_no_run_can_be_built(files, run, arguments):
    files(RUNS | {"empty/.keep": ""})
    build()
    before = snapshot()
    status, _, err = run("site", *arguments)
    assert (status, "No run could be built" in err, snapshot() == before) == (2, True, True)


def test_the_pages_of_a_run_that_breaks_are_withdrawn(files):
    files(RUNS)
    build()
    files({"runs/other/m.csv": "y_true,y_pred\n"})
    assert len(build().broken) == 1
    assert not Path("site/runs/other").exists()
    assert "runs/other/" not in Path("site/index.html").read_text("utf-8")
