"""Languages by code, by English name and by their own name."""

from functools import cache

# An ISO 639-1 code, then its names.
NAMES = """
af afrikaans; am amharic; ar arabic ara العربية; az azerbaijani azərbaycan; be belarusian; bg bulgarian български_език;
bm bambara; bn bengali bangla বাংলা; bo tibetan; bs bosnian bosanski; ca catalan català; cs czech český čeština;
cy welsh cymraeg; da danish dan dansk; de german ger deu deutsch; el greek ελληνικά; en english eng; eo esperanto;
es spanish spa español espanol; et estonian eesti; eu basque euskera; fa persian farsi فارسی; fi finnish fin suomi;
fr french fre fra français francais; ga irish gaeilge; gd gaelic; gl galician galego; gu gujarati; ha hausa;
he hebrew heb עִבְרִית עברית; hi hindi hin हिन्दी; hr croatian hrvatski; hu hungarian magyar; hy armenian;
id indonesian bahasa_indonesia; is icelandic íslenska; it italian ita italiano; iu inuktitut; ja japanese jpn 日本語;
ka georgian ქართული; kk kazakh; km khmer; kn kannada; ko korean kor 한국어/조선말 한국어; ku kurdish; la latin;
lt lithuanian; lv latvian latviešu; mi maori; mk macedonian; ml malayalam; mn mongolian; mr marathi;
ms malay bahasa_melayu; mt maltese malti; ne nepali; nl dutch nld flemish nederlands; no norwegian nor nb norsk bokmål;
pa punjabi ਪੰਜਾਬੀ; pl polish pol polski; ps pashto; pt portuguese por português; qu quechua; ro romanian română;
ru russian rus русский pусский; sh serbo-croatian; si sinhala සිංහල; sk slovak slovenčina; sl slovenian slovenščina;
so somali; sq albanian shqip; sr serbian srpski; sv swedish swe svenska; sw swahili kiswahili; ta tamil தமிழ்;
te telugu తెలుగు; th thai ภาษาไทย; tl tagalog filipino; tr turkish tur türkçe; uk ukrainian українська український;
ur urdu اردو; vi vietnamese tiếng_việt; wo wolof; xh xhosa; yi yiddish; yo yoruba; zu zulu isizulu;
zh chinese zho chi mandarin cantonese cn 中文 普通话 广州话_/_廣州話
"""


@cache
def _codes() -> dict[str, str]:
    return {name.replace("_", " "): names[0] for names in map(str.split, NAMES.split(";")) for name in names}


def language_code(name_or_code: str) -> str | None:
    """`fr` for "French", "français", "FR" or "fr-CA"; None for what is no known language."""
    name = name_or_code.strip().lower()
    if name[2:3] in ("-", "_"):
        name = name[:2]
    is_code = len(name) == 2 and name.isascii() and name.isalpha() and name != "xx"
    return _codes().get(name, name if is_code else None)
