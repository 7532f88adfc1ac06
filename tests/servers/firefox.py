"""Starts the system's own Firefox for the page's tests. Playwright drives it over WebDriver BiDi."""

import os
import shutil

import pytest
from playwright.sync_api import Browser, Playwright

_PATIENCE_MS = 180_000
# Playwright loses hold of a page that comes back from this cache, and turns off Chromium's too.
_NO_BACK_FORWARD_CACHE = {"browser.sessionhistory.max_total_viewers": 0}


def launch_firefox(playwright: Playwright) -> Browser:
    found = os.environ.get("TEST_FIREFOX") or shutil.which("firefox") or shutil.which("firefox-esr")
    if not found:
        pytest.fail("Install Firefox, or set TEST_FIREFOX to its path.", pytrace=False)
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=found,
        firefox_user_prefs=_NO_BACK_FORWARD_CACHE,
        timeout=_PATIENCE_MS,
    )
