"""Gives each entity the name, id and links that it has in every article."""

from pipeline.identity.aliases import Alias, Aliases
from pipeline.identity.entries import Identity
from pipeline.identity.knowledge import Knowledge, default_knowledge
from pipeline.identity.resolver import Resolution, ids_of, resolve

__all__ = [
    "Alias",
    "Aliases",
    "Identity",
    "Knowledge",
    "Resolution",
    "default_knowledge",
    "ids_of",
    "resolve",
]
