"""The manual's links and commands, which go stale without anyone's noticing."""

import re
import shlex

import pytest
import typer

from streamer.cli.main import app
from tests.programs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_every_command_and_flag_exists(page):
    shell = "\n".join(code for language, code in CODE_BLOCK.findall(page.read_text()) if language == "sh")
    lines = re.findall(r"^newsrank ([^|\n]+)", shell, re.M) + re.findall(r"`newsrank ([^`]+)`", prose(page))
    root = typer.main.get_command(app)
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while words and hasattr(command, "commands") and words[0][0].islower():
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line
