from streamer.cli.ranked_table import print_ranked
from tests.results import ranked, with_news

CAST = {"organization:Acme": 0.9, "person:Ada Okafor": 0.4}


def test_the_table_has_tone_events_tickers_and_evidence_where_there_are_any(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    news = {"Acme": {"tone": -0.82, "events": ["legal"], "links": {"ticker": "ACM"}}}
    print_ranked(with_news(ranked("a", "Ada Okafor leads Acme.", CAST, relations=[(2, "leads", 1)]), news))
    shown = " ".join(capsys.readouterr().out.split())
    assert "1 Acme (ACM) organization 0.90 yes -0.82 legal" in shown
    assert "Ada Okafor leads Acme Ada Okafor leads Acme." in shown

    print_ranked(ranked("a", "Ada Okafor leads Acme.", CAST))
    assert "Tone" not in capsys.readouterr().out
