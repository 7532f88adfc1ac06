"""How compile_knowledge.py writes rows and tables."""

import re

from pipeline.identity.builtin import DATA, read_entries

COMPILED = DATA / "compiled"
WRITTEN = read_entries(sorted((DATA / "written").glob("*.txt")))


def row(fame, names, **cells):
    tagged = [f"{tag}={value}" for tag, value in cells.items() if value]
    return " | ".join([f"{fame:g} {'; '.join(dict.fromkeys(names))}", *tagged])


def write_table(name, source, rows):
    """`rows` are (kind, country, row)."""
    lines, header = [f"# Compiled by recipe/compile_knowledge.py from {source}."], None
    for kind, country, text in sorted(rows):
        if header != (header := f"@ {kind} {country}"):
            lines.append(header)
        lines.append(text)
    (COMPILED / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def is_plain(name):
    return bool(re.fullmatch(r"[A-Za-zÀ-ž][A-Za-zÀ-ž0-9 .'’&-]+", name))
