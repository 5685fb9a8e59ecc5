"""Directors and actors, found by name."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array, Arrays, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import Films
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats

ROLES = ("director", "cast")
DIRECTING_WEIGHT = 3  # a film has one director and several actors, so it says more of the director
SLIPS_FROM = (6, 11)  # letters of a name, from which one slip is forgiven, and two


@dataclass(frozen=True)
class Person:
    name: str
    directed: Array  # rows, the best-known first
    acted: Array
    is_director: bool  # better known for directing than for acting
    fame: float

    @property
    def known_for(self) -> Array:
        return self.directed if self.is_director else self.acted

    @property
    def films(self) -> Array:
        return np.union1d(self.directed, self.acted)


class People:
    """An index from each ending of a name ("toro", "deltoro", "guillermodeltoro") to the people who have it."""

    def __init__(self, fitted: Fitted) -> None:
        self.arrays = fitted.disk_cache("people", partial(_fit, fitted.films))
        self.names = Texts(**strip_prefix("names", self.arrays))
        self.keys = Texts(**strip_prefix("keys", self.arrays))
        self.audience = fitted.cached(ItemStats).audience

    def called(self, text: str) -> list[Person]:
        """Those with this name or surname, the best-known first."""
        return self._with_keys(self._span(_key(text), _key(text) + " "))

    def starting(self, text: str, most: int) -> list[Person]:
        """The best-known of those whose name or surname starts so."""
        numbers = np.unique(self.arrays["owners"][self._starting(_key(text))])
        sizes = sum(np.diff(self.arrays[f"{role}.starts"])[numbers] for role in ROLES)
        busiest = numbers[np.argsort(-np.asarray(sizes), kind="stable")[:most]]
        return _by_fame([self._person(number) for number in busiest])

    def misspelt(self, text: str) -> list[Person]:
        """Those whose name or surname is the fewest slips from this one, the best-known first."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        key = _key(text)
        room = sum(len(key) >= length for length in SLIPS_FROM)
        if not room:
            return []
        places = self._starting(key[0])
        keys = self.keys.take(places).tolist()
        near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=room, limit=None)
        return self._with_keys(places[[place for _, slips, place in near if slips == near[0][1]]])

    def _starting(self, prefix: str) -> Array:
        return self._span(prefix, prefix + "\U0010ffff") if prefix else np.zeros(0, int)

    def _span(self, first: str, beyond: str) -> Array:
        return np.arange(bisect_left(self.keys, first), bisect_left(self.keys, beyond))

    def _with_keys(self, places: Array) -> list[Person]:
        return _by_fame([self._person(number) for number in np.unique(self.arrays["owners"][places])])

    def _person(self, number: int) -> Person:
        directed = self._credits("director", number)
        acted = self._credits("cast", number)
        # The root lets a body of work outweigh one part in a hit.
        directing = DIRECTING_WEIGHT * float(np.sqrt(self.audience[directed]).sum())
        acting = float(np.sqrt(self.audience[acted]).sum())
        return Person(self.names[number], directed, acted, directing >= acting, directing + acting)

    def _credits(self, role: str, number: int) -> Array:
        starts = self.arrays[f"{role}.starts"]
        rows = self.arrays[f"{role}.rows"][starts[number] : starts[number + 1]]
        return rows[np.argsort(-self.audience[rows], kind="stable")]


def is_full_name(text: str, person: Person) -> bool:
    return _key(text) in _full_keys(titles.words(person.name))


def _key(name: str) -> str:
    return "".join(titles.words(name))


def _full_keys(words: list[str]) -> set[str]:
    """A family name may be written first or last: Wong Kar-wai is also Kar-Wai Wong."""
    orders = (words, words[1:] + words[:1], words[-1:] + words[:-1])
    return {"".join(order) for order in orders}


def _by_fame(people: list[Person]) -> list[Person]:
    return sorted(people, key=lambda person: -person.fame)


def _fit(films: Films) -> Arrays:
    numbers: dict[str, int] = {}  # by each spelling
    by_key: dict[str, int] = {}
    names: list[str] = []
    keys: list[tuple[str, int]] = []
    credits = {role: defaultdict[int, list[int]](list) for role in ROLES}
    for role in ROLES:
        for row, cell in enumerate(films.text(role)):
            for name in cell.split("|") if cell else ():
                if name not in numbers:
                    words = titles.words(name) or [name]
                    numbers[name] = by_key.setdefault("".join(words), len(names))
                    if numbers[name] == len(names):
                        names.append(name)
                        endings = {"".join(words[first:]) for first in range(len(words))}
                        keys += [(key, numbers[name]) for key in endings | _full_keys(words)]
                credits[role][numbers[name]].append(row)
    keys.sort()
    arrays = add_prefix("names", Texts.of(names).arrays())
    arrays |= add_prefix("keys", Texts.of(key for key, _ in keys).arrays())
    arrays["owners"] = np.array([number for _, number in keys], np.int32)
    for role in ROLES:
        lists = [list(dict.fromkeys(credits[role][number])) for number in range(len(names))]
        arrays[f"{role}.starts"] = starts_of(np.array([len(rows) for rows in lists], int))
        arrays[f"{role}.rows"] = np.array([row for rows in lists for row in rows], np.int32)
    return arrays
