"""Gives each entity the name and id that it has in every article."""

from pipeline.identity.aliases import Alias, Aliases
from pipeline.identity.knowledge import Knowledge
from pipeline.identity.known import Identity
from pipeline.identity.namesakes import split_namesakes
from pipeline.identity.resolver import Resolution, resolve
from pipeline.identity.resolving import identify, ids_of

__all__ = [
    "Alias",
    "Aliases",
    "Identity",
    "Knowledge",
    "Resolution",
    "identify",
    "ids_of",
    "resolve",
    "split_namesakes",
]
