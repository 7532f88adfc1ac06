"""Which alerts an article is due, given those that were raised before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from schemas.alert import Alert, Reason
from schemas.ranked import Entity, Passage, tone_label
from schemas.stored import DEVELOPMENT, StoredArticle
from streamer.indexing.alerts.corrections import corrected_sentence
from streamer.indexing.stories.vocabulary import telling_words
from streamer.indexing.watchlists.matching import Matcher
from streamer.indexing.watchlists.own_news import own_news
from streamer.stores.alerts import AlertFilter, AlertLog
from streamer.stores.appearances import LONGEST_SENTENCE, LONGEST_TITLE, appearances
from streamer.stores.keys import key_of
from streamer.stores.watchlists import Watched


class RowMatch(NamedTuple):
    watchlist: str
    row: Watched
    entity: Entity


def find_matches(article: StoredArticle, matchers: Sequence[Matcher]) -> list[RowMatch]:
    return [
        RowMatch(matcher.watchlist.name, row, entity)
        for matcher in matchers
        for entity in article.entities
        if (row := matcher.match(entity, article))
    ]


class History:
    """The alerts on some stories and articles. It grows by those that it finds due."""

    def __init__(self, log: AlertLog, *, stories: set[str], article_ids: set[str]) -> None:
        self.alerts: dict[str, Alert] = {}
        self._by_story: defaultdict[str, list[Alert]] = defaultdict(list)
        self._by_article: defaultdict[str, list[Alert]] = defaultdict(list)
        self._add(log.every(AlertFilter(stories=stories)) if stories else ())
        self._add(log.every(AlertFilter(article_ids=article_ids)) if article_ids else ())

    def news(self, article: StoredArticle, match: RowMatch, *, is_past: bool = False) -> Alert | None:
        """The alert that a match is due, if any. One that `is_past` is to be listed, and never sent."""
        of_article = [alert for alert in self._by_article[article.id] if _is_about(alert, match)]
        if any(alert.revision >= article.revision for alert in of_article):
            return None
        of_story = [alert for alert in self._by_story[article.story] if _is_about(alert, match)]
        sentence = _sentence(article, match.entity)
        reason = _reason(article, match, sentence, of_story, of_article)
        if reason is None:
            return None
        occasion = () if reason == "new_story" else (article.id, sentence)
        alert = Alert(
            id=key_of(match.watchlist, _without_type(match.entity.id), article.story, *occasion),
            reason=reason,
            watchlist=match.watchlist,
            watched=match.row.name,
            sentence=sentence,
            **_describe(article, match.entity),
        )
        if article.new_fact and reason == "development":
            # The entity's tone, and the events that were told before, are those of the old text.
            told = {event for each in of_story for event in each.events}
            alert = alert.model_copy(
                update={"tone": None, "events": [e for e in alert.events if e not in told]}
            )
        if is_past:
            alert = alert.model_copy(update={"delivery": "past", "raised": article.received})
        return next(iter(self._add([alert])), None)

    def corrections(self, article: StoredArticle) -> Iterator[tuple[Alert, Alert]]:
        """Each alert whose words this revision has changed, with its correction."""
        # Without a novelty, its text is as release 0.1.0 stored it.
        earlier = self._by_article[article.id] if article.novelty is not None else []
        for old in [
            alert for alert in earlier if alert.revision < article.revision and not alert.corrected_by
        ]:
            if (sentence := corrected_sentence(old, article)) is None:
                continue
            entity = next((e for e in article.entities if _same_entity(old.entity_id, e.id)), None)
            new = old.model_copy(
                update={
                    **_describe(article, entity),
                    "id": key_of(
                        old.watchlist or "", old.watched, old.name, article.id, str(article.revision)
                    ),
                    "reason": "correction",
                    "sentence": _on_one_line(sentence),
                }
            )
            self._add([new])
            old_ids = self._by_article[article.id]
            old_ids[old_ids.index(old)] = old.model_copy(update={"corrected_by": new.id})
            yield old, self.alerts[new.id]

    def _add(self, alerts: Iterable[Alert]) -> list[Alert]:
        added = [alert for alert in alerts if alert.id not in self.alerts]
        for alert in added:
            self.alerts[alert.id] = alert
            self._by_story[alert.story].append(alert)
            self._by_article[alert.article_id].append(alert)
        return added


def _reason(
    article: StoredArticle, match: RowMatch, sentence: str, of_story: list[Alert], of_article: list[Alert]
) -> Reason | None:
    if not of_story:
        # A narrowed row may first hear of a story when it takes a turn.
        is_turn = (match.row.tones or match.row.events) and article.is_development and article.novelty != 1
        return "development" if is_turn else "new_story"
    if all(alert.sentence != sentence for alert in of_story):
        if article.new_fact and _concerns(article.new_fact, match.entity):
            return "development"
        if not of_article and _is_news(article, match.entity, sentence, of_story):
            return "development"
    return "article" if match.row.every_article and not of_article else None


def _is_news(article: StoredArticle, entity: Entity, sentence: str, of_story: list[Alert]) -> bool:
    if article.novelty is None or article.duplicate_of or article.new_fact:
        return False
    # One day's market wrap is much like the last, whatever a line in it says.
    if not entity.main and "market" in entity.events and own_news(article, entity):
        words = telling_words(sentence) - telling_words(entity.name)
        told = telling_words(" ".join(f"{alert.title} {alert.sentence}" for alert in of_story))
        return 2 * len(words & told) < len(words)
    tones = {tone_label(alert.tone) for alert in of_story}
    is_turn = len(tones) == 1 and {tone_label(entity.tone), *tones} == {"bad", "good"}
    # Where all else is as before, it is more likely that the model has misread the tone.
    return article.is_development or (is_turn and article.novelty >= DEVELOPMENT / 2)


def _concerns(fact: Passage, entity: Entity) -> bool:
    return entity.main or any(
        mention.field == fact.field and fact.start <= mention.start < fact.end for mention in entity.mentions
    )


def _is_about(alert: Alert, match: RowMatch) -> bool:
    """By the row as well as the id, which better knowledge may change. An alert of 0.1.0 is of any list."""
    return alert.watchlist in (None, match.watchlist) and (
        alert.watched == match.row.name or _same_entity(alert.entity_id, match.entity.id)
    )


def _same_entity(first_id: str, second_id: str) -> bool:
    return _without_type(first_id) == _without_type(second_id)


def _without_type(entity_id: str) -> str:
    """The model may take a name for a place in one report, and for a firm in the next."""
    return entity_id.partition(":")[2] or entity_id


def _sentence(article: StoredArticle, entity: Entity) -> str:
    if (fact := article.new_fact) and _concerns(fact, entity):
        return _on_one_line(getattr(article, fact.field)[fact.start : fact.end])
    if not entity.main and (span := own_news(article, entity)):
        return _on_one_line(article.text[slice(*span)])
    return appearances(article, [entity])[0].sentence


def _on_one_line(sentence: str) -> str:
    line = " ".join(sentence.split())
    return line[:LONGEST_SENTENCE] + "…" * (len(line) > LONGEST_SENTENCE)


def _describe(article: StoredArticle, entity: Entity | None) -> dict[str, Any]:
    """A revision may no longer have the entity."""
    about: dict[str, Any] = {"salience": 0, "tone": None, "events": []}
    if entity:
        about = {"entity_id": entity.id, **entity.model_dump(include={"name", "type", *about})}
    return {
        **about,
        "story": article.story,
        "article_id": article.id,
        "revision": article.revision,
        "title": article.title[:LONGEST_TITLE],
        "url": article.url,
        "source": article.source,
        "time": article.time,
        "raised": datetime.now(UTC),
    }
