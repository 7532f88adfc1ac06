"""The program that a model's process runs. It reads messages, ranks them and writes the results' JSON."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

from schemas.article import Article
from schemas.errors import DeviceError, NewsrankError, UnusableArticleError
from streamer.garbage import collect_seldom
from streamer.ranking.calls import (
    Answer,
    Failure,
    Item,
    LogLine,
    Message,
    MessageReader,
    ModelLocation,
    Outcome,
    Reached,
    Result,
)

if TYPE_CHECKING:
    from pipeline import Ranker

log = logging.getLogger("streamer.ranking.serving")

_LONGEST_REASON = 300
# Each library would otherwise start a thread for every core, in every process.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
# A call makes many objects and few cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Parent(logging.Handler):
    """The way back. Logs take it too, so that they have the service's format."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe
        self._turn = threading.Lock()

    def send(self, message: object) -> None:
        with self._turn:
            self._pipe.send(message)

    def emit(self, record: logging.LogRecord) -> None:
        self.send(LogLine(record.name, record.levelno, self.format(record)))


def serve(pipe: Connection, threads: str) -> None:
    _depend_on_parent()
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, threads))
    parent = _Parent(pipe)
    logging.basicConfig(handlers=[parent], format="%(message)s")
    logging.captureWarnings(True)
    stages: list[tuple[str, float]] = []
    # Searching the imports' objects for cycles, again and again as they grow, is a fifth of the start.
    gc.disable()
    try:
        build, settings, read = pipe.recv()
        ranker = build(settings, on_stage=lambda stage, seconds: stages.append((stage, seconds)))
        location = _locate(settings.device)
    except Exception as error:
        parent.send(NewsrankError(str(error)) if isinstance(error, NewsrankError) else _describe(error))
        return
    collect_seldom(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    parent.send(location)
    while True:
        contents = [_read(item, read) for item in pipe.recv()]
        if len(contents) == 1 and isinstance(contents[0], Article):
            parent.send(Reached(contents[0].id))
        stages.clear()
        answer: Answer | Failure | DeviceError
        try:
            answer = Answer(_rank(ranker, contents), stages, _gpu_memory(location))
        except DeviceError as error:
            answer = error
        except Exception as error:
            answer = _describe(error)
        parent.send(answer)


def _read(item: Item, read: MessageReader) -> Article | Outcome:
    try:
        content = read(item) if isinstance(item, Message) else item
    except UnusableArticleError as error:
        return Failure(error.code, error.reason)
    except Exception as error:  # A fault of ours, for which the model isn't to blame.
        log.exception("Reading a message raised")
        return Failure("unreadable", f"reading it raised {error!r}")
    return Result(content, None) if isinstance(content, str) else content


def _rank(ranker: "Ranker", contents: Sequence[Article | Outcome]) -> list[Outcome]:
    results = iter(ranker.rank([each for each in contents if isinstance(each, Article)]))
    return [
        Result(each.id, to_json(next(results))) if isinstance(each, Article) else each for each in contents
    ]


def _depend_on_parent() -> None:
    """The parent decides when to stop, even if the whole group is signalled, and takes this process along."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)

    def follow_parent() -> None:
        os.read(0, 1)  # The parent holds the other end, and never writes.
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    with suppress(OSError):  # Linux only: when memory runs out, this is the process to end.
        Path("/proc/self/oom_score_adj").write_text("1000")


def _describe(error: Exception) -> Failure:
    if isinstance(error, UnusableArticleError):
        return Failure(error.code, error.reason)
    return Failure("model_error", f"the model raised {type(error).__name__}: {error}"[:_LONGEST_REASON])


def _locate(device: str) -> ModelLocation:
    torch = sys.modules.get("torch")
    if not (torch and torch.cuda.is_initialized()):
        return ModelLocation()
    from pipeline.devices import cards_for

    cards = cards_for(device)
    return ModelLocation(cards, torch.cuda.mem_get_info(cards[0])[0] if cards else 0)


def _gpu_memory(location: ModelLocation) -> int:
    return sys.modules["torch"].cuda.memory_reserved(location.cards[0]) if location.cards else 0


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])), sys.argv[2])
