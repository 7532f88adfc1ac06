import gzip
import json

import pytest
from typer.testing import CliRunner

from pipeline.identity import Knowledge, resolve
from schemas.errors import NewsrankError
from streamer.cli.main import app
from streamer.knowledge import importing
from streamer.knowledge.imported import Imported
from streamer.knowledge.importing import import_tables
from tests.marks import ids, ranked

WIKIDATA = """item,name,aliases,type,country,wikipedia,ticker,isin,owner,sitelinks
http://www.wikidata.org/entity/Q99999901,Société Sumi,Sumico|Sumi Mills,company,FR,https://en.wikipedia.org/wiki/Soci%C3%A9t%C3%A9_Sumi,SUM.PA,FR0000000901,,12
http://www.wikidata.org/entity/Q99999902,Loomly,,brand,FR,,,,Société Sumi,3
http://www.wikidata.org/entity/Q99999903,Ada Okafor,,person,NG,Ada Okafor (mayor),,,,9
http://www.wikidata.org/entity/Q99999904,Ada Okafor,,person,CA,Ada Okafor (skater),,,,7
"""
SUMI = {
    "wikipedia": "Société Sumi",
    "country": "FR",
    "wikidata": "Q99999901",
    "isin": "FR0000000901",
    "ticker": "SUM.PA",
}


@pytest.fixture
def add(tmp_path):
    """Imports a table, and gives the knowledge."""

    def add(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        add.report = import_tables([tmp_path / name], tmp_path / "knowledge.db", **options)
        return Knowledge(imported=Imported(tmp_path / "knowledge.db"))

    return add


@pytest.mark.parametrize(
    "content",
    [
        WIKIDATA,
        gzip.compress(WIKIDATA.encode()),
        f"Our firms\r\n\r\n{WIKIDATA.replace(',', ';').replace('item;name', 'Item;Name')};;;\r\n".encode(
            "utf-16"
        ),
    ],
    ids=["clean", "gzipped", "excel"],
)
def test_an_imported_firm_is_linked_by_any_of_its_names_and_found_by_its_codes(add, content):
    knowledge = add(content)
    [firm] = ranked("[Sumico|O] shares rose.", knowledge).entities
    assert (firm.id, firm.name, firm.links) == ("organization:societe-sumi", "Société Sumi", SUMI)
    for typed in ("SUM.PA", "FR0000000901", "sumi mills"):
        meant = resolve(typed, None, knowledge)
        assert (meant.ids[0], meant.owned) == (firm.id, ("organization:loomly",))


def test_imported_namesakes_get_ids_of_their_own_and_the_article_chooses(add):
    knowledge = add(WIKIDATA)
    assert ids("[Ada Okafor|P] spoke in Lagos, Nigeria.", knowledge=knowledge) == ["person:ada-okafor"]
    assert ids("[Ada Okafor|P] won in Toronto for Canada.", knowledge=knowledge) == [
        "person:ada-okafor-q99999904"
    ]


SEC_ROWS = [
    (77, "VARGA STEEL CORP /DE/", "VRG"),
    (77, "VARGA STEEL CORP /DE/", "VRG-B"),
    (78, "INTEL CORP", "INTC"),
]


@pytest.mark.parametrize(
    "content",
    [
        {
            str(n): {"cik_str": cik, "ticker": ticker, "title": name}
            for n, (cik, name, ticker) in enumerate(SEC_ROWS)
        },
        {"fields": ["cik", "name", "ticker"], "data": SEC_ROWS},
    ],
)
def test_the_secs_file_adds_firms_and_gives_known_ones_their_cik(add, content):
    new, known = ranked("[Varga Steel|O] met [Intel|O].", add(json.dumps(content), "tickers.json")).entities
    assert (new.name, new.links) == ("Varga Steel Corp", {"cik": "0000000077", "ticker": "VRG"})
    assert (known.id, known.name, known.links["cik"]) == ("organization:intel", "Intel", "0000000078")
    assert (add.report.entities, add.report.known_before) == (2, 1)


def test_tables_add_up_and_one_replaces_its_earlier_self(add):
    first = add(WIKIDATA).version
    joined = add("name,isin,cik\nSumico Holding,FR0000000901,55\nVarga Steel,,56\n", "codes.csv")
    assert resolve("Sumico", None, joined).links["cik"] == "0000000055"
    replaced = add("name,cik\nTamarind Rift,57\n", "codes.csv")
    assert [
        resolve(name, None, replaced).is_known for name in ("Varga Steel", "Tamarind Rift", "Sumico")
    ] == [False, True, True]
    assert add(WIKIDATA, afresh=True).version == first != replaced.version


def test_firms_that_only_share_a_tickers_letters_or_a_mistaken_isin_stay_apart(add):
    add("name,ticker,country,isin\nSumi,SUM,US,US0000000901\nSumi,SUM.BK,TH,\nUrsa,SUM.L,GB,US0000000901\n")
    assert add.report.entities == 3


def test_a_row_with_no_type_takes_the_models(add):
    knowledge = add("name,aliases\nTamarind Rift,Tamrift\n")
    assert ids("[Tamrift|O] and [Tamrift|L]", knowledge=knowledge) == [
        "organization:tamarind-rift",
        "place:tamarind-rift",
    ]


def test_a_wrong_row_is_named_and_costs_only_itself(add):
    knowledge = add("name,type,isin\nSumi,company,12\nVarga Steel,bank,\nLoomly,brand,\n")
    assert [fault.partition("table.csv:")[2][:24] for fault in add.report.faults] == [
        "2: '12' is not a valid i",
        "3: 'bank' is not a type;",
    ]
    assert resolve("Loomly", None, knowledge).is_known


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Sumi,SUM\n", "no header has a column 'name'"),
        ("name,type\n", "no row that can be imported"),
        ('{"a": 1}', "neither the SEC's"),
        ("name\n" + "Sumi\n" * 20, "10 rows in all"),
    ],
)
def test_a_refused_table_leaves_the_knowledge_as_it_was(add, tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(importing, "MOST_ROWS", 10)
    add(WIKIDATA)
    before = (tmp_path / "knowledge.db").read_bytes()
    with pytest.raises(NewsrankError, match=message):
        add(content, "other.csv")
    assert (tmp_path / "knowledge.db").read_bytes() == before


def test_the_commands_import_into_the_data_folder_and_explain_a_name(tmp_path):
    (tmp_path / "firms.csv").write_text(WIKIDATA)

    def knowledge(*arguments):
        done = CliRunner().invoke(app, ["knowledge", *arguments, "--data", str(tmp_path / "data")])
        assert done.exit_code == 0, done.exception
        return done.stdout

    assert not json.loads(knowledge("show", "Sumico"))["known"]
    knowledge("import", str(tmp_path / "firms.csv"))
    shown = json.loads(knowledge("show", "Sumico"))
    assert (shown["id"], shown["links"]) == ("organization:societe-sumi", SUMI)
    assert "one of its other names in your imports" in shown["why"]
    assert "organization:loomly" in knowledge("show", "Sumico", "--format", "table")
