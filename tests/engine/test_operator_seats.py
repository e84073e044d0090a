from hypothesis import given
from hypothesis import strategies as st

from oz_jupyter.core.seats import Seat
from oz_jupyter.engine.operator_seats import OperatorSeats

SESSIONS = st.sampled_from("abc")
SEATS = st.builds(
    Seat,
    role=st.sampled_from(["owner", "operator", "observer", "instructor"]),
    session=st.none() | SESSIONS,
    run=st.none() | st.lists(SESSIONS).map(tuple),
)


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | SEATS)), st.sets(SESSIONS, min_size=1))
def test_the_seats_that_see_a_session_are_those_of_the_open_panels_that_may(changes, sessions):
    seats, panels = OperatorSeats(), {}
    for panel, seat in changes:
        both = [one for one in (panels.get(panel), seat) if one]
        panels[panel] = seat
        concerned = seats.put(panel, seat)
        assert None in concerned or concerned >= {name for name in "abc" if any(one.sees(name) for one in both)}
    present = [seat for seat in panels.values() if seat]
    assert sorted(map(id, seats.all())) == sorted(map(id, present))
    expected = [seat for seat in present if any(map(seat.sees, sessions))]
    assert sorted(map(id, seats.seeing(*sessions))) == sorted(map(id, expected))
