import os
import shutil

import pytest
from helpers import SAMPLES
from hypothesis import HealthCheck, settings

import reportgen
from reportgen import cli

settings.register_profile(
    "quick", max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes files into an empty working folder, and returns the first one's name."""
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else content.to_csv(index=False)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return next(iter(contents))

    return write


@pytest.fixture
def run(capsys):
    """Runs the command, and returns its status, output and errors."""

    def command(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def cancer():
    return reportgen.evaluate(SAMPLES / "breast_cancer")


@pytest.fixture(scope="session")
def cancer_folder(cancer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cancer")
    cancer.save(folder, ["html", "pdf", "json"])
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it logs an error or asks for anything else."""
    faults, contexts = [], []

    def open_page(address, width=1280, **settings):
        address = address if isinstance(address, str) else address.as_uri()
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **settings))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("request", lambda request: None if request.is_navigation_request() else faults.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
