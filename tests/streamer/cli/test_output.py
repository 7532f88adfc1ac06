import json

from streamer.cli.output import print_json_line, print_table, warn

HOSTILE = "\x1b[2J\x9b31m\u202e[bold]:smile:[/]"


def test_tables_and_messages_show_markup_as_text_and_drop_escape_codes(capsys):
    print_table(["Name"], [[HOSTILE]], title=HOSTILE)
    warn(HOSTILE)
    shown = "".join(capsys.readouterr())
    assert shown.count("[bold]:smile:[/]") == 3
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_a_json_line_is_one_line_that_keeps_every_character(capsys):
    result = {"title": f"{HOSTILE}\u2028\x85é"}
    print_json_line(result)
    [line] = capsys.readouterr().out.splitlines()
    assert json.loads(line) == result
    assert not set(line) & set("\x1b\x9b")


def test_a_narrow_terminal_loses_minor_columns_before_it_breaks_a_name(capsys, monkeypatch):
    shown = []
    for width in ("40", "24"):
        monkeypatch.setenv("COLUMNS", width)
        print_table(("Entity", "Type", "Mentions"), [("Skarvholm Shipping", "firm", 3)], minor=("Mentions",))
        shown.append(capsys.readouterr().out)
    assert ["Mentions" in each for each in shown] == [True, False]
    assert all("Skarvholm" in each for each in shown)
