from html import escape

import pytest

OUTLET = "Saltmarsh Gazette"
STORIES = {
    "Pennywort Foods recalls its soup": [
        "Pennywort Foods recalled its soup on Monday.",
        "Okafor: no one is ill.",
    ],
    "Dockers end their strike": ["Dockers went back to work on Friday.", "The union had won its case."],
    "Kestrel Air adds a route": ["Kestrel Air will fly to Lagos from May.", "Tickets go on sale soon."],
}
DAY = "March 6, 2026"

LAYOUTS = {
    "nexis": (
        "Download Request: Selected Items: 1-3\n\n",
        "    {number} of 3 DOCUMENTS\n\n    {outlet}\n\n    {day} Friday\n    Final Edition\n\n{title}\n\n"
        "BYLINE: Ada Okafor\n\nLENGTH: 14 words\n\n{text}\n\nLOAD-DATE: March 9, 2026\n\n"
        "LANGUAGE: ENGLISH\n\n    Copyright 2026 Saltmarsh Ltd\n\n",
    ),
    "nexis-uni": (
        "Date and Time: March 9, 2026\nJob Number: 1\n\nDocuments (3)\n\n",
        "{title}\n{outlet}\n{day} Friday\n\nCopyright 2026 Saltmarsh Ltd\nSection: NEWS\nLength: 14 words\n\n"
        "Body\n\n{text}\n\nLoad-Date: March 9, 2026\n\nEnd of Document\n\n",
    ),
    "factiva": (
        "",
        "Business\n{title}\n\nBy Ada Okafor\n14 words\n6 March 2026\n{outlet}\nSALGAZ\nEnglish\n"
        "(c) 2026 Saltmarsh Ltd\n\n{text}\n\nDocument SALGAZ0020260306em360000{number}\n\n",
    ),
    "proquest": (
        "",
        "______\n\nDocument {number} of 3\n\n{title}\n\nAuthor: Okafor, Ada\n\nAbstract: In brief.\n\n"
        "Full text: {text}\n\nSubject: Food\n\nTitle: {title}\n\nPublication title: {outlet}\n\n"
        "Publication date: Mar 6, 2026\n\n",
    ),
    "labels": ("", "Title: {title}\nSource: {outlet}\nDate: {day}\n\n{text}\n\n"),
    "rules": ("Press review\n==========\n", "{title}\n{outlet} | {day}\n\n{text}\n\n==========\n"),
}


def export(layout, cover=""):
    return cover + "".join(
        layout.format(number=number, title=title, text="\n\n".join(text), outlet=OUTLET, day=DAY)
        for number, (title, text) in enumerate(STORIES.items(), start=1)
    )


def as_page(text):
    paragraphs = (escape(paragraph).replace("\n", "<br>") for paragraph in text.split("\n\n"))
    return f"<html><body>{''.join(f'<p>{paragraph}</p>' for paragraph in paragraphs)}</body></html>"


def assert_whole(articles):
    assert [(each.title, each.text.split("\n\n")) for each in articles] == list(STORIES.items())
    assert {(each.source, str(each.published)[:10]) for each in articles} == {(OUTLET, "2026-03-06")}


@pytest.mark.parametrize(("cover", "layout"), LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("name", ["export.txt", "export.html"])
def test_an_archives_export_is_split_into_its_articles(read, name, cover, layout):
    content = export(layout, cover)
    articles, problems = read(name, as_page(content) if "html" in name else content.replace("\n", "\r\n"))
    assert problems == []
    assert_whole(articles)


@pytest.mark.parametrize("frame", ["<article>{}</article>", "<div>{}</div><hr>"])
def test_a_page_of_several_articles_is_split(read, frame):
    parts = (
        frame.format(f"<h2>{title}</h2><p>{OUTLET} | {DAY}</p><p>{first}</p><p>{second}</p>")
        for title, (first, second) in STORIES.items()
    )
    assert_whole(read("clippings.html", f"<html><body>{''.join(parts)}</body></html>")[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", export("{title}\n{day}\n{text}\n\n\n")),
        ("a.txt", export("{title}\n\n{text}\n\n----------\n")),
        ("a.txt", export("{title}\n\nBYLINE: Ada Okafor\n\n{text}\n\n")),
        ("a.txt", export("{number} of 3 DOCUMENTS\n\n{title}\n\n{text}\n\n")),
        ("a.html", export("<html><body><h1>{title}</h1><p>{text}</p></body></html>")),
        ("a.html", f"<html><body>{export('<h2>{title}</h2><p>{day}</p><p>{text}</p>')}</body></html>"),
    ],
    ids=range(6),
)
def test_an_export_in_an_unknown_layout_is_refused_and_not_ranked_as_one(read, name, content):
    [], [problem] = read(name, content)
    assert "save each as a file of its own" in problem


@pytest.mark.parametrize(
    "body",
    [
        "The soup was recalled.\n\n* * *\n\nShops sent it.\n\n-----\n\nAbout Pennywort\n\nIt makes soup.",
        f"{DAY}\n\nIt was recalled.\n\nMarch 7, 2026\n\nShops sent it.\n\nMarch 8, 2026\n\nAll is well.",
        "OKAFOR: The soup was recalled.\n\nHOST: Why?\n\nOKAFOR: It was too salty.",
    ],
    ids=["press-release", "timeline", "interview"],
)
def test_one_article_in_parts_stays_one(read, body):
    [article], _ = read("a.txt", f"Pennywort recalls its soup\n\n{body}")
    assert article.text == body
