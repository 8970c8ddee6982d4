"""What was found, as plain sentences that can be set as Markdown or as a page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# What could begin markup within a word: emphasis, code, links, HTML, entities, tables, formulas,
# headings and addresses. Signs that are harmless where they stand are left, for those who print.
_MARKUP = re.compile(
    r"[`*\[\]|~$@^]|<(?=.)|&(?=#?\w)|^#|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
)
_BLOCK_MARK = re.compile(r"^(\d*)((?<!\d)[-+=>]|(?<=\d)[.)](?= |$))")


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
    """Escape text for Markdown, with backslashes or else by setting a word as code.

    Jupyter looks for formulas after Markdown has taken the backslashes away, anywhere but in code.
    So that is where a word goes if it has a backslash of its own, or one of several dollar signs.
    """
    formula_signs = {"\\", "$"} if text.count("$") > 1 else {"\\"}
    words = [
        _as_code(word) if formula_signs & set(word) else _MARKUP.sub(r"\\\g<0>", word)
        for word in text.split()
    ]
    return _BLOCK_MARK.sub(r"\1\\\2", " ".join(words))


def _as_code(word: str) -> str:
    longest = max(map(len, re.findall("`+", word)), default=0)
    fence, padding = "`" * (longest + 1), " " * bool(longest)
    return fence + padding + word + padding + fence
