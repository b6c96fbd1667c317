from hypothesis import given
from hypothesis import strategies as st

from edge.capture.schedule import Schedule


@given(st.lists(st.floats(0, 100), max_size=50))
def test_the_schedule_keeps_to_its_slots_and_never_bursts(delays):
    schedule, now_s = Schedule(10, 0), 0
    for delay_s in delays:
        now_s += delay_s
        schedule.take(now_s)
        assert now_s < schedule.due_s <= now_s + 10
        assert schedule.due_s % 10 == 0
