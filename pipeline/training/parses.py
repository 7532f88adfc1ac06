"""Silver labels from spaCy: the names, nominals and pronouns in a large parser's reading of an article."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin, Token
from spacy.vocab import Vocab

from pipeline.models.joint.mentions import NAME, NOMINAL, PRONOUN
from pipeline.text.document import Document
from pipeline.training.silver import Silver, SilverMention
from schemas.errors import NewsrankError

_NAME_TYPES = {
    "PERSON": ("person",),
    "ORG": ("organization",),
    "GPE": ("place",),
    "LOC": ("place",),
    "FAC": ("place",),
    # "German", "Republican", "Muslim": the gold sets teach which is which.
    "NORP": ("place", "organization", "other"),
    "EVENT": ("event",),
    "PRODUCT": ("product",),
    "WORK_OF_ART": ("product",),
    "LAW": ("other",),
    "LANGUAGE": ("other",),
}
_MODIFIERS = {"det", "amod", "compound", "nmod", "nummod", "poss"}
_PRONOUN_TAGS = {"PRP", "PRP$"}
_DEMONSTRATIVES = {"this", "that", "these", "those"}


def read_parses(folder: Path) -> dict[str, Silver]:
    """By article id, from every `.spacy` file in the folder."""
    if not (paths := sorted(folder.glob("*.spacy"))):
        raise NewsrankError(f"{folder} holds no .spacy files of parses.")
    parses: dict[str, dict[str, Doc]] = defaultdict(dict)
    vocabulary = Vocab()
    for path in paths:
        for parse in DocBin().from_disk(path).get_docs(vocabulary):
            parses[parse.user_data["id"]][parse.user_data["field"]] = parse
    return {article_id: _silver(fields) for article_id, fields in parses.items()}


def _silver(fields: dict[str, Doc]) -> Silver:
    silver = Silver(Document(*(fields[name].text if name in fields else "" for name in ("title", "text"))))
    for name, parse in fields.items():
        origin = 0 if name == "title" else silver.document.body_start
        silver.names += _names(parse, origin)
        silver.headed += _headed(parse, origin)
    return silver


def _names(parse: Doc, origin: int) -> Iterator[SilverMention]:
    for name in parse.ents:
        words = [token for token in name if not token.is_space and not token.is_quote]
        if words and words[0].lower_ == "the":
            del words[0]
        if words and words[-1].tag_ == "POS":
            del words[-1]
        if words and name.label_ in _NAME_TYPES:
            yield SilverMention(
                origin + words[0].idx, origin + words[-1].idx + len(words[-1]), NAME, _NAME_TYPES[name.label_]
            )


def _headed(parse: Doc, origin: int) -> Iterator[SilverMention]:
    for token in parse:
        end = origin + token.idx + len(token)
        if token.ent_type_ or not any(map(str.isalpha, token.text)):
            continue
        is_demonstrative = token.tag_ == "DT" and token.dep_ != "det" and token.lower_ in _DEMONSTRATIVES
        if token.tag_ in _PRONOUN_TAGS or is_demonstrative:
            yield SilverMention(origin + token.idx, end, PRONOUN)
        elif token.tag_.startswith("NN") and not _is_part_of_another(token):
            edge = min(
                (child.left_edge.i for child in token.lefts if child.dep_ in _MODIFIERS), default=token.i
            )
            first = next(word for word in parse[edge : token.i + 1] if word.i == token.i or _can_open(word))
            yield SilverMention(origin + first.idx, end, NOMINAL)


def _is_part_of_another(noun: Token) -> bool:
    """A title before a name, a word within a proper compound, or the first half of "gun-control"."""
    if noun.dep_ not in ("compound", "nmod", "npadvmod"):
        return False
    is_hyphenated = not noun.whitespace_ and noun.i + 1 < len(noun.doc) and noun.nbor().tag_ == "HYPH"
    return is_hyphenated or noun.head.ent_type_ == "PERSON" or noun.tag_ == noun.head.tag_ == "NNP"


def _can_open(word: Token) -> bool:
    return not word.is_space and not word.is_punct
