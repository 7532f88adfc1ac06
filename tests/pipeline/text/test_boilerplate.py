import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text.boilerplate import find_boilerplate, find_title_boilerplate

STORY = "Ships are back in Lagos."


def story_of(text):
    hidden = {place for start, end in find_boilerplate(text) for place in range(start, end)}
    return "".join(character for place, character in enumerate(text) if place not in hidden).strip(" \r\n().")


@pytest.mark.parametrize(
    "opening",
    [
        "NAIROBI (Reuters) - ",
        "Nairobi/Cape Town, March 3 (Reuters) - ",
        "NEW YORK (AP) — ",
        "DES MOINES, Iowa — ",
        "WASHINGTON -- ",
        "(CNN)",
        "New York CNN Business — ",
        "OSLO, March 3, 2026 /PRNewswire/ -- ",
        "OSLO--(BUSINESS WIRE)--",
        "Atlanta (CNN) ",
        "(Bloomberg) -- ",
        "By Jo Lin and Ravi de Souza\r\n",
        "By Jo Lin, transport correspondent\n",
        "Friday, January 4, 2019 \n\n",
        "Photo: Jo Lin for The Coastal Post\n",
        "Jo Lin/AFP/Getty Images\n",
        "(AP Photo/Jo Lin) ",
        "Getty Images\n",
        "RELATED: Kenya opens a port\n",
    ],
)
def test_what_stands_before_the_story_is_found(opening):
    assert story_of(opening + STORY) == STORY[:-1]


@pytest.mark.parametrize(
    "closing",
    [
        "Follow us on Twitter and Facebook.",
        "Follow Jo Lin at @jolin",
        "(Reporting by Jo Lin; Editing by Ravi Rao)",
        "The Associated Press contributed to this report.",
        "© 2026 Coastal Post Ltd",
        "Sign up for the Coastal Post newsletter.",
        "(Photo by Jo Lin/Getty Images)",
    ],
)
def test_what_stands_after_the_story_is_found(closing):
    assert story_of(f"{STORY}\n{closing}") == STORY[:-1]


@pytest.mark.parametrize(
    "sentence",
    [
        "Getty Images sued a rival on Monday",
        "Reuters reported that Facebook will follow Twitter",
        "By Friday, Nigeria had reopened the port",
        "The World Health Organization (WHO) said so",
        "NATO-led forces left",
        "The photo of Ada Okafor won a prize",
        "Like many users on Twitter, Okafor was angry",
        "A Reuters/Ipsos poll put Okafor ahead",
    ],
)
def test_a_story_about_the_same_words_is_left_alone(sentence):
    assert list(find_boilerplate(sentence)) == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("RPT-UPDATE 2-Norvik buys a port", ["RPT-UPDATE 2-"]),
        ("Norvik (NYSE: NRV) buys a port | Coastal Post", [" | Coastal Post", "(NYSE: NRV)"]),
        ("Opinion | Norvik should buy a port", []),
    ],
)
def test_what_stands_around_a_headline_is_found(title, expected):
    assert [title[start:end] for start, end in find_title_boilerplate(title)] == expected


@settings(derandomize=True)
@given(
    st.lists(st.sampled_from(["By ", "Jo ", "OSLO ", "(AP) ", "- ", "\n", "/", "Photo: ", "😀"])).map("".join)
)
def test_every_stretch_lies_within_the_text(text):
    assert all(0 <= start < end <= len(text) for start, end in find_boilerplate(text))
