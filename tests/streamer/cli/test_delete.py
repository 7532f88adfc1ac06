import pytest
from typer.testing import CliRunner

from streamer.cli.main import app
from tests.results import in_order, ranked

NEWS = [
    ranked("old-wire", "Acme made kettles.", source="Wire", hours=-48),
    ranked("new-wire", "Borel sold ships.", source="Wire"),
    ranked("old-post", "Tarn bought cows.", source="Post", hours=-48),
]


@pytest.fixture
def delete(sqlite_store, start_indexer, tmp_path):
    """Gives the command's result, and the ids that are left."""
    start_indexer(sqlite_store)(in_order(NEWS))

    def delete(*arguments):
        result = CliRunner().invoke(app, ["delete", *arguments, "--data", str(tmp_path / "data")])
        return result, [article.id for article in sqlite_store.export()]

    return delete


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        (["old-wire", "old-post", "old-wire"], ["new-wire"]),
        (["--source", "WIRE"], ["old-post"]),
        (["--before", "2026-03-10"], ["new-wire"]),
        (["--source", "Wire", "--before", "2026-03-10"], ["new-wire", "old-post"]),
        (["--source", "Wire", "--dry-run"], ["old-wire", "new-wire", "old-post"]),
    ],
)
def test_it_deletes_what_was_chosen_and_can_be_repeated(delete, arguments, left):
    for _ in range(2):
        result, found = delete(*arguments)
        assert (result.exit_code, found) == (0, left)


def test_an_unknown_id_is_named_and_the_others_are_deleted(delete):
    result, left = delete("old-wire", "nonesuch")

    assert (result.exit_code, "nonesuch" in result.output, left) == (1, True, ["new-wire", "old-post"])


@pytest.mark.parametrize(
    "arguments",
    [[], [""], ["--source", "", "--before", "1d"], ["old-wire", "--source", "Post"], ["--before", "soon"]],
)
def test_an_unclear_request_deletes_nothing(delete, arguments):
    result, left = delete(*arguments)

    assert (result.exit_code != 0, len(left)) == (True, 3)
