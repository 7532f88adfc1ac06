import json
import socket
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import httpx
import pytest

from schemas.errors import NewsrankError
from streamer.monitoring.health import Health
from streamer.monitoring.server import create_app, serve
from streamer.settings.service import ServiceSettings


@pytest.fixture(scope="module")
def url():
    health = Health(stall_timeout=10)
    health.add_step("rank")
    with serve(create_app(health), ServiceSettings(port=0)) as url:
        yield url


def test_it_serves_metrics_and_both_checks_on_loopback(url):
    assert url.startswith("http://127.0.0.1:")
    assert b'newsrank_articles_total{outcome="ranked"}' in urlopen(f"{url}/metrics").read()
    assert json.load(urlopen(f"{url}/healthz")) == {"status": "ok", "problems": {}}
    with pytest.raises(HTTPError, match="503") as raised:
        urlopen(f"{url}/readyz")
    assert json.load(raised.value)["problems"] == {"rank": "starting"}


def test_on_loopback_it_answers_to_no_other_name(url):
    with pytest.raises(HTTPError, match="400"):
        urlopen(Request(f"{url}/metrics", headers={"Host": "rebound.example"}))


def test_it_answers_to_the_names_that_are_allowed_and_no_others():
    settings = ServiceSettings(port=0, allowed_hosts="news.example, wire.example")
    with serve(create_app(Health(stall_timeout=10)), settings) as url:
        assert urlopen(Request(f"{url}/metrics", headers={"Host": "wire.example"})).status == 200
        with pytest.raises(HTTPError, match="400"):
            urlopen(Request(f"{url}/metrics", headers={"Host": "rebound.example"}))


def test_a_port_in_use_is_explained(url):
    settings = ServiceSettings(port=url.rpartition(":")[2])
    with pytest.raises(NewsrankError, match="--port"), serve(create_app(Health(stall_timeout=10)), settings):
        pass


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("10.1.2.3:8000", 200),
        ("[fd00::7]:8000", 200),
        ("LOCALHOST", 200),
        (socket.gethostname(), 200),
        ("rebound.example:8000", 400),
        ("10.1.2.3.rebound.example", 400),
        ("[", 400),
    ],
)
def test_on_all_addresses_as_in_the_image_it_answers_probes_and_no_strange_name(name, status):
    with serve(create_app(Health(stall_timeout=10)), ServiceSettings(port=0, host="0.0.0.0")) as url:
        answer = httpx.get(f"{url.replace('0.0.0.0', '127.0.0.1')}/healthz", headers={"Host": name})
    assert answer.status_code == status
