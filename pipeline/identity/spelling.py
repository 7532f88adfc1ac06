"""What makes no difference to a name: case, accents, punctuation, articles, titles and legal forms."""

import re
from functools import lru_cache

from anyascii import anyascii
from cleanco.clean import get_unique_terms

# Bounded, because a stream brings new names for ever.
CACHE_SIZE = 16_384
_LONGEST_NAME = 200
_LONGEST_KEY = 100

_DETERMINER = re.compile(
    r"(?:the|an?|this|that|these|those|his|her|its|their|our|my|your) (?:The )?(?=.)", re.IGNORECASE
)
_EDGES = " \"'“”‘’,;:-–—"
_SILENT = re.compile(r"'s\b|[.']")
_WORD = re.compile(r"[a-z0-9]+(?:\+\+?|#)?")
_VARIANTS = {"organisation": "organization", "centre": "center", "saint": "st", "mount": "mt"}

_OFFICE = (
    "mr mrs ms miss mx dr doctor prof professor sir dame rev reverend father imam rabbi bishop archbishop "
    "cardinal ayatollah president president-elect vice-president premier minister chancellor secretary "
    "secretary-general senator sen representative rep congressman congresswoman speaker governor gov mayor "
    "ambassador envoy judge justice attorney prosecutor sheriff officer detective inspector commissioner "
    "general gen admiral adm colonel col maj captain capt lieutenant lt sergeant sgt commander chief "
    "chairman chairwoman chair ceo cfo director executive founder co-founder leader spokesman spokeswoman "
    "spokesperson coach manager candidate nominee"
)
# Alone with one name, these tell "Prince Harry" from any other Harry.
_RANK = "king queen prince princess pope emperor sultan sheikh lord lady baroness"
_TITLE = re.compile(
    rf"(?:.* )?(?:(?:{_OFFICE.replace(' ', '|')})\.?(?: of (?:the )?\w+)?,? (?=\S)"
    rf"|(?:{_RANK.replace(' ', '|')}) (?=\S+ \S))(?![JS]r\b)",
    re.IGNORECASE,
)
_TITLE_WORDS = frozenset(f"{_OFFICE} {_RANK}".split())
_HONOURS = re.compile(r",? (?:MP|MEP|QC|KC|OBE|MBE|CBE|Ph\.?D\.?|M\.D\.)$")
_ONE_MIDDLE_INITIAL = re.compile(r"^(\w{2,}) [A-Z]\.? (?=\w{2})")

# A last word that makes an organization of any name, whatever the model took it for.
_ORGANIZATION_ENDINGS = frozenset(
    "inc corp corporation ltd llc plc gmbh company group holdings partners industries technologies systems "  # noqa: SIM905
    "airlines airways shipping logistics motors foods pharmaceuticals insurance securities capital "
    "association federation foundation institute council commission committee agency authority "
    "ministry".split()
)
# Most two-letter forms are something else in English news: "Reform UK", "the Scottish FA".
_SHORT_FORMS = frozenset({"ab", "ag", "as", "bv", "co", "kg", "kk", "lp", "nv", "oy", "sa", "se"})
_NOT_FORMS = frozenset({"cio", "private", "sas", "unlimited", "vat"})
_MOST_FORM_WORDS = 4
_PREFIXES = {"us": "united-states", "uk": "united-kingdom", "un": "united-nations", "eu": "european-union"}
_MINOR_WORDS = frozenset({"of", "the", "and", "for", "on", "in", "to", "de"})

# The ways in which one sound of another script is written in ours.
_ARABIC_ARTICLE = re.compile(r"\b[ae]l-")
_DIGRAPHS = re.compile("kh|gh|dh|ph|ou|oo|ee|x")
_SINGLE = {"kh": "h", "gh": "g", "dh": "d", "ph": "f", "ou": "u", "oo": "u", "ee": "i", "x": "ks"}
_ALIKE = str.maketrans("yjoeqw", "iiuakv")
_DOUBLED = re.compile(r"(.)(?=\1)")


@lru_cache(CACHE_SIZE)
def bare(text: str) -> str:
    """`the  Bank of Japan's` is `Bank of Japan`."""
    if text.isalpha():
        return text[:_LONGEST_NAME]
    name = " ".join(text[:_LONGEST_NAME].split()).strip(_EDGES)
    if determiner := _DETERMINER.match(name):
        name = name[determiner.end() :]
    return (name[:-2] if name.endswith(("'s", "’s")) else name).strip(_EDGES)


