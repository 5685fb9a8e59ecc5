"""Titles as catalogues spell them, and the normal form in which titles are compared."""

import re
import unicodedata

# Model-written: famous films that MovieLens listed before they had a name.
WORKING_TITLES = {
    ("Avengers: Infinity War - Part I", 2018): "Avengers: Infinity War",
    ("Avengers: Infinity War - Part II", 2019): "Avengers: Endgame",
    ("Untitled Spider-Man Reboot", 2017): "Spider-Man: Homecoming",
    ("Fantastic Beasts and Where to Find Them 2", 2018): "Fantastic Beasts: The Crimes of Grindelwald",
    ("Guardians of the Galaxy 2", 2017): "Guardians of the Galaxy Vol. 2",
    ("Insidious: Chapter 4", 2018): "Insidious: The Last Key",
    ("Wreck-It Ralph 2", 2018): "Ralph Breaks the Internet",
    ("How to Train Your Dragon 3", 2019): "How to Train Your Dragon: The Hidden World",
}

ARTICLES = "The|An?|L[aeo]s?|L'|El|Il|Gli|Der|Das|De[nt]|Het|Un[aeo]?|Eine?|Een|Ett|Os|Uma?|Az"
# These are also words that end titles, as in "Die, Mommie, Die", so they move only past a lone comma.
DOUBTFUL_ARTICLES = "Die|De|En|I|O|As"
TRAILING_ARTICLE = re.compile(rf"(?:(.+?), ({ARTICLES})|([^,]+), ({DOUBTFUL_ARTICLES}))(: .*)?")
YEAR = re.compile(r"\s*\(\s*((?:18|19|20)\d\d)\s*(?:[-–]\s*\d{0,4})?\)+$")
LONGEST_YEAR = 24  # characters at a title's end that are searched, which bounds the pattern's time
LAST_BRACKETS = re.compile(r"(.*\S)\s+\(((?:[^()]|\([^()]*\))+)\)")
AKA = re.compile(r"^a\.?k\.?a\.? ", re.IGNORECASE)

NUMBERS = {
    word: str(number)
    for names in (
        "one two three four five six seven eight nine ten eleven twelve thirteen",
        "_ ii iii iv v vi vii viii ix",
    )
    for number, word in enumerate(names.split(), 1)
}
SPELLINGS = NUMBERS | {"volume": "vol", "pt": "part", "versus": "vs", "doctor": "dr", "mister": "mr", "saint": "st"}
LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
ACCENTS = re.compile("[\u0300-\u036f’‘ʼ]")
FORMULA = re.compile(r"['\s]*[=+@-]")
WORD = re.compile(r"[^\W_]+")


def split_year(text: str) -> tuple[str, int | None]:
    """Part "Heat (1995)" into its title and year."""
    text = text.strip()
    found = text.endswith(")") and YEAR.search(text[-LONGEST_YEAR:])
    if found and len(found[0]) < len(text):
        return text[: -len(found[0])], int(found[1])
    return text, None


def natural(title: str) -> str:
    """Turn "Usual Suspects, The" into "The Usual Suspects"."""
    found = ", " in title and TRAILING_ARTICLE.fullmatch(title)
    if not found:
        return title
    article = found[2] or found[4]
    space = "" if article == "L'" else " "
    return f"{article}{space}{found[1] or found[3]}{found[5] or ''}"


def parse(raw: str) -> tuple[str, int | None, list[str]]:
    """The title, year and other titles in "Seven (a.k.a. Se7en) (1995)"."""
    title, year = split_year(raw)
    akas: list[str] = []
    while title.endswith(")") and (found := LAST_BRACKETS.fullmatch(title)):
        title = found[1]
        akas.insert(0, natural(AKA.sub("", found[2].strip())))
    title = natural(title)
    if year and (real := WORKING_TITLES.get((title, year))):
        return real, year, [title, *akas]
    return title, year, akas


def words(title: str) -> list[str]:
    """A title's words without case, accents or punctuation, with numbers as digits."""
    text = natural(title).casefold()
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("³", " 3").replace("²", " 2")))
        text = text.casefold().translate(LETTERS)
    text = text.replace("'", "").replace("&", " and ").replace(" + ", " and ")
    return [SPELLINGS.get(word, word) for word in WORD.findall(text)]


def bare(words: list[str]) -> list[str]:
    """Without a leading English article."""
    return words[1:] if len(words) > 1 and words[0] in ("the", "a", "an") else words


def key(title: str, its_words: list[str] | None = None) -> str:
    """Equal for "The Amazing Spider-Man 2" and "amazing spiderman II". The title comes without its year."""
    return "".join(bare(its_words or words(title))) or title.strip()


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def as_before(cell: str) -> str:
    """The inverse of `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
