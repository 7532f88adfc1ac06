"""Sends messages, remembers what should become of each, and reconciles that with what did."""

import json
from collections import Counter
from itertools import count

from schemas.rejection import Origin, Rejection
from streamer.kafka.messages import parse


class Traffic:
    def __init__(self, deployment):
        self._deployment = deployment
        self._serial = count()
        self._sent = []
        self.n_sent = 0
        self._to_reject = []
        self.titles = {}  # Of each article's last version. None once it is deleted.

    def articles(self, number, **options):
        return [self.article(**options) for _ in range(number)]

    def article(self, id=None, *, cue="", rejected=None, **options):
        """A new article or a revision, with entities of its own. `rejected` is the code to expect."""
        serial = next(self._serial)
        id, title = id or f"a{serial}", f"The council holds meeting number {serial}"
        text = (
            f"On Monday the mayor, Ada Okafor, said that she had met with Bo Lind{serial} in the town. {cue}"
        )
        fields = {"id": id, "title": title, "text": text, "source": options.pop("source", None)}
        self.message(json.dumps(fields).encode(), key=id.encode(), rejected=rejected, **options)
        if not rejected:
            self.titles[id] = title
        return id

    def tombstone(self, id):
        self.message(None, key=id.encode())
        self.titles[id] = None

    def message(self, value, *, key=None, rejected=None, producer=None, **options):
        sent = (producer or self._deployment.producer).send(
            self._deployment.topics.articles, value, key, **options
        )
        self._sent.append(sent)
        self.n_sent += 1
        if rejected:
            self._to_reject.append((sent, rejected, value))

    def flush(self):
        for sent in self._sent:
            sent.get(timeout=180)
        self._sent.clear()

    def reconcile(self, *, timeout=180):
        """Asserts the promise once all is committed. Returns how many results were repeated on the topic."""
        self.flush()
        self._deployment.wait_until_drained(timeout=timeout)
        self.check_rejections()
        self.check_indices()
        return self._check_ranked_topic()

    def check_rejections(self):
        deployment = self._deployment
        latest = {message.key: message.value for message in deployment.read(deployment.topics.rejected)}
        rejections = [parse(Rejection, value) for value in latest.values() if value]
        # Not by origin alone: a topic that is created anew has the same offsets again.
        found = Counter((each.origin, each.code, each.value) for each in rejections)
        expected = Counter()
        for sent, code, value in self._to_reject:
            place = sent.get()
            expected[
                Origin(topic=place.topic, partition=place.partition, offset=place.offset), code, value
            ] += 1
        assert found == expected, f"Rejections differ: {found.items() ^ expected.items()}"
        assert all(each.reason for each in rejections)

    def check_indices(self):
        deployment = self._deployment
        deployment.store.refresh()
        stored = list(deployment.store.export())
        found = sorted((article.id, article.title) for article in stored)
        expected = sorted((id, title) for id, title in self.titles.items() if title)
        assert found == expected, f"The articles index differs: {set(found) ^ set(expected)}"
        n_stale = deployment.count("entities") - sum(len(article.entities) for article in stored)
        assert not n_stale, f"The entities index holds {n_stale:+} documents beside the articles' own"

    def _check_ranked_topic(self):
        messages = self._deployment.read(self._deployment.topics.ranked)
        # The last message of a key is the one that compaction keeps.
        last = {each.key.decode(): each.value and json.loads(each.value)["title"] for each in messages}
        assert last == self.titles, f"The ranked topic differs: {last.items() ^ self.titles.items()}"
        return len(messages) - len({(each.key, each.revision) for each in messages})
