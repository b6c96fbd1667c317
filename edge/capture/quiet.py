"""When a source whose pictures come by themselves has been silent for too long."""

import itertools
import statistics
from collections.abc import Iterable

GAPS_JUDGED = 20
BULK_GAP_S = 2.0
"""Pictures that come closer together than this came at once."""

_MISSED_PICTURES, _SHORTEST_QUIET_S = 3, 5.0


def quiet_s(arrivals_s: Iterable[float], now_s: float, interval_s: float) -> float | None:
    """Return the time since the last arrival if several pictures are overdue, and otherwise None."""
    times_s = sorted(set(arrivals_s))[-GAPS_JUDGED:]
    gaps_s = [gap_s for early, late in itertools.pairwise(times_s) if (gap_s := late - early) > BULK_GAP_S]
    usual_s = max(interval_s, statistics.median(gaps_s or [0]))
    age_s = now_s - times_s[-1]
    return age_s if age_s > max(_MISSED_PICTURES * usual_s, _SHORTEST_QUIET_S) else None
