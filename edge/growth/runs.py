"""Where one crop ends and the next begins."""

from edge.growth.events import smallest_share
from edge.growth.memory import VIEW, DetectedEvent, Memory, Series

# A grower may press the button before cutting, and a cut shows only when the next day ends.
_CUT_FOLLOWS_REQUEST_D = 3.0


def start_run(memory: Memory) -> None:
    """Start a new run for the view and every pot."""
    run = max((series.run for series in memory.series), default=0) + 1
    memory.series = [Series(run) for _ in memory.series]
    memory.days, memory.last_evening, memory.clock.leap = [], [], None


def end_runs(memory: Memory, removals: list[DetectedEvent]) -> list[DetectedEvent]:
    """Start a new run for each removed series, as of the last day, and return the events to report.

    A harvest that was already announced by request is not reported again. One of the whole view is reported
    once, and not for each pot.
    """
    day = memory.days[-1]
    ended = {event.series: event.kind for event in removals}
    whole_view = [event for event in removals if event.series == VIEW]
    was_announced = bool(whole_view) and 0 <= day.time_d - memory.harvest_request_d < _CUT_FOLLOWS_REQUEST_D
    for index, share in enumerate(day.shares()):
        if whole_view and memory.series[index].holds == "plant" and share < smallest_share(memory, index):
            ended[index] = "harvested"  # a runt goes with the crop
        elif whole_view and not share:
            memory.series[index].has_germinated = False
    for index, kind in ended.items():
        old = memory.series[index]
        memory.series[index] = Series(
            run=old.run if was_announced else old.run + 1,
            holds="nothing" if day.px[index] == 0 else "unknown",
            has_germinated=old.has_germinated and kind == "missing",
            cut_d=day.time_d,
            frame_cm2=old.frame_cm2,
        )
        memory.forget(index, before_d=day.time_d)
    return [] if was_announced else whole_view or removals
