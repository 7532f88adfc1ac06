import os

import pytest
from pydantic import SecretStr, field_validator
from typer.testing import CliRunner

from schemas.errors import NewsrankError
from streamer.cli.main import app
from streamer.settings.base import Settings, SettingsGroup, all_groups
from streamer.settings.index import IndexSettings
from streamer.settings.ranking import RankingSettings
from streamer.settings.store import StoreSettings


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NEWSRANK_CONFIG")
    return tmp_path / "newsrank.toml"


def test_flags_win_over_variables_and_those_over_the_file(config, monkeypatch):
    config.write_text(
        'model = "file"\ndevice = "file"\nTop = "ALL"\nencoding = "utf-8"', encoding="utf-8-sig"
    )
    monkeypatch.setenv("NEWSRANK_MODEL", "variable")
    monkeypatch.setenv("NEWSRANK_DEVICE", "variable")
    monkeypatch.setenv("NEWSRANK_TOP", "")
    settings = RankingSettings.load(model="flag", device=None)
    assert (settings.model, settings.device, settings.top) == ("flag", "variable", "all")


def test_a_wrong_value_is_named_with_where_it_was_given(config, monkeypatch):
    config.write_text("threads = 0")
    with pytest.raises(NewsrankError, match=r"threads in newsrank\.toml can't be 0: it should be greater"):
        RankingSettings.load()
    monkeypatch.setenv("NEWSRANK_THREADS", "many")
    with pytest.raises(NewsrankError, match="NEWSRANK_THREADS can't be 'many'"):
        RankingSettings.load()
    with pytest.raises(
        NewsrankError, match="--top can't be '0': it should be a whole number above 0, or 'all'"
    ):
        RankingSettings.load(top="0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('devise = "cpu"', "'devise' is not a setting. Did you mean device?"),
        ('[ranking]\ndevice = "cpu"', "top level"),
        ("device = cpu", "line 1"),
    ],
)
def test_a_mistake_in_the_file_is_explained(config, content, message):
    config.write_text(content)
    with pytest.raises(NewsrankError, match=message):
        RankingSettings.load()


def test_a_path_in_the_file_may_start_at_the_home_folder(config, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    home.mkdir()
    (home / "ca.pem").touch()
    config.write_text(
        'data = "~/news"\nwatchlist = ["~/a.txt"]\naliases = "~/a.csv"\nmodel = "~/mine"\n'
        'elasticsearch_ca_file = "~/ca.pem"'
    )
    store, ranking, index = map(Settings().get, (StoreSettings, RankingSettings, IndexSettings))
    assert (store.data, store.elasticsearch_ca_file) == (home / "news", home / "ca.pem")
    assert (ranking.aliases, ranking.imported) == (home / "a.csv", home / "news/knowledge.db")
    assert (ranking.model, index.watchlist) == (str(home / "mine"), (home / "a.txt",))


def test_a_named_file_must_exist(monkeypatch, tmp_path):
    monkeypatch.setenv("NEWSRANK_CONFIG", str(tmp_path / "missing.toml"))
    with pytest.raises(NewsrankError, match=r"missing\.toml: No such file"):
        RankingSettings.load()


def test_an_unknown_variable_is_warned_of_unless_kubernetes_made_it(monkeypatch, caplog):
    monkeypatch.setenv("NEWSRANK_DEVISE", "cpu")
    monkeypatch.setenv("NEWSRANK_WORKER_SERVICE_HOST", "worker")
    RankingSettings.load()
    assert caplog.messages == [
        "NEWSRANK_DEVISE is not a setting, and is ignored. Did you mean NEWSRANK_DEVICE?"
    ]


def test_a_wrong_secret_is_not_shown():
    class Login(SettingsGroup):
        token: SecretStr

        @field_validator("token", mode="before")
        @classmethod
        def refuse(cls, _):
            raise ValueError("it is too short")

    with pytest.raises(NewsrankError) as caught:
        Login.load(token="hunter2")
    assert str(caught.value) == "--token: it is too short"


def test_every_setting_is_described_and_belongs_to_one_group():
    groups = all_groups()
    names = [name for group in groups for name in group.__annotations__ if name in group.model_fields]
    assert RankingSettings in groups
    assert len(names) == len(set(names))
    assert all(field.description for group in groups for field in group.model_fields.values())


@pytest.mark.parametrize("place", [0, 2], ids=["before the command", "after it"])
def test_config_names_the_file_and_leaves_the_environment_alone(tmp_path, place):
    (tmp_path / "mine.toml").write_text("batch_size = 0")
    arguments, before = ["rank", "-"], dict(os.environ)
    arguments[place:place] = ["--config", str(tmp_path / "mine.toml")]
    assert "mine.toml can't be 0" in str(CliRunner().invoke(app, arguments).exception)
    assert dict(os.environ) == before


def test_only_loading_reads_the_environment(monkeypatch):
    monkeypatch.setenv("NEWSRANK_DEVICE", "cpu")
    assert (RankingSettings().device, RankingSettings.load().device) == ("auto", "cpu")
