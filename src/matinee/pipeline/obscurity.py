"""Hidden gems: the films that are left when the crowd-pleasers and the poor ones are taken out."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats

FAMOUS_SHARE = 0.8  # at an obscurity of 1, the films that take this share of the viewings are left out,
POOR_SHARE = 0.5  # and this share of the rest
HITS_OF_A_YEAR = 10  # the films whose mean audience says how long a year's have had to be seen
MIN_YEAR_SIZE = 30  # films, below which a year says nothing
RECENT_YEARS = 12  # older films have had their time


def crowd_pleasers(fitted: Fitted, films: Array, obscurity: float, fewest: int) -> Array:
    """Those of these films that are too well known or too poor, the least missed first. `fewest` films stay."""
    stats = fitted.cached(ItemStats)
    if not stats.knows_fame:
        raise MatineeError("This library has no ratings or votes, so it cannot tell how obscure a film is.")
    prominence = fitted.cached(_prominence)
    films = films[np.argsort(-prominence[films], kind="stable")]
    viewings = prominence[films].cumsum(dtype=float)
    famous = int(viewings.searchsorted(FAMOUS_SHARE * obscurity * viewings[-1:].sum(), "right")) + 1
    famous = max(0, min(famous, len(films) - fewest))
    rest = films[famous:]
    poor = max(0, min(int(POOR_SHARE * obscurity * len(rest)), len(rest) - fewest))
    return np.concatenate([films[:famous], rest[np.argsort(stats.quality[rest], kind="stable")[:poor]]])


def _prominence(fitted: Fitted) -> Array:
    """Each film's audience, made up for the newest years: their hits are no gems for having few ratings yet."""
    audience = fitted.cached(ItemStats).audience
    years = np.nan_to_num(fitted.films.number("year"))
    prominence = audience.copy()
    hits = np.sort(audience)[-HITS_OF_A_YEAR * RECENT_YEARS :].mean()
    for year in np.unique(years[years > years.max() - RECENT_YEARS]):
        if len(own := np.flatnonzero(years == year)) >= MIN_YEAR_SIZE:
            prominence[own] *= max(1, hits / np.sort(audience[own])[-HITS_OF_A_YEAR:].mean())
    return prominence
