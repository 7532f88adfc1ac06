"""Rule-based sentence boundaries."""

import re
from itertools import pairwise

Span = tuple[int, int]

_BOUNDARY = re.compile(r"""(?P<stop>[.!?…]["'”’)\]]{0,3})\s+|\n\s*""")
_SENTENCE_START = re.compile(r"""["'“‘(\[]{0,3}[^\Wa-z]""")
# "Gen. Okafor", "J. Smith", "U.S. Senate": a full stop that seldom ends a sentence.
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Sen|Rep|Gov|Gen|Lt|Col|Maj|Capt|Sgt|Adm|Rev|Hon|Jr|Sr|No|vs?"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)
_LONGEST_ABBREVIATION = 4
# Mail and wire copy is wrapped at about 70 to 130 columns. No heading or byline is taken to be this long.
_SHORTEST_WRAPPED_LINE = 50
_LONGEST_WRAPPED_LINE = 135
_LONG_LINE = re.compile(rf"^.{{{_LONGEST_WRAPPED_LINE}}}", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_FINAL_STOP = re.compile(r"""[.!?…]["'”’)\]]{0,3}\s*$""")


def split_sentences(text: str) -> list[Span]:
    """Each sentence's start and end, without the white space around it."""
    cuts = [0]
    for start, end in pairwise([0, *(match.end() for match in _BLANK_LINE.finditer(text)), len(text)]):
        is_wrapped = _is_wrapped(text, start, end)
        for boundary in _BOUNDARY.finditer(text, start, end):
            if is_wrapped and not boundary["stop"] and _is_full_line(text, cuts[-1], boundary.start()):
                continue
            if _ends_sentence(text, boundary, is_wrapped=is_wrapped):
                cuts.append(boundary.end())
        cuts.append(end)
    spans = (_strip(text, start, end) for start, end in pairwise(cuts))
    return [(start, end) for start, end in spans if start < end]


def _is_wrapped(text: str, start: int, end: int) -> bool:
    """Whether a block's lines may be prose that was broken to fit a width. A list has no final stop."""
    return not _LONG_LINE.search(text, start, end) and bool(
        _FINAL_STOP.search(text, max(start, end - 12), end)
    )


def _is_full_line(text: str, sentence_start: int, line_end: int) -> bool:
    """Or the rest of a sentence that has already run over one."""
    line_start = text.rfind("\n", 0, line_end) + 1
    return line_end - min(line_start, sentence_start) >= _SHORTEST_WRAPPED_LINE


def _ends_sentence(text: str, boundary: re.Match[str], *, is_wrapped: bool) -> bool:
    stop, at = boundary["stop"], boundary.start()
    if stop == "." and _ABBREVIATION.search(text, max(0, at - _LONGEST_ABBREVIATION), at):
        return "\n" in boundary[0] and not is_wrapped
    return bool(stop and "\n" in boundary[0]) or bool(_SENTENCE_START.match(text, boundary.end()))


def _strip(text: str, start: int, end: int) -> Span:
    stretch = text[start:end]
    return end - len(stretch.lstrip()), start + len(stretch.rstrip())
