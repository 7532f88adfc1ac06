from functools import partial

import pytest
import torch

from pipeline import Ranker, devices
from pipeline.devices import cards_for, choose_device, halving_on_overflow
from schemas.errors import DeviceError, NewsrankError


def fits(limit):
    def work(items):
        if len(items) > limit:
            raise torch.OutOfMemoryError
        return [item * 2 for item in items]

    return work


def test_a_batch_that_overflows_is_halved_and_keeps_its_order():
    assert halving_on_overflow(fits(2), range(7)) == [0, 2, 4, 6, 8, 10, 12]


def test_a_device_that_cannot_hold_one_article_is_at_fault():
    with pytest.raises(DeviceError, match="too little free memory"):
        halving_on_overflow(fits(0), range(3))


def test_an_absent_device_is_refused_with_the_present_ones():
    with pytest.raises(NewsrankError, match=r"'cuda:99'.*auto, cpu"):
        choose_device("cuda:99")


@pytest.fixture
def cards(monkeypatch):
    """Lists cards that work (`True`) or that this build of PyTorch has no kernels for."""

    def install(*working):
        def try_card(card):
            if not working[int(card[-1])]:
                raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags")

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(working))
        monkeypatch.setattr(devices, "_try_card", try_card)

    devices._from_first_usable.cache_clear()
    yield install
    devices._from_first_usable.cache_clear()


def test_auto_takes_the_cpu_and_says_so_when_the_card_is_too_old(cards, caplog):
    cards(False)
    assert choose_device("auto").type == "cpu"
    assert caplog.messages == [
        "PyTorch can't use cuda:0: CUDA error: no kernel image is available. Taking the CPU instead."
    ]
    with pytest.raises(DeviceError, match="no kernel image"):
        choose_device("cuda")


def test_every_card_from_the_first_that_works_is_allowed_unless_one_is_named(cards):
    cards(False, True, True)
    assert cards_for("auto") == cards_for("CUDA") == ["cuda:1", "cuda:2"]
    assert (cards_for("cuda:2"), cards_for("cpu")) == (["cuda:2"], [])


def test_an_article_that_the_card_has_no_room_for_is_ranked_on_the_cpu(monkeypatch, caplog):
    ranker = Ranker(device="cpu")
    texts = {"short": "Ada Okafor spoke in Lagos.", "long": "Bo Lind left Brantley Mills on Monday. " * 20}
    articles = [{"id": id, "text": text} for id, text in texts.items()]
    expected, analyze = ranker.rank(articles), ranker.model.analyze

    def on_a_small_card(batch):
        if any(len(article.text) > 100 for article in batch):
            raise torch.OutOfMemoryError
        return analyze(batch)

    monkeypatch.setattr(ranker.model, "analyze", partial(halving_on_overflow, on_a_small_card))
    assert ranker.rank(articles) == expected
    assert ["'long' is too large" in message for message in caplog.messages] == [True]
