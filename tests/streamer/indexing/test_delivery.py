import json
import logging
import ssl
import time
from contextlib import ExitStack, closing
from itertools import pairwise

import pytest
import trustme

from schemas.alert import UNDELIVERED
from schemas.errors import NewsrankError
from streamer.indexing.delivery import courier
from streamer.indexing.indexer import Indexer
from streamer.settings.base import Settings
from streamer.settings.index import IndexSettings
from streamer.stores.alerts import AlertFilter
from tests.results import in_order, ranked
from tests.scripted_server import scripted_server
from tests.smtp_server import smtp_server
from tests.waiting import wait_until

RECALL = ranked("recall", "Acme recalled nine thousand kettles.", {"organization:Acme": 0.9}, title="Recall")
MERGER = ranked("merger", "Tarn will buy a shipyard.", {"organization:Tarn": 0.8}, title="Merger")
SLACK = "/services/T0/B0/hunter2"
HOSTILE = "<!channel> @here <https://x.example|click> [go](https://x.example) <b>& more\r\nBcc: x@y.example"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(courier, "_FIRST_PAUSE", 0.01)
    monkeypatch.setattr(courier, "_IDLE_SECONDS", 0.05)


@pytest.fixture
def watchlist(tmp_path):
    path = tmp_path / "desk.txt"
    path.write_text("\n".join(["Acme", "Tarn", *(f"Firm{number}" for number in range(40))]))
    return path


@pytest.fixture
def receiver():
    """Starts a server, and gives its address with the bodies that it has taken."""
    with ExitStack() as stack:

        def start(status=lambda body: 200):
            taken = []

            def answer(body):
                if (code := status(body)) == 200:
                    taken.append({**json.loads(body), "at": time.monotonic()})
                return code, {"retry-after": "0"}, b"ok"

            return stack.enter_context(scripted_server(answer)), taken

        yield start


def deliver(store, articles, **settings):
    """Whether all was delivered."""
    with closing(Indexer(store, IndexSettings(**settings))) as indexer:
        indexer.index(in_order(articles))
        return indexer.finish_posting()


def undelivered(store):
    return {
        alert.article_id: alert.delivery for alert in store.alerts.every(AlertFilter(deliveries=UNDELIVERED))
    }


def burst(count):
    return [
        ranked(f"{n}", f"Firm{n} shut.", {f"organization:Firm{n}": 0.9}, title="x" * 390)
        for n in range(count)
    ]


def test_alerts_outlast_an_outage_and_go_out_after_a_restart_with_no_watchlist(
    store, watchlist, receiver, caplog
):
    caplog.set_level(logging.DEBUG)
    statuses = [500, 302]
    (down, _), (up, taken) = receiver(lambda _: 503), receiver(lambda _: statuses.pop() if statuses else 200)

    assert not deliver(store, [RECALL, MERGER], watchlist=watchlist, webhook=f"{down}/hunter2")
    assert undelivered(store) == {"recall": "waiting", "merger": "waiting"}
    deliver(store, [])
    assert "no longer set: 2" in caplog.text
    assert deliver(store, [], webhook=f"{up}/hunter2")

    assert [body["alert"]["article_id"] for body in taken] == ["recall", "merger"]
    assert undelivered(store) == {}
    assert "HTTP 503" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_chat_gets_a_burst_in_few_messages_that_are_a_second_apart(sqlite_store, watchlist, receiver):
    url, taken = receiver()

    assert deliver(sqlite_store, burst(40), watchlist=watchlist, webhook=url + SLACK)

    assert [alert["article_id"] for body in taken for alert in body["alerts"]] == [str(n) for n in range(40)]
    assert len(taken) == 2
    assert all(later["at"] - earlier["at"] >= 1 for earlier, later in pairwise(taken))
    assert "Firm39 shut." in taken[-1]["text"]


def test_a_refused_alert_holds_up_no_other_stays_listed_and_can_be_sent_again(
    store, start_indexer, watchlist, receiver
):
    unwelcome = [b"kettles"]
    url, taken = receiver(lambda body: 400 if any(word in body for word in unwelcome) else 200)

    assert not deliver(store, [RECALL, MERGER], watchlist=watchlist, webhook=f"chat+{url}")
    assert undelivered(store) == {"recall": "refused"}

    unwelcome.clear()
    start_indexer(store, webhook=url)([])
    store.alerts.send_again(AlertFilter())
    wait_until(lambda: not undelivered(store), "the alert to be sent again")
    assert [body["alert"]["article_id"] for body in taken] == ["merger", "recall"]


