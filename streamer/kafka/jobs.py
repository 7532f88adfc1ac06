"""What the two agents do with a batch of messages."""

import logging
import threading
from collections.abc import Sequence

from schemas.article import id_in_key
from schemas.errors import NewsrankError, UnusableArticleError
from schemas.fields import FieldPaths
from schemas.rejection import Rejection
from streamer.indexing.indexer import Change, Indexed, Indexer
from streamer.kafka.agent import Outputs, Work
from streamer.kafka.deleting import tombstone
from streamer.kafka.messages import Incoming, reject
from streamer.kafka.topics import Outgoing, Topics
from streamer.kafka.upkeep import Upkeep
from streamer.monitoring import metrics
from streamer.monitoring.health import StepHealth
from streamer.ranking.calls import Failure, Message, Result
from streamer.ranking.step import RankStep
from streamer.stores.base import Refusal

log = logging.getLogger(__name__)


class RankJob:
    """From the articles topic to the ranked one. Tombstones pass through, in their place in the order."""

    name = "rank"
    exclusive = False
    most_begun = 1000  # The pool forms its own batches, so small ones cost little here.
    gathering = 0.0

    def __init__(
        self,
        step: RankStep,
        topics: Topics,
        health: StepHealth,
        *,
        batch_size: int,
        fields: FieldPaths | None = None,
    ) -> None:
        self._step, self._topics, self._fields = step, topics, fields
        self.topic, self.health, self.batch_size = topics.articles, health, batch_size

    def stand_down(self) -> None:
        """Ranking holds no state."""

    def begin(self, messages: Sequence[Incoming]) -> Work:
        coming = self._step.submit(
            [Message(each.value, each.key) for each in messages if each.value is not None]
        )
        return Work(lambda: self._finish(messages, coming.result()), abandon=coming.cancel)

    def _finish(self, messages: Sequence[Incoming], ranked: Sequence[Result | Failure]) -> Outputs:
        outputs, remaining = Outputs(), iter(ranked)
        for message in messages:
            outcome = _deletion(message, self._fields) if message.value is None else next(remaining)
            if isinstance(outcome, Result):
                result = Outgoing(self._topics.ranked, outcome.id.encode(), outcome.json, message.headers)
                if self._topics.fits(result):
                    outputs.messages.append(result)
                    outputs.arrivals += [message.received] if outcome.json else []
                    continue
                limit = f"{self._topics.limits[result.topic]:,} bytes that {result.topic} takes"
                outcome = Failure("too_large", f"its result is over the {limit}", outcome.id)
            error = UnusableArticleError(outcome.code, outcome.reason)
            outputs.rejections.append(reject(message, error, step="rank", article_id=outcome.id))
        outputs.counts["ranked"] = len(outputs.arrivals)
        return outputs


class IndexJob:
    """From the ranked topic into the store, and the alerts that it raises onto theirs."""

    name = "index"
    exclusive = True
    most_begun = 2
    # One article takes as many requests to the store as fifty do, and their CPU may be the models' too.
    gathering = 0.5

    def __init__(
        self,
        indexer: Indexer,
        topics: Topics,
        health: StepHealth,
        *,
        batch_size: int,
        upkeep: Upkeep | None = None,
    ) -> None:
        self._indexer, self._topics, self._upkeep = indexer, topics, upkeep
        self.topic, self.health, self.batch_size = topics.ranked, health, batch_size
        self._turn = threading.RLock()  # The upkeep indexes too, from a thread of its own.

    def stand_down(self) -> None:
        with self._turn:
            self._indexer.forget()
            if self._upkeep:
                self._upkeep.stop()

    def begin(self, messages: Sequence[Incoming]) -> Work:
        """Parses them, while the store is still busy with the batch before."""
        changes: list[Change] = []
        rejections: list[Rejection] = []
        newest: dict[str, Incoming] = {}
        for message in messages:
            try:
                changes.append(change := message.change())
            except UnusableArticleError as error:
                rejections.append(reject(message, error, step="index"))
            else:
                newest[change.id] = max(
                    message, newest.get(change.id, message), key=lambda each: each.revision
                )

        def finish() -> Outputs:
            with self._turn:
                return self._finish(changes, dict(newest), Outputs(rejections=list(rejections)))

        return Work(finish)

    def _index_aside(self, messages: Sequence[Incoming]) -> Outputs | None:
        """`None` once another member may have taken over."""
        with self._turn:
            return self.begin(messages).finish() if self._upkeep and self._upkeep.is_running else None

    def _finish(self, changes: Sequence[Change], newest: dict[str, Incoming], outputs: Outputs) -> Outputs:
        withheld = self._upkeep.withheld(changes) if self._upkeep else []
        with metrics.timed_batch("index", len(changes)):
            replaced = {change.id for change in withheld}
            outcome = self._index([*(change for change in changes if change.id not in replaced), *withheld])
        if self._upkeep:
            self._upkeep.follow(changes, index=self._index_aside)
        for refusal in {refusal.id: refusal for refusal in outcome.refused}.values():
            refused = UnusableArticleError("store_refused", refusal.reason)
            outputs.rejections.append(
                reject(newest.pop(refusal.id), refused, step="index", article_id=refusal.id)
            )
        outputs.messages = [
            Outgoing(self._topics.alerts, alert.id.encode(), alert.model_dump_json().encode())
            for alert in outcome.alerts
        ]
        outputs.messages += [tombstone(self._topics.ranked, each.id, each.revision) for each in withheld]
        outputs.messages += self._upkeep.restore(outcome.overtaken) if self._upkeep else []
        outputs.counts = {
            "indexed": outcome.stored,
            "deleted": max(0, outcome.deleted - len(withheld)),
            "outdated": outcome.outdated,
            "withheld": len(withheld),
        }
        outputs.arrivals = [message.received for message in newest.values() if message.value]
        return outputs

    def _index(self, changes: Sequence[Change]) -> Indexed:
        """A fault of ours that one article sets off would otherwise end every worker that reads it."""
        try:
            return self._indexer.index(changes)
        except NewsrankError:
            raise
        except Exception as error:
            if not changes:
                raise
            if len(changes) == 1:
                self._indexer.index([])  # Raises if the fault isn't the article's.
                log.exception("Indexing %s raised", changes[0].id)
                return Indexed(refused=[Refusal(changes[0].id, f"indexing raised {error!r}")])
        first, second = self._index(changes[: len(changes) // 2]), self._index(changes[len(changes) // 2 :])
        return Indexed(**{name: value + getattr(second, name) for name, value in vars(first).items()})


def _deletion(tombstone: Incoming, fields: FieldPaths | None) -> Result | Failure:
    try:
        return Result(id_in_key(tombstone.deleted_id(), fields), None)
    except UnusableArticleError as error:
        return Failure(error.code, error.reason)
