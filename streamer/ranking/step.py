"""The rank step: a pool of model processes, kept busy from one backlog."""

import logging
import math
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext
from functools import partial
from typing import Self, TypeVar

from schemas.errors import NewsrankError
from streamer.monitoring import metrics
from streamer.ranking import sizing
from streamer.ranking.backlog import Backlog
from streamer.ranking.calls import Item, MessageReader, Outcome, RankerFactory
from streamer.ranking.isolation import check_model, rank_safely
from streamer.ranking.loading import build_ranker
from streamer.ranking.machine import Machine
from streamer.ranking.messages import read_article_message
from streamer.ranking.model_process import ModelProcess
from streamer.settings.ranking import RankingSettings
from streamer.settings.service import ServiceSettings

log = logging.getLogger(__name__)

Batch = TypeVar("Batch")

# Calls with an article this long take turns, so that memory doesn't grow with the number of processes.
_LONG_CHARACTERS = 100_000


class RankStep:
    """Any thread may call it. One model loads when it is first needed, and more while whole batches wait.

    Args:
        read: Turns an item that is a message into its article, in the model's process.
        on_progress: Called whenever a model has finished a call.
    """

    def __init__(
        self,
        settings: RankingSettings,
        service: ServiceSettings,
        *,
        read: MessageReader = read_article_message,
        build: RankerFactory = build_ranker,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self._settings, self._service = settings, service
        self._read, self._build, self._on_progress = read, build, on_progress
        self._machine = Machine.measure()
        self._threads = sizing.threads_each(settings, self._machine)
        self._long_turns = threading.Semaphore(sizing.long_articles_at_once(self._machine))
        self._backlog = Backlog(service.batch_size)
        self._changing = threading.Lock()
        self._is_closed = False
        # The devices are known once the first model has loaded.
        self._devices = [settings.device]
        self._models: list[ModelProcess] = []
        self._loads: list[Future[None]] = []
        self._working: list[ModelProcess] = []
        metrics.MODEL_PROCESSES.set_function(lambda: len(self._working))
        metrics.MODEL_MEMORY.set_function(lambda: sum(model.memory for model in self._working))
        metrics.GPU_MEMORY.set_function(lambda: sum(model.gpu_memory for model in self._working))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def n_processes(self) -> int:
        return len(self._working)

    def start(self, *, whole: bool = False) -> None:
        """Returns when the first model is warm or, with `whole`, the full pool."""
        self._grow(1)
        self._loads[0].result()
        if whole or self._settings.processes:
            self._grow(len(self._devices))
            wait(self._loads)
            log.info(
                "Ranking in %d process(es), on %s", self.n_processes, ", ".join(sorted({*self._devices}))
            )

    def close(self) -> None:
        """Stops the models at once, even in the middle of their calls."""
        self._backlog.fail(NewsrankError("The model was stopped."))
        with self._changing:
            self._is_closed = True
        for model in self._models:
            model.close()

    def submit(self, items: Sequence[Item]) -> Future[list[Outcome]]:
        """An outcome for each item, in order. Cancelling it drops the items that no model has yet.

        It ends in `DeviceError`, and blames no item, when a model or its device is broken.
        """
        future = self._backlog.add(items)
        if items:
            self._grow(self._wanted())
        return future

    def rank(self, items: Sequence[Item]) -> list[Outcome]:
        return self.submit(items).result()

    def stream(
        self, batches: Iterable[Batch], items_of: Callable[[Batch], Sequence[Item]]
    ) -> Iterator[tuple[Batch, Future[list[Outcome]]]]:
        """Each batch with its items' coming outcomes. A thread reads ahead, to keep every model busy."""
        begun: queue.SimpleQueue[tuple[Batch, Future[list[Outcome]]] | BaseException | None]
        begun, finished = queue.SimpleQueue(), threading.Condition()
        n_finished = 0

        def read_ahead() -> None:
            try:
                for n_begun, batch in enumerate(batches, 1):
                    begun.put((batch, self.submit(items_of(batch))))
                    with finished:
                        while n_begun - n_finished > 3 * len(self._devices):
                            finished.wait()
                begun.put(None)
            except BaseException as error:
                begun.put(error)

        threading.Thread(target=read_ahead, name="read ahead", daemon=True).start()
        while following := begun.get():
            if isinstance(following, BaseException):
                raise following
            yield following
            with finished:
                n_finished += 1
                finished.notify()

    def _wanted(self) -> int:
        """A process takes seconds to load, which is worth it only if a whole batch waits for it."""
        return self._settings.processes or max(1, len(self._backlog) // self._service.batch_size)

    def _share(self, model: ModelProcess, n_waiting: int) -> int:
        """No result leaves before its call ends, so a CPU, which gains little from a batch, takes half."""
        even = math.ceil(n_waiting / len(self._working))
        return even if model.location.cards else max(even // 2, min(even, self._threads))

    def _grow(self, count: int) -> None:
        with self._changing:
            for device in () if self._is_closed else self._devices[len(self._models) : count]:
                settings = self._settings.model_copy(update={"device": device, "threads": self._threads})
                model = ModelProcess(self._build, settings, self._read, timeout=self._service.model_timeout)
                self._models.append(model)
                loaded: Future[None] = Future()
                self._loads.append(loaded)
                threading.Thread(target=self._run, args=(model, loaded), name="model", daemon=True).start()

    def _run(self, model: ModelProcess, loaded: Future[None]) -> None:
        is_first = model is self._models[0]
        try:
            check_model(model)
            if is_first:
                self._devices = sizing.plan_devices(
                    self._settings, self._machine, model.location, model.memory
                )
        except Exception as error:
            model.close()
            if is_first:
                self._backlog.fail(error)
            elif not self._is_closed:
                log.warning("The pool goes on with one process less: %s", error)
            loaded.set_exception(error)
            return
        self._working.append(model)
        loaded.set_result(None)
        try:
            self._work(model)
        except Exception as error:
            self._backlog.fail(error)

    def _work(self, model: ModelProcess) -> None:
        self._grow(self._wanted())
        while (tasks := self._backlog.take(partial(self._share, model))) is not None:
            if tasks:
                is_long = any(task.length > _LONG_CHARACTERS for task in tasks)
                with self._long_turns if is_long else nullcontext():
                    outcomes = rank_safely(model, [task.item for task in tasks], self._on_progress)
                self._backlog.finish(tasks, outcomes)