@lru_cache(CACHE_SIZE)
def key_of(name: str) -> str:
    """`Côte d’Ivoire` is `cote-divoire`, and `U.S.` is `us`."""
    plain = (name if name.isascii() else anyascii(name)).lower()
    words = plain.split()
    if not "".join(words).isalnum():
        words = _WORD.findall(_SILENT.sub("", plain).replace("&", " and "))
    return "-".join(map(_VARIANTS.get, words, words))[:_LONGEST_KEY]


def is_abbreviation(name: str) -> bool:
    """`NATO`, `U.N.` and `BRK.B`, but not a longer word in capitals."""
    return name.isupper() and 0 < sum(map(str.isalnum, name)) <= 6 and " " not in name


@lru_cache(CACHE_SIZE)
def without_title(name: str) -> str:
    """`former Prime Minister Ada Okafor MP` is `Ada Okafor`."""
    if " " not in name:
        return name
    # The pattern is slow, and few names have any of its words.
    words = name.lower().replace(",", "").replace(".", "").split()
    if not _TITLE_WORDS.isdisjoint(words) and (title := _TITLE.match(name)):
        name = name[title.end() :]
    return name if name[-1].islower() else _HONOURS.sub("", name)


def person_key(name: str) -> str:
    """One middle initial is dropped. Two are there to tell George H. W. Bush from George Bush."""
    name = without_title(name)
    return key_of(_ONE_MIDDLE_INITIAL.sub(r"\1 ", name) if name.count(" ") > 1 else name)


_LEGAL_FORMS = _SHORT_FORMS | {
    form for term in get_unique_terms() if len(form := key_of(term)) > 2 and form not in _NOT_FORMS
}
_LAST_WORDS_OF_FORMS = frozenset(form.rpartition("-")[2] for form in _LEGAL_FORMS)


def is_plainly_an_organization(name: str) -> bool:
    """`Sumi Capital` is, and `the Kenyan capital` is not."""
    rest, _, last = key_of(name).rpartition("-")
    return last in _ORGANIZATION_ENDINGS and rest != "" and not name.endswith(" capital")


def without_legal_form(key: str) -> str:
    """`sumi-co-ltd` is `sumi`."""
    if key.rpartition("-")[2] not in _LAST_WORDS_OF_FORMS:
        return key
    words = key.split("-")
    for length in range(min(_MOST_FORM_WORDS, len(words) - 1), 0, -1):
        if "-".join(words[-length:]) in _LEGAL_FORMS:
            return without_legal_form("-".join(words[:-length]))
    return key


@lru_cache(CACHE_SIZE)
def organization_key(name: str) -> str:
    """`U.S. Steel Corp.` is `united-states-steel`."""
    key = key_of(name)
    first, _, rest = key.partition("-")
    if rest and first in _PREFIXES and name.split()[0].isupper():
        key = f"{_PREFIXES[first]}-{rest}"
    return without_legal_form(key)


@lru_cache(CACHE_SIZE)
def sound_of(key: str) -> str:
    """The same for most transliterations of a name: `zelensky`, `zelenskiy` and `zelenskyy`."""
    plain = _DIGRAPHS.sub(lambda pair: _SINGLE[pair[0]], _ARABIC_ARTICLE.sub("", key))
    return _DOUBLED.sub("", plain.translate(_ALIKE))


@lru_cache(CACHE_SIZE)
def initials_of(name: str) -> frozenset[str]:
    """With and without its minor words and its legal form."""
    key = key_of(name)
    if "-" not in key:
        return frozenset()
    spellings = [key.split("-"), without_legal_form(key).split("-")]
    spellings += [[word for word in words if word not in _MINOR_WORDS] for words in spellings]
    return frozenset("".join([word[:1] for word in words]) for words in spellings if len(words) > 1)


def spells(abbreviation: str, name: str) -> bool:
    return is_abbreviation(abbreviation) and key_of(abbreviation) in initials_of(name)


def abbreviates(short: str, long: str) -> bool:
    """Whether the letters of the one key come in order in the other, from its first."""
    letters = iter(long)
    return short[:1] == long[:1] and len(short) < len(long) and all(letter in letters for letter in short)
