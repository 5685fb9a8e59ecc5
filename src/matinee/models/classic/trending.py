"""The films that are rising now, for everyone: watched more of late than their share of the time before foretold."""

import time
from datetime import UTC, datetime
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.data.ratings import DAY, Ratings, Viewings
from matinee.data.reasons import Reason
from matinee.models.classic.common import headcount
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender

WINDOW_S = 7 * DAY
MIN_RECENT = 1000  # viewings; the window grows until it holds so many,
MIN_RECENT_SHARE = 0.1  # or this share of all,
MAX_RECENT_SHARE = 0.5  # and shrinks until it holds at most this share
BASELINE = 8  # the time before holds this many times the window's viewings
MIN_VIEWERS = 2  # one person makes no trend
NO_TIMES = (
    "The trending method needs ratings from different times, and this library has none. "
    "Build it with a log that has times, or leave out --method."
)


class Trending(Recommender):
    """A film's score is how many Poisson standard deviations its recent viewings lie above those expected."""

    def __init__(self, fitted: Fitted) -> None:
        viewings = _viewings(fitted)
        if not _span_time(viewings):
            raise MatineeError(NO_TIMES)
        recent, before = _windows(viewings)

        def tally(span: slice) -> Array:
            return np.bincount(viewings.films[span], viewings.counts[span], len(fitted.films))

        self.recent = tally(recent)
        earlier = tally(before)
        self.expected = earlier * self.recent.sum() / earlier.sum()
        surplus = (self.recent - self.expected) / np.sqrt(self.expected + 1)
        self.rise = np.where(self.recent >= MIN_VIEWERS, surplus.clip(0), 0).astype(np.float32)
        self.window = _described(viewings.times[recent])

    @classmethod
    def create(cls, fitted: Fitted, options: RecommendOptions) -> Self:
        """Anew each time, to count the latest live ratings."""
        return cls(fitted)

    def score(self, people: Ratings) -> Array:
        return np.tile(self.rise, (len(people), 1))

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        return [Reason(self._remark(film)) for film in films.tolist()]

    def _remark(self, film: int) -> str:
        if not self.rise[film]:
            return "not rising"
        expected = f"{self.expected[film]:,.1f}".removesuffix(".0")
        return f"watched by {headcount(int(self.recent[film]))} {self.window}, against {expected} expected"


def _viewings(fitted: Fitted) -> Viewings:
    """The library's latest, then the live ones that came after them."""
    built = fitted.cached(_as_built)
    live = fitted.live_viewings(int(built.times.max(initial=0)))
    is_known = live.films < len(fitted.films)  # a film may have been added just now
    return Viewings(*(np.concatenate([old, new[is_known]]) for old, new in zip(built, live, strict=True)))


def _as_built(fitted: Fitted) -> Viewings:
    built = fitted.built or fitted
    return Viewings(**built.disk_cache("trending", lambda: _latest(built.ratings)))


def _latest(ratings: Ratings) -> Arrays:
    """As many viewings as the windows can need. A date in the future is a mistake, and must not pass for now."""
    is_dated = (ratings.times > 0) & (ratings.times <= time.time() + DAY)
    times = ratings.times[is_dated]
    films = ratings.films[is_dated]
    in_window = int(np.count_nonzero(times.max(initial=0) - times < WINDOW_S))
    needed = 2 * (1 + BASELINE) * max(in_window, MIN_RECENT)
    kept = np.arange(len(times))
    if len(times) > needed:
        kept = np.flatnonzero(times >= np.partition(times, -needed)[-needed])
    kept = kept[times[kept].argsort(kind="stable")]
    return Viewings(films[kept], times[kept], np.ones(len(kept), np.int32))._asdict()


def _span_time(viewings: Viewings) -> bool:
    return len(viewings.times) > 0 and bool(viewings.times[0] < viewings.times[-1])


def _windows(viewings: Viewings) -> tuple[slice, slice]:
    """The recent viewings and those before. Neither is empty, and viewings of one moment stay together."""
    times = viewings.times
    from_here_on = viewings.counts[::-1].cumsum()[::-1]
    total = from_here_on[0]

    def start_of(count: float) -> int:
        """The last place from which there are so many."""
        place = max(0, int(np.count_nonzero(from_here_on >= count)) - 1)
        return int(times.searchsorted(times[place]))

    in_window = viewings.counts[times[-1] - times < WINDOW_S].sum()
    fewest = min(MIN_RECENT, MIN_RECENT_SHARE * total)
    start = start_of(min(max(in_window, fewest), MAX_RECENT_SHARE * total))
    start = start or int(times.searchsorted(times[0], "right"))
    return slice(start, None), slice(start_of((1 + BASELINE) * from_here_on[start]), start)


def _described(times: Array) -> str:
    days = int(times[-1] - times[0]) // DAY + 1
    last_day = datetime.fromtimestamp(int(times[-1]), UTC).date()
    return f"in the {'day' if days == 1 else f'{days:,} days'} to {last_day}"
