import os
from contextlib import ExitStack, closing

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from streamer.indexing.indexer import Indexer
from streamer.monitoring.health import Health
from streamer.monitoring.server import serve
from streamer.settings.index import IndexSettings
from streamer.settings.service import ServiceSettings
from streamer.stores.sqlite.store import SqliteStore
from streamer.web.access import Access
from streamer.web.app import create_site
from tests.results import in_order
from tests.servers.chromium import launch_chromium
from tests.servers.firefox import launch_firefox
from tests.streamer.web.news import NEWS, WATCHLIST

BROWSERS = {"chromium": launch_chromium, "firefox": launch_firefox}

expect.set_options(timeout=60_000)


def serving(store, health=None, surroundings=None, **settings):
    access = Access.of(ServiceSettings(**settings))
    site = create_site(store, health or Health(stall_timeout=60), access, surroundings)
    return serve(site, ServiceSettings(port=0))


def fill(store, folder):
    (folder / "watchlist.txt").write_text("\n".join(WATCHLIST))
    with closing(Indexer(store, IndexSettings(watchlist=folder / "watchlist.txt", story_days=1))) as indexer:
        indexer.index(in_order(NEWS))
    store.refresh()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The address of a site with `NEWS`, for tests that only read."""
    folder = tmp_path_factory.mktemp("site")
    with SqliteStore(folder) as store:
        store.prepare()
        fill(store, folder)
        with serving(store) as url:
            yield url


@pytest.fixture
def start_site(tmp_path):
    """Serves a store, and gives its address."""
    with ExitStack() as stack:

        def start(store, *, filled=False, **options):
            if filled:
                fill(store, tmp_path)
            return stack.enter_context(serving(store, **options))

        yield start


@pytest.fixture(scope="module")
def client(site):
    with httpx.Client(base_url=site, timeout=60, trust_env=False) as client:
        yield client


# Playwright keeps an event loop running in this thread, so it must be gone before other tests start theirs.
@pytest.fixture(scope="module")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(driver):
    name = os.environ.get("TEST_BROWSER") or "chromium"
    if name not in BROWSERS:
        pytest.fail(f"TEST_BROWSER can't be {name!r}: use {' or '.join(BROWSERS)}", pytrace=False)
    with closing(BROWSERS[name](driver)) as browser:
        yield browser


@pytest.fixture
def open_page(browser, site):
    """Opens a tab. The test fails if a script does, a dialog opens, or the content policy blocks anything."""
    faults = []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(**options):
            context = stack.enter_context(closing(browser.new_context(**{"base_url": site, **options})))
            context.set_default_timeout(60_000)
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.on("console", note)
            return page

        yield open_page
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
