"""The headings under which people keep each field, as `layout.plain` gives them, the likeliest first."""

import re

# A person's own rating. Beside one of these, a plain `rating` is the public's.
OWN_RATING = "yourrating yourated myrating userrating personalrating ownrating yourscore myscore mystars yourstars"
FILM_IDS = "movieid filmid itemid showid titleid productid contentid videoid assetid mediaid programid programmeid"
PROFILES = "profileid profile profilename"  # these may be numbered afresh in each account

_HEADINGS = {
    "user": f"userid user customerid customer personid {PROFILES} memberid accountid visitorid viewerid viewer "
    "username uid critic reviewer person member clientid client subscriberid subscriber reviewerid raterid rater "
    "visitor",
    "account": "accountid account householdid household subscriptionid tenantid tenant",
    "id": f"{FILM_IDS} id sku item",
    "title": "title movietitle filmtitle primarytitle seriestitle moviename filmname titlename showtitle movie film "
    "name originaltitle englishtitle films movies titles titel titre titolo titulo título tytuł",
    "aka": "aka originaltitle alternativetitle original",
    "year": "year releaseyear releasedyear startyear titleyear movieyear yearreleased releasedate released release "
    "jahr année año anno",
    "genres": "genres genre listedin categories category",
    "director": "director directors directorname directedby",
    "crew": "crew",
    "cast": "cast actors actor starring stars",
    "keywords": "keywords keyword plotkeywords",
    "tags": "tags tag",
    "languages": "languages language spokenlanguages originallanguage",
    "countries": "countries country productioncountries productioncountry countryoforigin origincountry",
    "overview": "overview plot description synopsis summary plotsummary storyline",
    "tagline": "tagline",
    "series": "belongstocollection belongstocollectionname collection franchise series",
    "certificate": "certificate certification contentrating mpaa mpaarating agerating rated",
    "suits": "suits suitablefor suitability audience targetaudience agegroup",
    "imdb": "imdbid imdb tconst const imdburl imdblink idsimdb movieidsimdb",
    "tmdb": "tmdbid tmdb idstmdb movieidstmdb",
    "url": "url link movieurl filmurl pageurl permalink",
    "poster": "poster posterurl posterpath posterlink",
    "runtime": "runtime runtimeminutes runtimemins runtimemin duration minutes length",
    "votes": "votes votecount numvotes noofvotes imdbvotes globalratingcount ratingcount numratings",
    "rating": f"{OWN_RATING} rating stars score starrating ratingvalue bewertung userscore",
    "average": "voteaverage imdbrating imdbscore averagerating avgrating meanrating globalrating tmdbrating "
    "communityrating publicrating audiencerating",
    "liked": "liked like isliked thumbs thumb thumbsup thumbup enjoyed likes",
    "favourite": "favorite favourite isfavorite isfavourite favorited favourited fav loved",
    "disliked": "disliked dislike isdisliked thumbsdown",
    "event": "eventtype event eventname actiontype action interactiontype interaction behavior behaviour behaviortype "
    "watchstatus activity activitytype status state kind type list shelf category",
    "seen": "seen watched viewed iswatched haswatched completed iscompleted finished isfinished",
    "watchlist": "watchlist onwatchlist inwatchlist towatch wanttosee wanttowatch",
    "progress": "percentwatched watchedpercent watchpercent watchedpercentage watchpercentage percentagewatched "
    "pctwatched watchedpct watchpct percentviewed percentcomplete percentcompleted completionpercent completionpct "
    "progresspercent progresspct completionrate completionratio completion watchratio watchedratio fractionwatched "
    "watchedfraction progress percent pct watched viewed completed",
    "viewing": "minuteswatched watchedminutes watchminutes watchtimeminutes watchdurationminutes minutesviewed "
    "secondswatched watchedseconds watchseconds watchtimeseconds watchdurationseconds secondsviewed",
    "rated_at": "ratedat daterated ratedon ratingdate rateddate rated",
    "watched_at": "watcheddate datewatched watchedat lastwatchedat watchedon dateseen viewedat watchdate viewdate "
    "lastwatched starttime startedat watched seen",
    "time": "timestamp datetime date time createdat created eventtime eventdate ts listedat datum",
    "clock": "time timeofday",
    "plays": "plays playcount views viewcount count quantity",
    "type": "type titletype mediatype contenttype itemtype kind",
    "episode": "episodenumber seasonnumber lastepwatched",
    "review": "review reviewtext reviewcontent reviewbody reviews",
}
HEADINGS = {field: headings.split() for field, headings in _HEADINGS.items()}

FILM_KEYS = ("id", "imdb", "tmdb", "title")  # what can name a film, the surest first
OPINIONS = ("rating", "liked", "favourite", "disliked", "event", "seen", "watchlist", "progress", "viewing")
TIMES = ("time", "rated_at", "watched_at")
# Fields that say what a person did, and nothing of the film.
OF_A_PERSON = ("user", "account", *OPINIONS, *TIMES, "clock", "plays", "review")
# In a log these headings are the viewing's or the viewer's, and not the film's.
NOT_THE_FILMS = (
    "duration minutes length language languages description summary url link category rated collection country "
    "countries audience agegroup"
)
# Columns that make up one list between them, in this order.
JOINED = {"cast": r"(star|actor)\d(name)?", "genres": r"genre\d", "languages": "originallanguage"}
# Under other headings, a column is one of events only if its cells are.
ALWAYS_EVENTS = re.compile(r"(event|action|interaction|behaviou?r)(type|name)?|watchstatus")
# As in "Rating (out of 10)".
RATING_WITH_TOP = re.compile(r"(?:my|your|user)?(?:rating|stars|score|bewertung)(?:stars|outof|of)?\d*?(5|10|20|100)")
OUT_OF_TEN = ("voteaverage", "imdbrating", "imdbscore")
SOUNDS_LIKE_AN_OPINION = re.compile(
    r"rating|rated|^rate$|score|stars|like|thumb|^vote$|grade|^marks?$|feedback|opinion|verdict|sentiment|reaction"
    r"|prefer|recommend|enjoy|^label$|^value$|^note$|^nota$|^voto$|wertung|ocena|betyg|percent|pct|progress|complet"
)
SOUNDS_LIKE_A_VERDICT = re.compile(r"rating|grade|feedback|opinion|verdict|sentiment|reaction|thumb|liked")  # in words
SOUNDS_LIKE_A_PERSON = re.compile(
    r"(user|cust|customer|client|viewer|watcher|member|person|account|acct|shopper|patron|guest|subscriber|profile)"
    r"(id|no|nr|num|number|ref|key|code|name|hash|uuid|email)?|who|whose|login|(rated|watched|seen)by"
)
# Small numbers that are no opinions.
COUNTS_SOMETHING_ELSE = re.compile(
    r"^_|unnamed|id$|^(row|line|no|nr|num|number|n)$|index|rank|position|order|season|episode|disc|day|week|month|hour|age"
    r"|price|cost|amount|count|times|rewatch|device|platform|version|fold|split|group|region|screen|priority|time"
    r"|duration|minutes|length"
)
