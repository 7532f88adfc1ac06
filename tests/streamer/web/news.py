"""A small archive with something for every view."""

from urllib.parse import urlencode

from tests.results import ranked, with_news

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}</title><script>alert(2)</script>"
MARKUP_NAME = 'Evil <b onmouseover=alert(3)>"Corp"</b>'
ODD_ID = "../a/b?c=d&e#f %2F+é"
WATCHLIST = ["Brindle Works", MARKUP_NAME]

_FIRE = (
    "🔥 A fire closed the foundry of Brindle Works in Lagos on Monday, and its workers were sent home."
    "\n\nAda Okafor, who leads Brindle Works, said that the furnaces stay cold until Okafor has a report."
)
_FIRE_CAST = {"organization:Brindle Works": 0.9, "person:Ada Okafor|Okafor": 0.6, "place:Lagos": 0.3}


def _fire(id, **fields):
    article = ranked(id, _FIRE, _FIRE_CAST, relations=[(2, "leads", 1), (1, "based_in", 3)], **fields)
    entities = [e if e.rank == 1 else e.model_copy(update={"parent": e.rank - 1}) for e in article.entities]
    links = {"ticker": "BRW", "wikipedia": "Brindle Works"}
    news = {"Brindle Works": {"tone": -0.8, "events": ["incident"], "links": links}}
    return with_news(article.model_copy(update={"entities": entities}), news)


NEWS = [
    *(
        ranked(
            f"old-{day}",
            f"Notice {day}: Lagos w{day}a w{day}b w{day}c.",
            {"place:Lagos": 0.8},
            title=f"Notice {day}",
            hours=-24 * day,
            source="Gazette",
        )
        for day in range(40, 17, -1)
    ),
    ranked(
        "prize",
        "Ada Okafor won a prize for an essay on bridges.",
        {"person:Ada Okafor": 0.95},
        title="A prize for an essay",
        hours=-72,
        source="Gazette",
    ),
    _fire("fire", title="Fire at Brindle Works", source="Wire", url="https://wire.example/fire"),
    _fire("fire-copy", title="Brindle Works shut by fire", source="Gazette", hours=1),
    ranked(
        ODD_ID,
        f"{MARKUP_NAME} wrote {MARKUP} and {'W' * 300} to Ada Okafor.",
        {f"organization:{MARKUP_NAME}": 0.9, "person:Ada Okafor": 0.5},
        title=f"{MARKUP} {MARKUP_NAME} {'W' * 300}",
        relations=[(2, "affiliated_with", 1)],
        hours=2,
        source=MARKUP,
        url="javascript:alert(4)",
    ),
]
_MARKUP_NEWS = {"tone": 0.5, "events": [MARKUP], "links": {"ticker": MARKUP, "wikipedia": MARKUP}}
NEWS[-1] = with_news(NEWS[-1], {MARKUP_NAME: _MARKUP_NEWS})
MARKUP_ID = NEWS[-1].entities[0].id

# Every view, with the markup on it.
MARKUP_VIEWS = [
    "/",
    "/alerts",
    "/portfolio",
    "/brief",
    f"/search?{urlencode({'q': MARKUP_NAME, 'source': MARKUP})}",
    f"/entity?{urlencode({'id': MARKUP_ID})}",
    f"/article?{urlencode({'id': ODD_ID, 'entity': MARKUP_ID})}",
]
