"""Raises the alerts that a batch of articles is due."""

import logging
from collections.abc import Callable, Collection, Sequence

from pipeline.identity.knowledge import Knowledge
from schemas.alert import Alert
from schemas.stored import StoredArticle
from streamer.indexing.alerts.rules import History, RowMatch, find_matches
from streamer.indexing.delivery.dispatch import Dispatch
from streamer.indexing.watchlists.in_force import WatchlistsInForce
from streamer.indexing.watchlists.matching import Matcher
from streamer.monitoring import metrics
from streamer.settings.index import IndexSettings
from streamer.stores.base import Store

log = logging.getLogger(__name__)


class Alerter:
    def __init__(self, store: Store, settings: IndexSettings, knowledge: Callable[[], Knowledge]) -> None:
        self._log = store.alerts
        self._watchlists = WatchlistsInForce(store, settings.watchlist, knowledge)
        self._matchers: list[Matcher] = []
        self._unused_destinations: set[str] = set()
        self.dispatch = Dispatch(store.alerts, settings)

    def prepare(self) -> None:
        """Takes up the lists as they now are. What is stored by then is a new row's past."""
        self._matchers = self._watchlists.current()
        unused = self.dispatch.watchlists - {matcher.watchlist.name for matcher in self._matchers}
        for name in sorted(unused - self._unused_destinations):
            log.warning("There is a destination for the watchlist %r, but no such list.", name)
        self._unused_destinations = unused

    def check(
        self,
        articles: Sequence[StoredArticle],
        *,
        seen_before: Collection[tuple[str, int]] = (),
        old_results: Sequence[StoredArticle] = (),
    ) -> list[Alert]:
        """Stores the new alerts of articles that have just been stored, and gives them.

        Args:
            seen_before: The ids and revisions, in this batch, of articles that the store already knew. The
                alerts of those versions are given again, as a crash may have kept them from their topic.
            old_results: What another model had made of some of these articles, which are no news any more.
                A match that it missed is only listed.
        """
        old_rows = {old.id: [each.row for each in find_matches(old, self._matchers)] for old in old_results}

        def is_past(article: StoredArticle, match: RowMatch) -> bool:
            return article.id in old_rows and match.row not in old_rows[article.id]

        matched = [(article, find_matches(article, self._matchers)) for article in articles]
        history, new = self._raise(matched, {id for id, _ in seen_before}, is_past)
        new_ids = {alert.id for alert in new}
        again = [
            alert
            for alert in history.alerts.values()
            if (alert.article_id, alert.revision) in seen_before
            and alert.delivery != "past"
            and alert.id not in new_ids
        ]
        return again + new

    def check_stored(self, articles: Sequence[StoredArticle]) -> list[Alert]:
        """Raises what a crash left undone. Matches of rows that came after an article are only listed."""
        matched = [(article, find_matches(article, self._matchers)) for article in articles]
        ids = {article.id for article in articles}
        _, new = self._raise(matched, ids, _came_before_its_row)
        return new

    def pause(self) -> None:
        self._watchlists.pause()
        self.dispatch.pause()

    def close(self) -> None:
        self._watchlists.close()
        self.dispatch.close()

    def _raise(
        self,
        matched: Sequence[tuple[StoredArticle, list[RowMatch]]],
        known_ids: set[str],
        is_past: Callable[[StoredArticle, RowMatch], bool],
    ) -> tuple[History, list[Alert]]:
        stories = {article.story for article, matches in matched if matches}
        history = History(self._log, stories=stories, article_ids=known_ids)
        stored_before = set(history.alerts)
        new: dict[str, Alert] = {}
        past: list[Alert] = []
        corrected: dict[str, dict[str, object]] = {}
        for article, matches in matched:
            for old, correction in history.corrections(article):
                corrected[old.id] = {"corrected_by": correction.id}
                if correction.id not in stored_before:
                    new[correction.id] = self._addressed(correction, is_wanted=old.delivery != "past")
            for match in matches:
                alert = history.news(article, match, is_past=is_past(article, match))
                if alert and alert.delivery == "past":
                    past.append(alert)
                elif alert:
                    new[alert.id] = self._addressed(alert)
        try:
            self._log.add([*past, *new.values()])
            self._log.amend(corrected)
        finally:  # An error may come after some were stored.
            self.dispatch.resume(has_news=bool(new))
        raised = [alert for alert in new.values() if alert.delivery != "past"]
        metrics.ALERTS.inc(len(raised))
        return history, raised

    def _addressed(self, alert: Alert, *, is_wanted: bool = True) -> Alert:
        delivery = "waiting" if self.dispatch.serves(alert.watchlist) else None
        return alert.model_copy(update={"delivery": delivery if is_wanted else "past"})


def _came_before_its_row(article: StoredArticle, match: RowMatch) -> bool:
    return match.row.added is not None and article.received < match.row.added
