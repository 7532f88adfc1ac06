"""An article as one string, which is how the models read it."""

from functools import cached_property

from pipeline.text.boilerplate import find_boilerplate, find_title_boilerplate
from schemas.ranked import FieldName, Mention, MentionKind, Passage
from schemas.sentences import Span, split_sentences

_TITLE_BREAK = "\n\n"


class Document:
    """The title and the text joined by a blank line, with the way back to offsets in each field."""

    def __init__(self, title: str, text: str) -> None:
        self.text = title + _TITLE_BREAK + text
        self.body_start = len(title) + len(_TITLE_BREAK)

    @cached_property
    def sentences(self) -> list[Span]:
        return split_sentences(self.text)

    @property
    def body_sentences(self) -> list[Span]:
        """As offsets in the article's text."""
        origin = self.body_start
        return [(start - origin, end - origin) for start, end in self.sentences if start >= origin]

    @cached_property
    def boilerplate(self) -> bytearray:
        """For each character, whether it belongs to a dateline, byline, credit or the like."""
        mask = bytearray(len(self.text))
        for start, end in find_title_boilerplate(self.text[: self.body_start - len(_TITLE_BREAK)]):
            mask[start:end] = b"\1" * (end - start)
        for start, end in find_boilerplate(self.text[self.body_start :]):
            mask[self.body_start + start : self.body_start + end] = b"\1" * (end - start)
        return mask

    def offset(self, field: FieldName, position: int) -> int:
        return position if field == "title" else self.body_start + position

    def mention(self, start: int, end: int, kind: MentionKind) -> Mention:
        """The mention at a stretch that lies within one field."""
        field, origin = self._field_at(start)
        return Mention(
            field=field, start=start - origin, end=end - origin, text=self.text[start:end], kind=kind
        )

    def passage(self, start: int, end: int) -> Passage:
        field, origin = self._field_at(start)
        return Passage(field=field, start=start - origin, end=end - origin)

    def _field_at(self, position: int) -> tuple[FieldName, int]:
        return ("title", 0) if position < self.body_start else ("text", self.body_start)
