"""Real browsers, which open local files."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support.firefox import firefox_tab
from tests.support.pages import SCHEMES
from tests.support.programs import find_program

QUIET = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def chromium():
    program = find_program("chromium", "chromium-browser")
    arguments = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=arguments)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Open a file in Chromium; afterwards, require that it raised no error or dialog and asked for nothing else.

    Keywords are those of Playwright's `new_page`, such as `color_scheme` and `java_script_enabled`.
    """
    pages = []
    trouble = []

    def open_file(path, **settings):
        page = chromium.new_page(**settings)
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    for page in pages:
        page.close()
    assert not trouble


@pytest.fixture(scope="module", params=SCHEMES)
def firefox(request, tmp_path_factory):
    """A tab of Firefox, once in each colour scheme."""
    with firefox_tab(tmp_path_factory.mktemp("firefox"), request.param) as tab:
        yield tab
