"""Gathers the salience head's input: prominence from the host, and meaning from the device."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pipeline.models.joint.arrays import on_device, pool, unit
from pipeline.models.joint.extraction import Extraction
from pipeline.models.joint.mentions import PRONOUN, span_means
from pipeline.models.joint.network import JointNetwork
from pipeline.models.joint.prominence import Prominence, entity_types
from pipeline.models.joint.salience import Evidence

_TITLE, _LEAD, _REST = range(3)
_LEAD_WORDS = 50


def gather_evidence(
    network: JointNetwork, found: Extraction, prominence: Prominence
) -> tuple[Evidence, Tensor]:
    """The evidence, and a unit vector for each entity's meaning."""
    words, mentions, clusters, states = found.words, found.mentions, found.clusters, found.states
    body, title, mention_features = (on_device(table, states).to(states.dtype) for table in prominence)
    n_articles, n_entities, lengths = len(words.documents), len(clusters), words.sentence_lengths
    # For each word, three times its article's number, plus the part of the article that it is in.
    is_late = np.arange(len(words)) >= words.body_starts[words.articles] + _LEAD_WORDS
    parts = 3 * words.articles + ~words.in_title + is_late

    ids = words.pieces[0, words.first_pieces]
    piece, part, sentence = on_device(np.stack([ids, parts, words.sentences]), states)
    # A pronoun's words say nothing of its entity, so they are pooled into a spare row.
    worded_owners = np.where(mentions.kinds != PRONOUN, clusters.owners, n_entities)
    last, owner, worded_owner = on_device(np.stack([mentions.lasts, clusters.owners, worded_owners]), states)
    config = network.config
    article, kind = on_device(np.stack([clusters.articles, entity_types(mentions, clusters, config)]), states)
    in_body_rows = on_device(np.flatnonzero(~words.in_title[mentions.lasts]), states)
    sentence_article = on_device(words.articles[np.cumsum(lengths) - 1], states)
    types = functional.one_hot(kind, len(config.name_types) + len(config.nominal_types)).to(states.dtype)

    # Fine-tuning bends the states towards syntax; the frozen piece embeddings keep the topic.
    static = network.encoder.pieces(piece)
    mention_meanings = unit(span_means(static, mentions))
    meanings = unit(pool(mention_meanings, worded_owner, n_entities + 1)[:-1])
    topics = _topics(mention_meanings, part[last], n_articles)
    headline = unit(pool(static, part, 3 * n_articles)[_TITLE::3])
    del static
    heads = states[last]
    contexts = _topics(heads, part[last], n_articles)
    entity_states = unit(pool(heads, owner, n_entities))
    of_meaning, of_state = _cosines(meanings, topics[article]), _cosines(entity_states, contexts[article])

    sentence_meanings = unit(pool(mention_meanings, sentence[last], len(lengths)))
    of_sentence = _cosines(sentence_meanings, topics[sentence_article])
    places = sentence[last][in_body_rows]
    of_company = pool(of_sentence[places], owner[in_body_rows], n_entities)
    of_headline = _cosines(meanings, headline[article, None])

    similarities = torch.stack([of_meaning, of_state, of_company], 2)
    mention_meanings *= states.shape[1] ** 0.5 / 2
    evidence = Evidence(
        body=torch.cat([body, types, similarities[:, _LEAD:].flatten(1)], 1),
        title=torch.cat([title, similarities[:, _TITLE], of_headline], 1),
        mentions=torch.cat([heads, mention_meanings, 2 * mention_features], 1)[in_body_rows],
        sentences=torch.cat([pool(states, sentence, len(lengths)), of_sentence[:, _LEAD:]], 1),
        owners=owner[in_body_rows],
        places=places,
    )
    return evidence, unit(meanings + entity_states)


def _topics(vectors: Tensor, parts: Tensor, n_articles: int) -> Tensor:
    """For each article, the unit mean of the vectors in its title, in its lead, and after that."""
    return unit(pool(vectors, parts, 3 * n_articles)).view(n_articles, 3, -1)


def _cosines(vectors: Tensor, others: Tensor) -> Tensor:
    """Doubled, to be about as large as the other features."""
    return 2 * (others @ vectors[:, :, None]).squeeze(2)