def test_each_list_has_its_own_destination_and_a_dead_one_holds_up_no_other(store, tmp_path, receiver):
    for name, content in {"retail": "Acme", "ships": "Tarn", "all": "Acme\nTarn"}.items():
        (tmp_path / f"{name}.txt").write_text(content)
    (dead, _), (ships, to_ships), (webhook, to_webhook) = receiver(lambda _: 503), receiver(), receiver()
    lists, destinations = sorted(tmp_path.glob("*.txt")), f"retail={dead} ships={ships}/?token=a"

    assert not deliver(store, [RECALL, MERGER], watchlist=lists, destinations=destinations, webhook=webhook)

    assert [(body["alert"]["watchlist"], body["alert"]["name"]) for body in to_ships] == [("ships", "Tarn")]
    assert [body["alert"]["watchlist"] for body in to_webhook] == ["all", "all"]
    assert undelivered(store) == {"recall": "waiting"}


def test_a_mail_gathers_alerts_and_keeps_their_words_as_text(sqlite_store, watchlist):
    hostile = RECALL.model_copy(update={"title": HOSTILE})
    with smtp_server() as (port, mails):
        address = f"mailto://127.0.0.1:{port}?from=news@firm.example&to=desk@firm.example"
        assert deliver(sqlite_store, [hostile], watchlist=watchlist, webhook=address)
        assert deliver(sqlite_store, burst(3), watchlist=watchlist, webhook=address)

    alone, gathered = mails
    assert (alone["To"], alone["Bcc"]) == ("desk@firm.example", None)
    assert alone["Subject"].startswith("Acme: <!channel>")
    for part in alone.walk():
        assert part.get_content_type() != "text/html" or "<b>" not in part.get_content()
    assert gathered["Subject"] == "3 alerts: Firm0, Firm1, Firm2"
    assert "Firm2 shut." in gathered.get_body(["plain"]).get_content()


def test_a_mail_that_the_server_never_takes_is_set_aside_once_a_newer_one_gets_through(
    sqlite_store, start_indexer, watchlist, monkeypatch
):
    monkeypatch.setattr("streamer.indexing.delivery.receivers._SECONDS_BETWEEN_MAILS", 0)
    monkeypatch.setattr(courier, "_FAILURES_BEFORE_PROBING", 1)
    with smtp_server(lambda mail: "kettles" in mail.get_body(["plain"]).get_content()) as (port, mails):
        address = f"mailto://127.0.0.1:{port}?from=news@firm.example&to=desk@firm.example"
        start_indexer(sqlite_store, watchlist=watchlist, webhook=address)(in_order([RECALL, MERGER]))
        wait_until(lambda: undelivered(sqlite_store) == {"recall": "refused"}, "the refusal")

    assert [mail["Subject"] for mail in mails] == ["Tarn: Merger"]


@pytest.mark.parametrize(
    ("address", "harmless"),
    [
        ("http://{}" + SLACK, "&lt;!channel&gt; @\u200bhere &lt;https://x.example|click&gt;"),
        ("mmost://{}/hunter2", "@\u200bhere"),
    ],
)
def test_an_article_s_words_are_only_text_in_a_chat(sqlite_store, watchlist, receiver, address, harmless):
    url, taken = receiver()
    hostile = RECALL.model_copy(update={"title": HOSTILE})

    assert deliver(sqlite_store, [hostile], watchlist=watchlist, webhook=address.format(url.split("//")[1]))

    assert harmless in taken[0]["text"]
    assert "[go](" not in taken[0]["text"]
    assert RECALL.text in taken[0]["text"]


def test_a_chat_that_answers_400_to_everything_loses_no_alert_and_the_log_says_why(
    sqlite_store, watchlist, receiver, caplog
):
    caplog.set_level(logging.DEBUG)
    url, _ = receiver(lambda _: 400)

    assert not deliver(
        sqlite_store, [RECALL], watchlist=watchlist, webhook=url.replace("http", "mmost") + "/hunter2"
    )

    assert undelivered(sqlite_store) == {"recall": "waiting"}
    assert "error=400" in caplog.text
    assert "hunter2" not in caplog.text


def test_teams_gets_a_card(sqlite_store, watchlist, tmp_path, monkeypatch):
    authority, cards = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    hostile = RECALL.model_copy(update={"title": HOSTILE})

    with scripted_server(lambda body: (cards.append(json.loads(body)) or 202, {}, b""), tls=context) as url:
        address = f"workflows://{url.split('//')[1]}/flow/signature"
        assert deliver(sqlite_store, [hostile, *burst(9)], watchlist=watchlist, webhook=address)

    (card,) = cards
    text = " ".join(block.get("text", "") for block in card["attachments"][0]["content"]["body"])
    assert "nine thousand kettles" in text
    assert "Firm8 shut" in text
    assert "[go](" not in text


@pytest.mark.parametrize(
    "settings",
    [{"webhook": "hunter2"}, {"webhook": "pigeon://hunter2"}, {"destinations": "https://hunter2/?a=b"}],
)
def test_a_wrong_destination_is_refused_at_the_start_without_being_shown(sqlite_store, settings):
    with pytest.raises(NewsrankError) as refusal:
        Indexer(sqlite_store, Settings(**settings).get(IndexSettings))

    assert "hunter2" not in str(refusal.value)
