"""A real browser, which each file of tests starts once."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium")
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=[*offline, "--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and fails the test if it logs anything or asks for anything but itself."""
    page, file, complaints, requests = browser.new_page(offline=True), tmp_path / "page.html", [], set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.add(request.url))

    def open_page(html):
        file.write_bytes(html.encode())
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert (complaints, requests) == ([], {file.as_uri()})


@pytest.fixture(params=[1280, 390])
def sized(show, request):
    """`show` on a desktop and on a phone."""

    def open_page(html):
        page = show("")
        page.set_viewport_size({"width": request.param, "height": 720})
        assert show(html).evaluate("document.documentElement.scrollWidth") == request.param
        return page

    return open_page
