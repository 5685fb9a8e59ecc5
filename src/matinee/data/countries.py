"""Countries by code and by English name."""

import re
from functools import cache
from unicodedata import normalize

# An ISO 3166-1 code, then its names.
NAMES = """
AE united_arab_emirates uae; AF afghanistan; AL albania; AM armenia; AO angola; AR argentina arg; AT austria aut;
AU australia aus; AZ azerbaijan; BA bosnia_and_herzegovina; BD bangladesh; BE belgium bel; BF burkina_faso; BG bulgaria;
BO bolivia; BR brazil brasil bra; BS bahamas; BT bhutan; BW botswana; BY belarus; CA canada can; CH switzerland che;
CI ivory_coast cote_d_ivoire; CL chile; CM cameroon; CN china chn; CO colombia; CR costa_rica; CU cuba; CY cyprus;
CZ czech_republic czechia czechoslovakia cze; DE germany west_germany east_germany deutschland deu ger; DK denmark dnk;
DO dominican_republic; DZ algeria; EC ecuador; EE estonia; EG egypt; ES spain espana esp; ET ethiopia; FI finland fin;
FR france fra; GB united_kingdom uk great_britain britain england scotland wales gbr; GE georgia; GH ghana; GR greece;
GT guatemala; HK hong_kong hkg; HR croatia; HT haiti; HU hungary hun; ID indonesia; IE ireland irl; IL israel isr;
IN india ind; IQ iraq; IR iran irn; IS iceland; IT italy italia ita; JM jamaica; JO jordan; JP japan jpn; KE kenya;
KG kyrgyzstan; KH cambodia; KP north_korea; KR south_korea korea republic_of_korea kor; KW kuwait; KZ kazakhstan;
LB lebanon; LI liechtenstein; LK sri_lanka; LT lithuania; LU luxembourg; LV latvia; MA morocco; MC monaco; MD moldova;
ME montenegro; MK north_macedonia macedonia; ML mali; MN mongolia; MR mauritania; MT malta; MX mexico mex; MY malaysia;
NA namibia; NG nigeria; NL netherlands holland nld; NO norway nor; NP nepal; NZ new_zealand nzl; PA panama; PE peru;
PH philippines; PK pakistan; PL poland pol; PR puerto_rico; PS palestine; PT portugal prt; PY paraguay; QA qatar;
RO romania; RS serbia; RU russia russian_federation rus; RW rwanda; SA saudi_arabia; SD sudan; SE sweden swe;
SG singapore; SI slovenia; SK slovakia; SN senegal; SU soviet_union ussr; SY syria; TD chad; TH thailand; TN tunisia;
TR turkey turkiye tur; TW taiwan twn; TZ tanzania; UA ukraine; UG uganda;
US united_states united_states_of_america usa america; UY uruguay; UZ uzbekistan; VE venezuela; VN vietnam viet_nam;
YU yugoslavia; ZA south_africa; ZW zimbabwe
"""


@cache
def _codes() -> dict[str, str]:
    return {name.replace("_", "").lower(): names[0] for names in map(str.split, NAMES.split(";")) for name in names}


def country_code(name_or_code: str) -> str:
    """`GB` for "United Kingdom", "U.K." or "gb". A name that is not known stays as it is."""
    letters = re.sub(r"^the |[^a-z]", "", normalize("NFKD", name_or_code.lower()))
    is_code = len(name_or_code) == 2 and name_or_code.isascii()
    return _codes().get(letters, name_or_code.upper() if is_code else name_or_code)
