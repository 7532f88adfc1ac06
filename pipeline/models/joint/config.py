"""The shape of a joint model, and the labels that it took from its training data."""

from pydantic import BaseModel, ConfigDict

# Format 2 added fields, whose defaults describe a model of format 1.
FORMAT_VERSION = 2


class EncoderConfig(BaseModel):
    """A BERT encoder. `window_pieces` bounds a window, its two special pieces included."""

    model_config = ConfigDict(frozen=True)

    n_pieces: int
    n_layers: int
    n_heads: int
    hidden_width: int
    intermediate_width: int
    layer_norm_eps: float = 1e-12
    window_pieces: int = 160


class JointConfig(BaseModel):
    """
    Attributes:
        name_types: The types that the tagger gives to names.
        nominal_types: The types of entities that have no name.
        relation_signatures: Each relation, head type and tail type that stood together in training.
        symmetric_relations: Those that say the same in both directions.
        n_hubs: How many of an article's most mentioned entities may relate to any other, however far.
        global_features: Whether relations are decoded as a graph, or each by itself.
        relation_thresholds: The probability from which each relation holds, where that is not a half.
        evidence_sentences: The most sentences that a relation's evidence may span. `None` is any number.
        main_salience: The salience from which an entity is main.
        has_roles, has_tone: Whether it has learnt main and supporting roles, and tone.
        event_threshold: The probability from which an event is reported.
    """

    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    name: str
    encoder: EncoderConfig
    name_types: tuple[str, ...]
    nominal_types: tuple[str, ...]
    relation_signatures: tuple[tuple[str, str, str], ...]
    symmetric_relations: tuple[str, ...] = ()
    n_hubs: int = 4
    global_features: bool = True
    relation_thresholds: dict[str, float] = {}
    evidence_sentences: int | None = None
    main_salience: float = 0.5
    has_roles: bool = False
    has_tone: bool = False
    event_types: tuple[str, ...] = ()
    event_threshold: float = 0.5

    @property
    def relation_types(self) -> list[str]:
        return sorted({relation for relation, _, _ in self.relation_signatures})
