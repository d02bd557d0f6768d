import os

import pytest
from support.browser import chromium, opener
from support.command import BINARY, ROOT, Proflint


def pytest_runtest_setup(item):
    for mark in item.iter_markers("unsanitized"):
        if os.environ.get("PROFLINT_SANITIZER"):
            pytest.skip(f"under a sanitizer: {mark.args[0]}")


@pytest.fixture
def proflint(tmp_path):
    """The built command, working in an empty folder."""
    return Proflint(BINARY, tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of real profiles and reference answers beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("../shared is not beside the checkout")
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_page(browser, tmp_path):
    with opener(browser, tmp_path) as function:
        yield function
