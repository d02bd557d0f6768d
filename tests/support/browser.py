"""Opens a page in headless Chromium, to be worked with a real mouse and keyboard."""

import contextlib
import itertools
import shutil

import pytest

FLAGS = [
    "--no-sandbox",  # It cannot have one as root, or in most containers.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PATIENCE_MS = 120_000


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS)


@contextlib.contextmanager
def opener(browser, folder):
    """Gives a function that opens HTML. No page may log, fail, or ask for anything."""
    faults, contexts, numbers = [], [], itertools.count()

    def open_page(html, width=1400, **options):
        path = folder / f"page{next(numbers)}.html"
        path.write_text(html)
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def settle(page):
    """Waits until what was asked for has been drawn."""
    page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def tip_at(page, x, y):
    page.mouse.move(x, y)
    settle(page)
    return page.text_content("#tip") if page.is_visible("#tip") else ""
