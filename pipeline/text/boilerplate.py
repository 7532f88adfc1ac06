"""Finds what a publisher prints around a story: datelines, bylines, credits, tickers and promotions.

Names in these stretches are kept out of the ranking. Every repeat is bounded, so the search is linear.
"""

import re
from collections.abc import Iterator

from pipeline.text.tickers import find_tickers
from schemas.sentences import Span, split_sentences

_CAPITALISED = r"[A-ZÀ-Þ][\w.'’&-]{0,30}"
_PARTICLE = "(?:and|for|in|of|de|van|von|via|the|&)"
_NAMES = rf"{_CAPITALISED}(?:(?:,? | ?[/|] ?)(?:{_PARTICLE} ){{0,2}}{_CAPITALISED}){{0,15}}"
_PLACE = rf"{_CAPITALISED}(?:(?:,? |/)(?:{_CAPITALISED}|\d{{1,4}})){{0,7}}"
_CAPITAL_PLACE = rf"[A-ZÀ-Þ][A-ZÀ-Þ.'’]{{2,30}}(?:[ /-][A-ZÀ-Þ.'’]{{2,30}}){{0,4}}(?:, {_PLACE})?"
_AGENCY = rf"\({_CAPITALISED}(?:[ /]{_CAPITALISED}){{0,3}}\)"
_WIRE = r"[A-Z][A-Za-z]{1,15} ?(?:NEWS)?WIRE"
_LINE_END = r"[ \t]*(?=$|\r)"
_DASH = r" ?(?:[—–]|--|- )"
_CREDIT = r"(?:file )?(?:photo(?:graph)?s?|images?|pictures?|illustrations?|videos?|graphics?|credits?)"
_PICTURE_AGENCY = (
    r"(?:Getty(?: Images)?|AP(?: Photo| Images)?|REUTERS|Reuters|AFP|EPA(?:-EFE)?|Shutterstock|Alamy)"
)
_CREDITED = r"(?:[A-ZÀ-Þ][\w.'’-]{0,30} ){0,3}[A-ZÀ-Þ][\w'’-]{0,30}"

# Looked for at the start of each line.
_LINE_OPENING = re.compile(
    "|".join(
        [
            rf"{_PLACE}(?:, ?)?(?:{_DASH})? ?(?:/PRNewswire[\w-]{{0,12}}/|\({_WIRE}\)){_DASH}",
            rf"{_PLACE} {_AGENCY}{_DASH}",  # London (Reuters) -
            rf"{_CAPITAL_PLACE} {_AGENCY}",  # NEW YORK (AP)
            rf"{_CAPITAL_PLACE}{_DASH}",  # DES MOINES, Iowa —
            rf"(?:{_PLACE} )?CNN(?: Business)?{_DASH}",  # New York CNN Business —
            rf"(?:{_PLACE} )?\(CNN\w{{0,10}}\)",  # Atlanta (CNN)The storm
            rf"{_AGENCY}(?:{_DASH})?",  # (Bloomberg) --
            rf"(?:By|BY|Written by|Story by|Analysis by):? {_NAMES}"  # By Jo Lin, city editor
            r"(?:,? [\w ]{0,30}(?:correspondent|reporter|editor|writer))?[ \t]*(?=$|\||\r)",
            r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day, \w{3,9} \d{1,2}, \d{4}" + _LINE_END,
            r"(?i:read more|read also|also read|see also|related(?: \w{1,12})?|more|watch|sources?):.{0,300}",
            rf"(?i:{_CREDIT}(?: credits?)?(?::| by| courtesy)) .{{0,80}}$",
            r"(?:©|Copyright (?:©|\(c\)|\d{4})).{0,300}",
            rf"(?:{_PICTURE_AGENCY}|(?i:advertisement|story continued below|enlarge this image)){_LINE_END}",
        ]
    ),
    re.MULTILINE,
)

# Looked for only in a sentence that holds one of the cues, which is much cheaper than in all.
_CUE = re.compile(
    r"getty|photo|image|picture|credit|illustration|/|ing by|follow|subscribe|sign up|click|contributed"
    r"|reserved|like us|download|reached at|share this"
)
_WITHIN_SENTENCE = re.compile(
    "|".join(
        [
            rf"[(\[](?i:{_CREDIT}(?: credits?)?(?::| by| courtesy))[^)\]]{{0,120}}[)\]]",  # (Photo: Jo Lin)
            rf"\b(?=[A-Z])(?i:{_CREDIT}(?: credits?)?(?::| by| courtesy of)) {_NAMES}",  # Image: US Navy
            rf"\b(?:{_CREDITED} ?/ ?){{1,3}}{_PICTURE_AGENCY}\b(?:/{_CREDITED})?",  # Jo Lin/AFP
            rf"\b(?:AP Photo|REUTERS|AFP|Getty Images) ?/ ?{_CREDITED}",  # AP Photo/Jo Lin
            r"(?:\(|\bvia )Getty Images|Getty Images\)?$",
            r"^\(?(?:(?:Additional r|R)eporting|Writing|Editing) by .{0,300}",  # (Reporting by Jo Lin)
            r"(?i:^\W{0,3}(?:you can |please )?(?:follow|like us)\b.{0,80}(?:\bon (?:twitter|facebook"
            r"|instagram|x|tiktok|youtube|linkedin|threads|bluesky|telegram|social media)\b|@\w).{0,200})",
            r"(?i:^\W{0,3}(?:click here|sign up (?:for|to|here)|subscribe (?:to|now|here|for)"
            r"|download (?:our|the) .{0,30}app|share this (?:article|story))\b.{0,200})",
            r"(?i:^.{0,250}(?:contributed (?:to this (?:report|story|article)|reporting)|all rights reserved"
            r"|can be reached at \S{1,60}@).{0,100})",
        ]
    )
)

# A wire's slug before a headline, and the outlet or section after a bar.
_AROUND_HEADLINE = re.compile(
    r"^(?:(?:UPDATE|WRAPUP|CORRECTED|REFILE|RPT|EXCLUSIVE|BREAKING|BRIEF|FLASH|URGENT|ANALYSIS|FACTBOX|PREVIEW)"
    r"(?: \d{1,2})? ?[-–—:] ?){1,3}|(?<=[^|]{20}) \| [^|]{1,40}(?:\| [^|]{1,40})?$"
)


def find_title_boilerplate(title: str) -> Iterator[Span]:
    yield from (match.span() for match in _AROUND_HEADLINE.finditer(title))
    yield from ((ticker.start, ticker.end) for ticker in find_tickers(title))


def find_boilerplate(text: str) -> Iterator[Span]:
    """The stretches of an article's text that aren't its story. They may overlap."""
    yield from ((ticker.start, ticker.end) for ticker in find_tickers(text))
    for line in re.finditer(r"\S.*", text):
        if opening := _LINE_OPENING.match(text, line.start()):
            yield opening.span()
        if not _CUE.search(line[0].lower()):
            continue
        for start, end in split_sentences(line[0]):
            sentence, origin = line[0][start:end], line.start() + start
            if _CUE.search(sentence.lower()):
                for match in _WITHIN_SENTENCE.finditer(sentence):
                    yield origin + match.start(), origin + match.end()
