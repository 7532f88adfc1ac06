"""The arithmetic of offsets and revisions."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from streamer.kafka.messages import REVISION_HEADER, Incoming, arrival_ms, revision_headers, revision_of
from streamer.kafka.offsets import OpenOffsets

offsets = st.integers(0, 2**62)
times = st.integers(0, 2**42)


def incoming(headers, *, timestamp_ms):
    record = SimpleNamespace(topic="t", partition=0, offset=7, key=None, value=None, headers=headers)
    return Incoming.of(record, timestamp_ms=timestamp_ms)


@given(st.lists(offsets, min_size=1, unique=True))
def test_the_safe_offset_is_the_first_unfinished_one_whatever_the_gaps_and_the_order(finishing_order):
    unfinished, position = OpenOffsets(), max(finishing_order) + 3
    unfinished.open("p", sorted(finishing_order))
    unfinished.open("other", [0])
    for n_finished, offset in enumerate(finishing_order):
        assert unfinished.safe_offset("p", position=position) == min(finishing_order[n_finished:])
        unfinished.close("p", offset)
    assert unfinished.safe_offset("p", position=position) == position


@given(times, st.integers(1, 10**9), offsets, offsets)
def test_a_later_arrival_has_a_higher_revision_whatever_its_offset(time, delay, first, second):
    assert revision_of(time, first) < revision_of(time + delay, second)
    assert arrival_ms(revision_of(time, first)) == time


def test_the_offset_orders_arrivals_within_a_millisecond():
    assert revision_of(5, 41) < revision_of(5, 42)


@given(st.integers(-1, 2**63 - 1), st.none() | st.binary() | st.integers().map(lambda n: str(n).encode()))
def test_any_timestamp_and_header_give_a_revision_that_a_store_can_keep(timestamp_ms, header):
    message = incoming([(REVISION_HEADER, header)], timestamp_ms=timestamp_ms)
    assert 0 <= message.revision < 2**63
    assert message.received.year >= 1970


@given(st.integers(0, 2**63 - 1))
def test_a_revision_travels_in_its_header(revision):
    assert incoming(revision_headers(revision), timestamp_ms=1).revision == revision
