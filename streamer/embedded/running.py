"""Starts the embedded service's parts, feeds it, and stops it."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from schemas.errors import NewsrankError
from streamer.chore import Chore
from streamer.embedded.folder import describe_ranking, open_for_writing
from streamer.embedded.service import EmbeddedService
from streamer.embedded.termination import Terminated, Termination
from streamer.forgetting.retention import erase_if_due
from streamer.garbage import collect_seldom
from streamer.ids.register import IdRegister
from streamer.indexing.indexer import Indexer
from streamer.knowledge.relinking import Relinker
from streamer.monitoring.health import Health
from streamer.monitoring.server import serve
from streamer.settings.base import Settings
from streamer.settings.ranking import RankingSettings
from streamer.settings.service import ServiceSettings
from streamer.sources import Inputs
from streamer.sources.batches import in_batches
from streamer.stores.patience import patiently
from streamer.stores.sqlite.store import SqliteStore
from streamer.web.access import Access
from streamer.web.app import create_site
from streamer.wiring.desk import surroundings_of
from streamer.wiring.steps import open_index_step, open_rank_step

log = logging.getLogger(__name__)

_UNDELIVERED = (
    "Some alerts have not been delivered: `newsrank alerts --undelivered` lists them. The next run sends "
    "those that wait, and `newsrank alerts --send-again` adds those that were refused."
)


@dataclass(frozen=True, kw_only=True)
class Run:
    """With `once`, it ends with its inputs, serves HTTP only if a port is set, and waits for no full disk."""

    inputs: Inputs
    folder: Path
    once: bool
    keep_days: float | None
    progress: Callable[[Inputs], AbstractContextManager[Callable[[int], None]]]
    service: ServiceSettings
    settings: Settings

    def __call__(self) -> Counter[str]:
        """How many articles met each outcome."""
        tally: Counter[str] = Counter()
        termination = Termination(self.service.shutdown_timeout)
        try:
            with ExitStack() as stack:
                store = stack.enter_context(open_for_writing(self.folder))
                service, indexer = self._start(stack, store, tally)
                service.patiently(service.expire)
                if not self.once:
                    _start_chores(stack, store, service)
                self._feed(service, store, termination, tally)
                if self.once:
                    erase_if_due(store)
                log.info("%s", _summary(tally, self.folder))
                if not self.once:
                    log.info("The inputs are done. Still serving; Ctrl-C stops it.")
                    threading.Event().wait()
                elif not indexer.finish_posting():
                    raise NewsrankError(_UNDELIVERED)
        except Terminated:
            if self.once:
                raise NewsrankError("Stopped before the end. The same command goes on from here.") from None
            log.info("Stopped. %s", _summary(tally, self.folder))
        return tally

    def _start(
        self, stack: ExitStack, store: SqliteStore, tally: Counter[str]
    ) -> tuple[EmbeddedService, Indexer]:
        health = Health(stall_timeout=self.service.stall_timeout)
        step = health.add_step("run")
        stack.callback(self.inputs.stop)
        indexer = stack.enter_context(open_index_step(store, self.settings, step, relinking=True))
        indexer.index([])  # Loads the story window, and lets the webhook catch up.
        relinker = stack.enter_context(Relinker(store))
        if self.once:
            relinker.catch_up()
        if not self.once or "port" in self.service.model_fields_set:
            site = create_site(store, health, Access.of(self.service), surroundings_of(self.settings, store))
            stack.enter_context(serve(site, self.service))
            collect_seldom()
        ranking = stack.enter_context(open_rank_step(self.settings, step))
        ranking.start()
        recipe = describe_ranking(self.settings.get(RankingSettings), store.knowledge().aliases)
        step.resume()
        service = EmbeddedService(
            store,
            ranking,
            indexer,
            recipe=recipe,
            health=step,
            tally=tally,
            patient=not self.once,
            keep_days=self.keep_days,
        )
        return service, indexer

    def _feed(
        self, service: EmbeddedService, store: SqliteStore, termination: Termination, tally: Counter[str]
    ) -> None:
        register = IdRegister(self.folder, store.get, keep_days=self.keep_days)
        seconds = 0 if self.once else float("inf")
        with self.progress(self.inputs) as advance:
            batches = in_batches(
                self.inputs.with_deletions(), size=self.service.batch_size, wait=self.service.batch_wait
            )
            settled = (patiently(partial(register.settle, batch), seconds=seconds) for batch in batches)
            for batch, ahead in service.rank_ahead(settled):
                with termination.put_off():
                    service.process(batch, ahead)
                advance(len(batch))
                tally["renamed"] = register.n_renamed


def _start_chores(stack: ExitStack, store: SqliteStore, service: EmbeddedService) -> None:
    stack.callback(Chore("expire old articles", service.expire, every=60).stop)
    stack.callback(Chore("erase deleted articles", partial(erase_if_due, store), every=10).stop)
    stack.callback(Chore("empty the store's log", store.empty_log, every=5).stop)


def _summary(tally: Counter[str], folder: Path) -> str:
    others = {
        "renamed": "under a longer id",
        "unchanged": "there already",
        "outdated": "replaced by a revision",
        "deleted": "deleted",
        "withheld": "left out as deleted or too old",
        "expired": "expired",
        "rejected": "rejected",
    }
    remarks = "".join(f", {tally[key]:,} {meaning}" for key, meaning in others.items() if tally[key])
    alerts = f" New alerts: {tally['alerts']:,}." if tally["alerts"] else ""
    return f"Articles in {folder}: {tally['indexed']:,} stored{remarks}.{alerts}"
