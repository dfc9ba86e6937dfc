import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rngc_jobs.model.stations import Board

EVENTS = st.lists(st.tuples(st.integers(0, 3), st.integers(-50, 50)), min_size=1, max_size=60)


@given(EVENTS, EVENTS)
def test_a_board_counts_the_entries_up_to_a_time(entries, asked):
    board = Board.of(*np.array(entries).T, np.arange(len(entries)))
    expected = [sum(entry <= when for entry in entries) for when in asked]
    assert board.until(*np.array(asked).T).tolist() == expected
