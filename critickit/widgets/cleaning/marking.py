"""Cells as a reader must see them: with their spaces shown, and their differences marked."""

import re
from typing import Any

from rapidfuzz.distance import Indel

from critickit.data.cells import cell_text
from critickit.data.formatting import value_text
from critickit.widgets.cleaning.protocol import Piece

#: How many letters of a long shared stretch are kept beside each difference.
CONTEXT = 14
#: A text of no more letters than this is shown whole.
SHORT = 18
#: Texts that share less than this are different values, and not two spellings of one.
LEAST_SHARED = 0.5
MOST_LETTERS = 2000
_SIGNS = {" ": "␣", "\t": "⇥", "\n": "↵", "\r": "␍"}
_UNSEEN_SPACES = re.compile(r"\A +| +\Z| {2,}")


def spelt_out(value: Any) -> str:
    """A cell's text, with a sign for each character that would not be seen. A gap is "".

    >>> spelt_out(" New  York\\u00a0"), spelt_out("New York"), spelt_out("")
    ('␣New␣␣York⟨U+00A0⟩', 'New York', '⟨empty⟩')
    """
    if not isinstance(value, str):
        return value_text(value) if isinstance(value, float) else cell_text(value)
    text = _UNSEEN_SPACES.sub(lambda run: _SIGNS[" "] * len(run[0]), value)
    return (text if text.isprintable() else "".join(map(_sign, text))) or "⟨empty⟩"


def marked(old: Any, new: Any, context: int = CONTEXT) -> tuple[list[Piece], list[Piece]]:
    """Diff two values into marked pieces. Of two spellings, only the differing letters are marked.

    >>> marked("Leeds ", "Leeds")
    ([('Leeds', False), ('␣', True)], [('Leeds', False)])
    """
    before, after = spelt_out(old)[:MOST_LETTERS], spelt_out(new)[:MOST_LETTERS]
    if not isinstance(old, str) or Indel.normalized_similarity(before, after) < LEAST_SHARED:
        return [(before, True)] * bool(before), [(after, True)] * bool(after)
    context = context if len(before) > SHORT else SHORT
    left, right, edits = list[Piece](), list[Piece](), Indel.opcodes(before, after)
    for place, edit in enumerate(edits):
        if edit.tag == "equal":
            shared = _elided(before[edit.src_start : edit.src_end], place, len(edits), context)
            left.append((shared, False))
            right.append((shared, False))
        elif edit.tag == "delete":
            left.append(_differing(before[edit.src_start : edit.src_end]))
        else:
            right.append(_differing(after[edit.dest_start : edit.dest_end]))
    return left, right


def _differing(text: str) -> Piece:
    return _SIGNS[" "] * len(text) if text.isspace() else text, True


def _sign(character: str) -> str:
    if character.isprintable():
        return character
    return _SIGNS.get(character, f"⟨U+{ord(character):04X}⟩")


def _elided(shared: str, place: int, count: int, context: int) -> str:
    head = shared[:context] if place > 0 or count == 1 else ""
    tail = shared[-context:] if place < count - 1 else ""
    return shared if len(shared) <= 2 * context else f"{head}…{tail}"
