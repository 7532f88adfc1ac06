import psutil
import pytest

from schemas.article import Article
from schemas.errors import DeviceError, NewsrankError
from streamer.ranking.calls import Failure, Message, Result
from streamer.ranking.machine import Machine
from streamer.ranking.step import RankStep
from streamer.settings.ranking import RankingSettings
from streamer.settings.service import ServiceSettings
from tests.rig.scripted import CRASH, HANG, HOLD, RAISE, ScriptedRanker, read_deletion
from tests.waiting import wait_until


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIPT", str(tmp_path))
    monkeypatch.setattr(Machine, "measure", lambda: Machine(cores=3, memory=10**10))
    return tmp_path


def pool(processes=2, *, timeout=120, batch_size=32, **options):
    service = ServiceSettings(model_timeout=timeout, batch_size=batch_size)
    return RankStep(RankingSettings(processes=processes), service, build=ScriptedRanker, **options)


def articles(*texts):
    return [Article(id=str(number), text=text) for number, text in enumerate(texts)]


def models():
    return [each for each in psutil.Process().children() if "streamer.ranking.serving" in each.cmdline()]


@pytest.mark.parametrize(
    ("cue", "code", "cause"),
    [
        (RAISE, "model_error", "ValueError"),
        (CRASH, "model_crash", "Killed"),
        (HANG, "model_timeout", "1.5 s"),
    ],
)
def test_only_the_message_that_harms_a_model_goes_without_a_result(cue, code, cause):
    messages = [
        Message(each.model_dump_json().encode())
        for each in articles("Ada Okafor spoke.", cue, "Bo Lind left.")
    ]
    with pool(timeout=1.5 if cue == HANG else 120) as step:
        before, harmful, after = step.rank(messages)
    assert (harmful.id, harmful.code, cause in harmful.reason) == ("1", code, True)
    assert [each.article().entities[0].name for each in (before, after)] == ["Ada Okafor", "Bo Lind"]


def test_messages_are_read_in_the_pool_and_may_be_unusable_or_deletions():
    with pool(1) as step:
        (broken,) = step.rank([Message(b"{")])
    assert (type(broken), broken.code) == (Failure, "invalid_json")
    with pool(1, read=read_deletion) as step:
        deletion, unreadable = step.rank([Message(b"gone"), Message(b"\xff")])
    assert deletion == Result("gone", None)
    assert (unreadable.code, "UnicodeDecodeError" in unreadable.reason) == ("unreadable", True)


@pytest.mark.parametrize("fault", ["device-error", "always-raise"])
def test_a_model_that_fails_on_everything_blames_no_article(script, fault):
    with pool() as step:
        step.start()
        (script / fault).touch()
        for _ in range(2):
            with pytest.raises(DeviceError):
                step.rank(articles("Ada Okafor spoke."))


def test_long_articles_go_to_a_model_few_at_a_time_and_keep_their_order():
    calls = []
    batch = articles(*("word " * n_words for n_words in (150_000, 10, 60_000, 60_000, 10)))
    with pool(1, on_progress=lambda: calls.append(1)) as step:
        assert [result.id for result in step.rank(batch)] == ["0", "1", "2", "3", "4"]
        assert step.rank([]) == []
    assert len(calls) == 3


def test_models_that_are_killed_from_outside_are_loaded_again_and_end_with_the_step():
    with pool() as step:
        step.start()
        assert len([model.kill() for model in models()]) == 2
        assert all(each.article().entities for each in step.rank(articles(*["Ada Okafor spoke."] * 4)))
    assert models() == []
    with pytest.raises(NewsrankError, match="stopped"):
        step.rank(articles("Ada Okafor spoke."))


def test_later_batches_are_ranked_while_an_earlier_one_is_held_and_still_come_after_it(script):
    with pool(batch_size=1) as step:
        stream = step.stream([articles(HOLD), articles("Ada Okafor spoke.")], lambda batch: batch)
        (first, held), (_, later) = stream
        assert (first[0].text, later.result(60)[0].id, held.done()) == (HOLD, "0", False)
        (script / "release").touch()
        assert held.result(60)[0].article().text == HOLD


def test_the_items_of_a_cancelled_batch_are_dropped(script):
    with pool(1, batch_size=1) as step:
        step.submit(articles(HOLD))
        assert step.submit(articles(HANG)).cancel()
        (script / "release").touch()
        assert step.submit(articles("Ada Okafor spoke.")).result(60)[0].json


def test_the_pool_grows_only_when_whole_batches_wait_and_no_further_than_the_cores(script):
    with pool(None, batch_size=4) as step:
        assert (step.rank([]), models()) == ([], [])
        step.rank(articles(*["Ada Okafor spoke."] * 6))
        assert len(models()) == 1
        step.submit(articles(*[HOLD] * 100))
        wait_until(lambda: step.n_processes == 3, "the pool to grow")
        assert len(models()) == 3


def test_a_pool_goes_on_without_the_models_that_there_is_no_room_for(script, caplog):
    with pool(None) as step:
        step.start()
        (script / "no-more-models").touch()
        step.start(whole=True)
        assert (step.n_processes, len(step.rank(articles("Ada Okafor spoke.")))) == (1, 1)
    assert "no room for another" in caplog.text
