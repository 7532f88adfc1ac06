"""Reads labelled articles."""

import gzip
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from schemas.article import Article
from schemas.errors import NewsrankError
from schemas.gold import GoldArticle

Record = TypeVar("Record", bound=BaseModel)


def read_gold(path: Path) -> list[GoldArticle]:
    return read_records(path, GoldArticle)


def as_article(gold: GoldArticle) -> Article:
    """With the text as it stands, because the labels' offsets count in it."""
    return Article.model_construct(id=gold.id, title=gold.title, text=gold.text)


def read_records(path: Path, kind: type[Record]) -> list[Record]:
    """The articles of a JSON Lines file, which may be gzipped. One bad line refuses the file."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            articles = [
                _parse(line, kind, f"{path}:{number}") for number, line in enumerate(lines, 1) if line.strip()
            ]
    except (OSError, EOFError, UnicodeError) as error:
        raise NewsrankError(f"{path} can't be read as UTF-8 JSON Lines: {error}") from error
    if not articles:
        raise NewsrankError(f"{path} holds no articles.")
    return articles


def _parse(line: str, kind: type[Record], origin: str) -> Record:
    try:
        return kind.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the line"
        raise NewsrankError(f"{origin}: {place}: {first['msg']}") from error
