import pytest

from pipeline.assembly import relink
from pipeline.identity import Alias, Aliases, Knowledge, default_knowledge
from tests.marks import identities, ids, ranked


@pytest.mark.parametrize(
    ("expected", "articles"),
    [
        (
            "person:alexander-lukashenko",
            ["[Alexander Lukashenko|P]", "[Aleksandr Lukashenko|P]", "[Lukashenko|P] of Belarus"],
        ),
        (
            "person:sergei-lavrov",
            ["[Sergei Lavrov|P]", "[Sergey Lavrov|P]", "[Foreign Minister Sergej Lavrov|P]"],
        ),
        ("person:mike-pence", ["[Michael Pence|P]", "[Mike Pence|O]", "[Michael R. Pence|P]"]),
        (
            "person:angela-merkel",
            ["[Merkel|P] spoke in Berlin", "[Angela Dorothea Merkel|P]", "Chancellor [Merkel|P]"],
        ),
        (
            "organization:nvidia",
            ["[Nvidia Corp.|O]", "[NVIDIA|X]", "[Nvidia Technologies|O]", "[Nvidia of North America, LLC|O]"],
        ),
        ("organization:united-states-department-of-justice", ["The [DoJ|O] sued Ohio", "The [DOJ|O] did"]),
        ("organization:forbes", ["[Forbes|O]", "[Forbes magazine|o]"]),
        ("place:ontario", ["[Canadian Province of Ontario|L]", "[the province of Ontario|l]"]),
        ("place:cologne", ["[Köln|L]", "[Koeln|L]", "[Cologne|L]"]),
        ("product:macbook", ["[MacBook|T]", "[MacBooks|T]", "[Apple MacBook|T]"]),
        (
            "organization:federal-aviation-administration",
            ["The [Federal Aviations Administration|O1] of the US, or [FAA|O1]"],
        ),
        ("place:california", ["[Calif.|L]", "[Californians|P]"]),
    ],
)
def test_a_known_entity_has_one_id_however_it_is_written_or_typed(expected, articles):
    assert {ids(article)[0] for article in articles} == {expected}


@pytest.mark.parametrize(
    ("marked", "title"),
    [
        ("The [Senate|O] sat in Ottawa, Canada.", "Senate of Canada"),
        ("The [Senate|O] voted, and Ohio's Democrats cheered.", "United States Senate"),
        ("[Congress|O] lost seats in Delhi and across India.", "Indian National Congress"),
        ("The [Supreme Court|O] in London heard the British case.", "Supreme Court of the United Kingdom"),
        ("The [ECB|O] named England's cricket coach for the season.", "England and Wales Cricket Board"),
        ("[Italy's Senate|O] met Joe Biden in Ohio.", "Senate of the Republic (Italy)"),
        ("The [ECB|O] raised rates as inflation rose.", "European Central Bank"),
        ("She wrote in The [Atlantic|L] on Monday.", "The Atlantic"),
        ("The ship crossed the [Atlantic|L].", "Atlantic Ocean"),
        ("It snowed in [Portland|L], Maine.", "Portland, Maine"),
        ("It snowed in [Portland|L], Ore., too.", "Portland, Oregon"),
        ("[Birmingham|L] is the largest city of Alabama, the US state said.", "Birmingham, Alabama"),
        ("[NASA|O] will buy seats from Russia, Moscow said.", "NASA"),
    ],
)
def test_the_article_chooses_among_namesakes(marked, title):
    assert identities(marked)[0].links["wikipedia"] == title


@pytest.mark.parametrize(
    ("marked", "id"),
    [
        ("[Smith|P] was fined in Lagos, Nigeria.", "person:smith"),
        ("It rained in [Springfield|L].", "place:springfield"),
        (
            "The [Democratic Party|O] won in Mongolia, and Ulaanbaatar cheered Mongolian voters.",
            "organization:democratic-party-mongolia",
        ),
        ("It rained in [Moscow|L], Vermont.", "place:moscow-vermont"),
    ],
)
def test_a_name_in_doubt_is_not_linked(marked, id):
    assert [(each.id, each.links) for each in identities(marked)] == [(id, {})]


@pytest.mark.parametrize(
    ("alone", "backing", "id"),
    [
        ("The [Commission|O] fined a charity.", "Brussels agreed.", "organization:european-commission"),
        ("The thief was seen on [CCTV|O].", "Beijing said so.", "organization:china-central-television"),
        ("The [Palace|O] in London denied it.", "Its coach lost the match.", "organization:crystal-palace"),
        ("The [Tigers|O] won the game in Ohio.", "Detroit cheered.", "organization:detroit-tigers"),
        ("The [Bank|O] raised rates.", "The Bank of England met.", "organization:bank-of-england"),
        ("[Wang|P] sells tea in Beijing.", "He is foreign minister.", "person:wang-yi"),
        ("[Rogers|O] opened in Toronto.", "Its wireless arm grew.", "organization:rogers-communications"),
    ],
)
def test_a_common_name_means_a_known_entity_only_with_another_sign(alone, backing, id):
    assert identities(alone)[0].links == {}
    assert ids(f"{alone} {backing}") == [id]


def test_a_firm_that_is_named_by_letters_is_known_abroad():
    assert (
        identities("[BASF|O] will build in Ohio, US officials in Texas said.")[0].links["ticker"] == "BAS.DE"
    )


