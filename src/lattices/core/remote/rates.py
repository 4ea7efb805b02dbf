"""Counting what happened lately, with the clock passed in."""

from collections import deque

_MOST_KEYS = 4096


class Rate:
    """At most `most` occurrences for each key in any `seconds`."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most = most
        self._seconds = seconds
        self._times: dict[str, deque[float]] = {}

    def wait(self, key: str, now: float) -> float:
        """The seconds until the key may go again; 0 when it may now."""
        times = self._times.get(key)
        return max(0, times[0] + self._seconds - now) if times and len(times) == self._most else 0

    def count(self, key: str, now: float) -> None:
        self._times[key] = times = self._times.pop(key, None) or deque(maxlen=self._most)
        times.append(now)
        while True:
            oldest, its_times = next(iter(self._times.items()))
            if len(self._times) <= _MOST_KEYS and now - its_times[-1] <= self._seconds:
                break
            del self._times[oldest]
