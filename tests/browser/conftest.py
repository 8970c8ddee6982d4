import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.lab import VIEWPORT, Lab, add_kernel, find_chromium, jupyter, launch
from tests.overlays import ROOT

NO_BROWSER = (
    "NO BROWSER TESTS RAN: install chromium, or run `.venv/bin/playwright install chromium`"
)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
        yield launch(playwright)


@pytest.fixture(scope="session")
def lab_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="session")
def shared_lab(browser, lab_folder):
    add_kernel(lab_folder, "binder", ROOT / ".venv/binder", ROOT)
    clipboard = ["clipboard-read", "clipboard-write"]
    with jupyter(lab_folder) as address:
        yield Lab(browser.new_context(viewport=VIEWPORT, permissions=clipboard), address)


@pytest.fixture
def lab(shared_lab, request):
    """An empty notebook. A console error or a request to another host fails the test."""
    shared_lab.problems.clear()
    failures = request.session.testsfailed
    yield shared_lab
    problems = list(shared_lab.problems)
    if request.session.testsfailed > failures:  # its work may still run, and fail the next tests
        shared_lab.restart()
    shared_lab.clear()
    assert problems == []
