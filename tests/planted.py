"""Made-up films in four worlds that share no word, and people who each keep to one world."""

import numpy as np
import pandas as pd

WORLDS = {
    "Western": "saloon sheriff cattle prairie outlaw canyon",
    "Sci-Fi": "orbit android starship nebula laser colony",
    "Romance": "wedding letters courtship ballroom widow jealousy",
    "Documentary": "glacier archive interview climate species fossil",
}
SIZE = 20  # films in a world


def world(id):
    """Of a film or a person. Ids alternate between worlds, so that no order of rows gives the answer away."""
    return int(id) % len(WORLDS)


def films():
    rng, rows = np.random.default_rng(0), []
    for id in range(1, SIZE * len(WORLDS) + 1):
        genre, words = list(WORLDS.items())[world(id)]
        own = rng.permutation(words.split()).tolist()
        rows.append(
            {
                "movieId": id,
                "title": f"{own[0].title()}{id}x",
                "year": 1980 + id // 4,
                "genres": genre,
                "director": f"{own[1].title()}son",
                "keywords": "|".join(own[:3]),
                "overview": " ".join(own[1:5]),
                "runtime": 80 + id,
            }
        )
    return pd.DataFrame(rows)


def ratings(people=40):
    """Each likes 13 films of their world and dislikes two others, over three days."""
    rng, ids, rows = np.random.default_rng(1), np.arange(1, SIZE * len(WORLDS) + 1), []
    for person in range(1, people + 1):
        own = ids % len(WORLDS) == world(person)
        stars = dict(zip(rng.choice(ids[own], 13, replace=False), rng.choice([4, 4.5, 5], 13), strict=True))
        stars |= dict.fromkeys(rng.choice(ids[~own], 2, replace=False), 1.5)
        times = 10**9 + 60 * np.arange(15) + 200_000 * rng.integers(3, size=15)
        rows += [(person, film, stars[film], time) for film, time in zip(sorted(stars), times, strict=True)]
    return pd.DataFrame(rows, columns=["userId", "movieId", "rating", "timestamp"])
