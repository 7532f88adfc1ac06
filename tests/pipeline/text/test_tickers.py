import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.tickers import find_tickers


@pytest.mark.parametrize(
    ("bracket", "expected"),
    [
        ("(NYSE: NRV)", [("NRV", "NYSE")]),
        ("(Nasdaq:NRVK)", [("NRVK", "Nasdaq")]),
        ("[NYSE American:\nNRV.B]", [("NRV.B", "NYSE American")]),
        ("(TSX: NRV; OTCQB: NRVKF)", [("NRV", "TSX"), ("NRVKF", "OTCQB")]),
        ("(TSX, NYSE: NRV)", [("NRV", "NYSE")]),
        ("(NRV.L)", [("NRV", "L")]),
        ("(7299.T, NRV.N)", [("7299", "T"), ("NRV", "N")]),
    ],
)
def test_a_bracket_gives_its_symbols_and_exchanges(bracket, expected):
    text = f"Norvik {bracket} rose."
    found = list(find_tickers(text))
    assert [(each.symbol, each.exchange) for each in found] == expected
    assert {text[each.start : each.end] for each in found} == {bracket}


@pytest.mark.parametrize("bracket", ["(WHO)", "(U.S.)", "(D.C)", "(Photo: AP)", "(Source: ONS)", "(3.5)"])
def test_other_brackets_hold_none(bracket):
    assert list(find_tickers(f"Norvik {bracket} rose.")) == []


@given(st.lists(st.sampled_from(["(", ")", "NYSE", ": ", "AB", ".L", ", ", "😀", "\n"])).map("".join))
def test_each_symbol_stands_in_its_bracket(text):
    assert all(each.symbol in text[each.start : each.end] for each in find_tickers(text))
