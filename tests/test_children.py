"""What is offered to someone who asks about a film for children."""

import numpy as np
import pytest


@pytest.mark.slow
def test_no_childrens_film_leads_to_horror_for_adults(starter):
    genres = [set(text.split("|")) for text in starter.films.text("genres")]
    is_for_children = np.array(["Children" in each for each in genres])
    suits_the_young = is_for_children | np.isin(starter.films.text("suits"), ["family", "teen"])
    is_adult_horror = np.array(["Horror" in each for each in genres]) & ~suits_the_young
    assert min(is_for_children.sum(), is_adult_horror.sum()) > 500
    films = [starter.films[row] for row in np.flatnonzero(is_for_children)]
    offered = [(film, pick.film) for film in films for pick in starter.similar(film) if is_adult_horror[pick.film.row]]
    assert not offered
