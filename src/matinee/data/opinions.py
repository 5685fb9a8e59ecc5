"""What an opinion means, however it was logged: likes, thumbs, events and how much of a film was watched."""

import re
from typing import Literal

# What a row says that a person did. An abandoned film was begun and given up: it is no liking.
Event = Literal["watched", "liked", "disliked", "abandoned", "watchlist", "ignore"]

# Where a row says several things, the later of these counts: who liked a film has seen it.
PRECEDENCE: tuple[Event, ...] = ("watched", "abandoned", "watchlist", "ignore", "liked", "disliked")

LOWEST_STARS = 0.5
DISLIKED_STARS = 1.0
NEUTRAL_STARS = 3.0
LIKED_STARS = 5.0  # where thumbs are all that people can give, so that the three span the scale
FINISHED_SHARE = 0.5  # of a film, from which it counts as watched
MOST_PERCENT = 200  # of a film; a viewer who rewinds passes 100
SHORTEST_VIEWING_S = 300  # a preview or a false start is over sooner

YES = frozenset(("1", "1.0", "1,0", "true", "t", "yes", "y", "x", "✓", "✔", "ja", "oui", "si", "sí", "wahr", "vrai"))
NO = frozenset(("0", "0.0", "0,0", "false", "f", "no", "n", "nein", "non", "falsch", "faux"))

# Names of events and statuses, without their letter case, their punctuation or the words of `FILLER`.
_NAMES: dict[Event, str] = {
    "watched": "watch watched view viewed viewing play played playback stream streamed seen complete completed finish "
    "finished done watchcomplete playcomplete playbackcomplete rewatch rewatched rewatching watching inprogress "
    "scrobble checkin purchase purchased buy bought rent rented rental rate rated rating review reviewed",
    "liked": "like liked love loved favorite favourite favorited favourited favorites favourites addfavorites "
    "addfavourites addfavorite addfavourite thumbsup thumbup up upvote upvoted positive fresh 👍 ❤ ♥",
    "disliked": "dislike disliked hate hated thumbsdown thumbdown down downvote downvoted negative rotten 👎",
    "abandoned": "dropped drop abandon abandoned dnf didnotfinish unfinished gaveup notinterested notinteresting",
    "watchlist": "watchlist watchlisted addwatchlist watchlistadd addedwatchlist watchlistadded addlist mylist "
    "addmylist wishlist addwishlist bookmark bookmarked save saved queue queued watchlater plan planned planning "
    "planwatch plansee wantwatch wantsee want towatch tosee unwatched unseen notwatched notseen onhold hold backlog",
    "ignore": "impression impressions shown recommended hover search pageview detailview detailsview viewdetails "
    "trailer trailerplay playtrailer trailerview watchtrailer preview share skip skipped pause seek addcart "
    "removewatchlist watchlistremove removedwatchlist removelist",
}
FILLER = frozenset(("to", "from", "movie", "film", "video", "item", "content", "title", "user", "event", "submitted"))
_EVENTS = {name: event for event, names in _NAMES.items() for name in names.split()}
EVENT_NAMES = tuple(_EVENTS)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+|[👍👎❤♥]")
EVENT_STARS: dict[Event | None, float] = {"liked": LIKED_STARS, "disliked": DISLIKED_STARS}


def event_of(name: str) -> Event | None:
    """What `add_to_watchlist`, `ThumbsUp` or `plantowatch` means; None if that is not known."""
    words = [word.lower() for word in _WORD.findall(name)]
    spelt = "".join(words)
    telling = "".join(word for word in words if word not in FILLER)
    return _EVENTS.get(spelt) or _EVENTS.get(telling) or _EVENTS.get(spelt.replace("to", "", 1))


def event_by_share(share: float) -> Event:
    """`share` is how much of the film was watched, from 0 to 1."""
    return "abandoned" if share < FINISHED_SHARE else "watched"


def event_by_seconds(seconds: float) -> Event:
    return "abandoned" if seconds < SHORTEST_VIEWING_S else "watched"


def truth(text: str) -> bool | None:
    """None for what is neither yes nor no."""
    if text.lower() in YES:
        return True
    return False if text.lower() in NO else None


def verdict_stars(text: str) -> float | None:
    """The stars that `like`, `thumbs down`, `neutral` or `true` stands for."""
    if text.lower() in ("neutral", "meh"):
        return NEUTRAL_STARS
    if (is_liked := truth(text)) is not None:
        return LIKED_STARS if is_liked else DISLIKED_STARS
    return EVENT_STARS.get(event_of(text))
