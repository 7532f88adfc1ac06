import pytest

from pipeline.identity import Alias, Aliases
from pipeline.identity.knowledge import Knowledge
from schemas.errors import NewsrankError
from streamer.indexing.watchlists.files import read_watchlist
from streamer.indexing.watchlists.matching import Matcher
from tests.results import ranked


def entity(described, salience=0.9, *, kind="name", text=None, **fields):
    """With its article."""
    text = text or described.partition(":")[2].replace("|", " and ")
    others = {f"organization:{name}": 0.05 for name in ("Bask", "Corr") if name in text}
    article = ranked("a", text, {described: salience, **others})
    mentions = [mention.model_copy(update={"kind": kind}) for mention in article.entities[0].mentions]
    return article.entities[0].model_copy(update={"mentions": mentions, **fields}), article


def aside(text, tone, *events):
    return entity("organization:Acme", 0.1, text=text, tone=tone, events=list(events))


@pytest.fixture
def read(tmp_path):
    def read(content, aliases=None):
        (tmp_path / "list.csv").write_text(content)
        return Matcher(read_watchlist(tmp_path / "list.csv"), Knowledge(aliases))

    return read


@pytest.mark.parametrize(
    ("content", "found", "matches"),
    [
        ("U.S.", entity("place:United States"), True),
        ("Apple, Inc.", entity("organization:Apple"), True),
        ("President José Núñez", entity("person:Jose Nunez"), True),
        ("organization:acme", entity("organization:Acme"), True),
        ("Okafor", entity("person:Ada Okafor|Okafor"), True),
        ("Ben Okafor", entity("person:Ada Okafor|Okafor"), False),
        ("Jordan", entity("person:Ivo Jordan|Jordan"), False),
        ("name,type\nFord,company", entity("person:Ivo Ford|Ford"), False),
        ("Apple", entity("product:apple", kind="nominal"), False),
        ("inflation", entity("concept:inflation", kind="nominal"), True),
        ("NET", entity("organization:Safety Net|Net"), False),
        ("Acme", entity("organization:Acme", 0.4), False),
        ("Name;Least salience\nAcme;0,3", entity("organization:Acme", 0.4), True),
        ("Tarn", entity("place:Tarn Arena|Tarn"), False),
        ("Acme", aside("Bask rose 1%, and Acme sank 12 percent.", -0.5, "market"), True),
        ("Acme", aside("Acme eased 0.5%, and Bask sank 12%.", -0.9, "market"), False),
        ("Acme", aside("A jury found Acme guilty of fraud.", -0.9, "legal"), True),
        ("Acme", aside("Acme, Bask and Corr have all been sued.", -0.9, "legal"), False),
        ("Acme", aside("Acme is among the witnesses.", -0.4, "legal"), False),
        ("Quarvane Dairy Holdings plc", entity("organization:Quarvane"), True),
        ("Quarvane Dairy Holdings plc", entity("organization:Quarvane Mining|Quarvane"), False),
        ("Silver Lantern Foods", entity("product:Silver Lantern"), True),
        ("Silver Lantern Foods", entity("organization:Silver"), False),
        ("Ilse Tveitanger", entity("person:Tveitanger"), True),
        ("name,tone\nAcme,Negative", entity("organization:Acme", tone=-0.5), True),
        ("name,tone\nAcme,bad", entity("organization:Acme", tone=0.1), False),
        ("name,events\nAcme,legal or Deal", entity("organization:Acme", tone=0, events=["deal"]), True),
        ("name,events\nAcme,legal", entity("organization:Acme", tone=0, events=["deal"]), False),
        ("name,tone,events\nAcme,bad,legal", entity("organization:Acme"), True),
        ("name,min_salience\nAcme,95%", entity("organization:Acme", 0.9), False),
    ],
)
def test_a_name_matches_the_entities_that_it_stands_for(read, content, found, matches):
    assert (read(content).match(*found) is not None) == matches


def test_a_ticker_matches_through_the_alias_file(read):
    aliases = Aliases([Alias("Tarn Dairy", ("TRND",), id="isin:123")])

    assert read("TRND", aliases).match(*entity("organization:Tarn Dairy", id="isin:123")).name == "TRND"


def test_a_list_holds_ten_thousand_names(read):
    watchlist = read("\n".join(f"Firm{number} Ltd" for number in range(10_000)))

    assert watchlist.match(*entity("organization:Firm9999")).name == "Firm9999 Ltd"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,salience\nAcme,high", "list.csv:2: 'high' is not a salience"),
        ("name,salience\nAcme,30", "list.csv:2: '30' is not a salience"),
        ("name,type\n,person", "list.csv:2: the name is missing"),
        ("Acme,organization\nAda,person", "list.csv:1: .* needs a header"),
        ("Acme\nTarn Dairy, Harlow Cement", "list.csv:2: 'Tarn Dairy, Harlow Cement' seems to be several"),
        ("name\nPortugal, Spain", "list.csv:2: .* several"),
        ("London, Paris", "several"),
        ("Acme, Inc., Tarn", "several"),
        ("Code;Who\nTRN;Tarn Dairy", "list.csv:1: 'Code;Who' .* header"),
        ("name,tone\nAcme,grim", "list.csv:2: tone can't be 'grim'; use any of bad, neutral, good"),
        ("name,events\nAcme,legal lawsuit", "events can't be 'lawsuit'"),
        ("name,every article\nAcme,often", "every_article can't be 'often'"),
        ("x" * 300, "up to 200 characters"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, cause):
    with pytest.raises(NewsrankError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Washington, D.C.\nKorea, Republic of", [("Washington, D.C.", None), ("Korea, Republic of", None)]),
        ("Symbol,Security\nTRN,Tarn Dairy\nHRC,", [("Tarn Dairy", "TRN"), ("HRC", None)]),
        (
            "Acme, Inc.\nIvo Brandt, Jr.\nTarn,",
            [("Acme, Inc.", None), ("Ivo Brandt, Jr.", None), ("Tarn", None)],
        ),
        (
            '"Quill, Brandt & Daughters"\n1,000 Lakes',
            [("Quill, Brandt & Daughters", None), ("1,000 Lakes", None)],
        ),
    ],
)
def test_a_line_with_a_comma_is_read_as_it_was_meant(read, content, rows):
    assert [(row.name, row.ticker) for row in read(content).watchlist.rows] == rows
