import pytest

from pipeline.identity import ids_of
from schemas.errors import NewsrankError
from streamer.ranking.loading import build_ranker
from streamer.settings.ranking import RankingSettings
from streamer.sources.alias_file import read_aliases
from streamer.sources.lists import read_list


@pytest.fixture
def save(tmp_path):
    def save(content):
        (tmp_path / "aliases.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "aliases.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "name,alias,type,id\nSociété Sumi,Sumico,organization,c-1\nSociété Sumi,SUM\nLarkspur,,ignore\n",
        (
            b"Our list\r\nID;Type;Name;Aliases\r\n"
            + "c-1;Company;Société Sumi; Sumico | SUM \r\n;;;\r\n;Ignore;Larkspur;".encode("cp1252")
        ),
        "name\talias\tticker\ttype\tid\nSociété Sumi\tSumico\tsum\t\tc-1\nLarkspur\t\t\tignore".encode(
            "utf-16"
        ),
    ],
    ids=["clean", "excel", "tickers"],
)
def test_an_alias_file_is_read_as_people_save_it(save, content):
    aliases = read_aliases(save(content))
    assert [ids_of(name, aliases=aliases) for name in ("Societe Sumi", "Sumico Ltd", "SUM")] == [{"c-1"}] * 3
    assert "c-1" not in ids_of("Sum", aliases=aliases)
    assert ids_of("Larkspur", aliases=aliases) == set()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Sumi,Sumico\n", "no header has a column 'name'"),
        ("name,alias\nSumi, Inc.,Sumico\n", r"aliases\.csv:2: .* in quotes"),
        ("name,alias\n,Sumico\n", r"aliases\.csv:2: the name is missing"),
        ("name,alias,type\nSumi,Sumico,bank\n", "'bank' is not a type; use one of person"),
        (
            "name,alias,id\nSumi,A1,1\nSumi,A2,2\n",
            r"aliases\.csv:3: 'Sumi' has the id '2' here and '1' above",
        ),
        ("name,alias\nSumi,Sumico\nOther,Sumico\n", r"aliases\.csv:3: 'Sumico' already stands for 'Sumi'"),
    ],
)
def test_a_mistake_is_named_with_its_line(save, content, message):
    with pytest.raises(NewsrankError, match=message):
        read_aliases(save(content))


def test_a_list_may_be_a_name_on_each_line(save):
    path = save("# Watched\nSumi, Inc.\n\n #MeToo \n")
    rows = read_list(path, {"name": ("name",), "type": ("type",)}, plain_column="name")
    assert [(row.origin, row.cells["name"]) for row in rows] == [
        (f"{path}:2", "Sumi, Inc."),
        (f"{path}:4", "#MeToo"),
    ]


def test_the_ranker_applies_the_alias_file(save):
    settings = RankingSettings(aliases=save("name,alias,id\nAcme Ports,Skarvholm Shipping,c-1\nNorway,,\n"))
    [result] = build_ranker(settings).rank(
        [{"text": "Skarvholm Shipping said on Monday that it would leave Norway."}]
    )
    assert {("c-1", "Acme Ports"), ("place:norway", "Norway")} <= {(e.id, e.name) for e in result.entities}
