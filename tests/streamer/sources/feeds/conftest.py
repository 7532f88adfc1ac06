import os

import pytest

from tests.sites import Site


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NEWSRANK_FETCH_GAP", "0")
    monkeypatch.setenv("NEWSRANK_FEED_INTERVAL", "0.02")


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def other_site():
    with Site() as server:
        yield server
