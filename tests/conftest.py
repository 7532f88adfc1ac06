"""The servers start when a test first asks for them.

`TEST_KAFKA` and `TEST_ELASTICSEARCH` name running ones to use instead, such as those of `make services`.
"""

import os
import secrets
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.release import Release
from tests.servers.broker import Kafka
from tests.servers.search import Elasticsearch, chosen_search_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A developer's own settings must not point the tests at real data.
for name in [name for name in os.environ if name.upper().startswith("NEWSRANK_")]:
    del os.environ[name]
os.environ["NEWSRANK_CONFIG"] = os.devnull


@pytest.fixture(scope="session")
def kafka_server():
    """A broker that is the tests' own, so that they may restart it."""
    with Kafka() as server:
        yield server


@pytest.fixture(scope="session")
def kafka_address(request):
    return os.environ.get("TEST_KAFKA") or request.getfixturevalue("kafka_server").address


@pytest.fixture(scope="session")
def elasticsearch_url():
    if url := os.environ.get("TEST_ELASTICSEARCH"):
        yield url
    else:
        with chosen_search_server() as server:
            yield server.url


@pytest.fixture(scope="module")
def secure_elasticsearch():
    with Elasticsearch(secure=True) as server:
        yield server


@pytest.fixture
def prefix():
    """A start for topic and index names that no other test uses."""
    return f"test-{secrets.token_hex(5)}"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def released_folder(release, tmp_path_factory):
    """The data folder that 0.1.0 makes of its samples, with its own model. Copy it, and don't open it."""
    folder, samples = tmp_path_factory.mktemp("released"), release.folder / "samples"
    release.run(
        *("run", samples / "articles.jsonl", "--watchlist", samples / "watchlist.csv"),
        *("--once", "--data", folder),
    )
    return folder


@pytest.fixture
def old_folder(released_folder, tmp_path):
    """A test's own copy of it."""
    return shutil.copytree(released_folder, tmp_path / "old")