def test_a_state_has_a_countrys_name_in_its_own_country():
    assert ids("The US chain, based in [Georgia|L], has shops in Ohio and Texas.") == [
        "place:georgia-us-state"
    ]
    assert ids("Wales beat [Georgia|L] in Cardiff.") == ["place:georgia"]


def test_links_say_what_is_known():
    firm, country = ranked("[Airbus|O] sold jets to [Kenya|L].").entities
    assert firm.links.items() >= {"wikipedia": "Airbus", "ticker": "AIR.PA"}.items()
    assert country.links == {"wikipedia": "Kenya", "country": "KE", "wikidata": "Q114", "geonames": "192950"}


@pytest.mark.parametrize(
    ("marked", "ticker"),
    [
        ("[Sumi Mills|L] (NYSE: SUMM) rose", "SUMM"),
        ("[Sumi Mills|O], Inc. (“Sumi”) (TSX: SUM; OTCQB: SUMMF) rose", "SUM"),
        ("[Sumi Mills|O] (SUMM.O) rose", "SUMM"),
        ("[Sumi Mills|O] (SUMM.L) rose", "SUMM.L"),
        ("[Sumi Mills|O] (NYSE: IBM) rose", "IBM"),
        ("[Sumi Mills|O] and its rival (NYSE: RIV) rose", None),
    ],
)
def test_a_ticker_in_the_text_goes_to_the_firm_before_it(marked, ticker):
    [firm] = ranked(marked).entities
    assert (firm.id, firm.links) == ("organization:sumi-mills", {"ticker": ticker} if ticker else {})


def test_a_ticker_tells_which_known_firm_is_meant_and_is_a_short_form_of_it():
    assert ids("[Delta|L] (NYSE: DAL) rose") == ["organization:delta-air-lines"]
    assert ids("[Sumi Mills|O] (NYSE: SUMM) rose. [SUMM|X] is up.") == ["organization:sumi-mills"] * 2


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            "[Toyota|O1] met [Siemens|O1], and [Toyota|O1] left.",
            {"organization:toyota": 2, "organization:siemens": 1},
        ),
        (
            "[Ofgem|O1] met the [TUC|O1] in London, [Ofgem|O1] said.",
            {"organization:ofgem": 2, "organization:trades-union-congress": 1},
        ),
        ("[Sumi Mills|O] ([SUMM.O|O]) and Varga, [Inc.|O] rose.", {"organization:sumi-mills": 2}),
        ("[Kenya|L] voted, and [the government of Kenya|o] fell.", {"place:kenya": 2}),
        ("[Narendra Modi|P1] spoke. [Modi|P1] leads [the Modi government|o].", {"person:narendra-modi": 3}),
        (
            "[Ohio|L] voted, and [the Ohio government|o] fell.",
            {"place:ohio": 1, "organization:ohio-government": 1},
        ),
        (
            "The [Federal Communications Commission|O1] and the [FTC|O1] met in Ohio.",
            {"organization:federal-communications-commission": 1, "organization:federal-trade-commission": 1},
        ),
        ("[Siemens|O1] rose, as [Siemens AG|O1] said.", {"organization:siemens": 2}),
        (
            "[Putin|P1] spoke in Moscow. [Oleg Putin|P1], a baker, didn't.",
            {"person:vladimir-putin": 1, "person:oleg-putin": 1},
        ),
        ("[Oleg Putin|P1] bakes in Moscow. [Putin|P1] is up early.", {"person:oleg-putin": 2}),
        ("[Ilse Varga|P] came. [Varga|L] sat, and [Ilse|O] spoke.", {"person:ilse-varga": 3}),
        ("[Ada Okafor|P] founded [Okafor|O].", {"person:ada-okafor": 1, "organization:okafor": 1}),
    ],
)
def test_the_knowledge_mends_what_a_model_joined_or_parted(marked, expected):
    assert {entity.id: len(entity.mentions) for entity in ranked(marked).entities} == expected


def test_an_alias_takes_a_known_entity_under_all_its_names_and_keeps_its_links():
    knowledge = Knowledge(Aliases([Alias("Big Rival", ("Volkswagen",), id="c-7", ticker="RIVAL")]))
    [firm] = ranked("[VW|O] shares rose in Germany.", knowledge).entities
    assert (firm.id, firm.name, firm.links["ticker"], firm.links["country"]) == (
        "c-7",
        "Big Rival",
        "RIVAL",
        "DE",
    )


ARTICLE = (
    "[Sumico|O] and [Sumi Mills|O1] (NYSE: SUMM) told the [Senate|O] that [Mr Okafor|P] left [Georgia|L]. "
    "[Ada Okafor|P] flew from Atlanta to [Canberra|L] in [Australia|L]. [The mill|o1] shut."
)


@pytest.mark.parametrize("top", [None, 3, "all"])
def test_relinking_gives_what_ranking_gives(top):
    aliased = Knowledge(Aliases([Alias("Sumi Mills", ("Sumico",))]))
    before = ranked(ARTICLE, top=top)
    assert relink(before, default_knowledge()) == before
    if top != 3:
        assert relink(before, aliased) == ranked(ARTICLE, aliased, top=top) != before


def test_the_version_follows_the_content_of_the_aliases_and_not_their_order():
    one, other = Alias("Sumi", ("Sumico",)), Alias("Varga Steel")
    versions = [Knowledge(Aliases(each)).version for each in ([one, other], [other, one], [one], [])]
    assert versions[0] == versions[1] and len(set(versions)) == 3
    assert ranked("[Sumi|O] rose").knowledge == versions[3]
