"""What was found, as plain sentences that can be set as Markdown or as a page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Whatever could begin markup: emphasis, code, links, HTML, entities, tables, formulas, addresses.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$@^{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)((?<!\d)[-+=]|(?<=\d)[.)](?= |$))")


@dataclass(frozen=True)
class Section:
    """A heading, a paragraph and a list. Every string is plain text, and may be empty."""

    heading: str
    text: str
    items: tuple[str, ...] = ()


def markdown(sections: Iterable[Section]) -> str:
    blocks = []
    for section in sections:
        blocks.append(section.heading and f"## {_escaped(section.heading)}")
        blocks.append(_escaped(section.text))
        blocks.append("\n".join(f"- {_escaped(item)}" for item in section.items))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escaped(text: str) -> str:
    """By character references: Jupyter would take a bracket after a backslash for a formula."""
    line = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
    return _LIST_MARK.sub(lambda match: f"{match[1]}&#{ord(match[2])};", line)
