"""What a person means by what they typed into a search, an address or a watchlist."""

from dataclasses import dataclass, field

from pipeline.identity.knowledge import Knowledge
from pipeline.identity.names import look_up
from pipeline.identity.resolving import ids_of
from pipeline.identity.spelling import bare, key_of


@dataclass(frozen=True, slots=True)
class Resolution:
    """
    Args:
        name: The known entity's name, or else the typed one without a ticker or a title.
        ids: Every id that it may have in a result. The likeliest is first.
        is_known: Whether the knowledge or the aliases have it. If so, it is found by its ids alone.
        owned: The ids of the brands and subsidiaries that it owns.
        links: The known entity's links, or else the ticker or ISIN that was typed.
        name_key: If not empty, an entity with a name mention of this `key_of(bare(…))` is meant too.
    """

    name: str
    ids: tuple[str, ...]
    is_known: bool = False
    owned: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)
    name_key: str = ""


def resolve(text: str, type: str | None = None, knowledge: Knowledge | None = None) -> Resolution:
    """`text` is a name, an id of this release or the last, a ticker, an ISIN, or "Name (TICKER)"."""
    name = bare(text)
    ids = sorted({text.strip(), *ids_of(name, type, knowledge.aliases if knowledge else None)})
    if known := None if type else look_up(name):
        return Resolution(known.name, tuple(ids), is_known=True)
    return Resolution(name, tuple(ids), name_key=key_of(name))
