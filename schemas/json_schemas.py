"""The JSON Schemas of the topics' messages. `python -m schemas.json_schemas` writes them again."""

import json
from pathlib import Path

from pydantic import BaseModel

from schemas.alert import Alert
from schemas.article import Article
from schemas.ranked import RankedArticle
from schemas.rejection import Rejection
from schemas.stored import StoredArticle

FOLDER = Path(__file__).parent / "json"
MODELS: dict[str, type[BaseModel]] = {
    "article": Article,
    "ranked-article": RankedArticle,
    "stored-article": StoredArticle,
    "rejection": Rejection,
    "alert": Alert,
}


def schema_path(name: str) -> Path:
    return FOLDER / f"{name}.schema.json"


def render_schema(name: str) -> str:
    schema = MODELS[name].model_json_schema(mode="serialization")
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


if __name__ == "__main__":
    for name in MODELS:
        schema_path(name).write_text(render_schema(name))
