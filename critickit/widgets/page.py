"""A saved page: what was found in words, the widget's screens, and what the file contains."""

import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from string import Template

from critickit.charts.offline import built, document, fragment
from critickit.charts.theme import PALETTES
from critickit.prose import Section
from critickit.widgets.packets import Once, Packet, Screen

#: Compressed. In base64 and with its code, a page then stays under 10 MB.
MOST_BYTES = 6_800_000
#: The bytes that further steps may add, even if the first screen takes most of MOST_BYTES.
LEAST_ROOM = 3_000_000
MOST_STEPS = 201


@dataclass(frozen=True)
class Replay:
    """Steps 0 to ``last`` of a widget, of which the page opens on ``shown``."""

    screen_at: Callable[[int], Screen]
    last: int = 0
    shown: int = 0


class Recording:
    """The screens of as many evenly spread steps as fit in a page. Each packet is held once."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.screens: dict[int, Screen] = {}
        self._keys: dict[int, dict[str, str]] = {}
        self._shelf: dict[str, Packet] = {}
        self._bytes = 0
        self._add(replay.shown, float("inf"))
        limit = max(MOST_BYTES, self._bytes + LEAST_ROOM)
        for step in _coarse_to_fine(replay.last):
            if step not in self.screens and not self._add(step, limit):
                break

    def thinned(self) -> str:
        """A sentence on the steps that were left out, or "" if none were."""
        if len(self.screens) > self.replay.last:
            return ""
        kept = sum(step > 0 for step in self.screens)
        return (
            f"To keep the file small, it replays {kept:,} of the {self.replay.last:,} steps, "
            "spread over the history, and the slider skips the others. No row is left out of those."
        )

    def to_bytes(self, constants: Mapping[str, object]) -> bytes:
        """Serialise as JSON, a zero byte and the buffers, whose byte ranges the JSON gives."""
        buffers = bytearray()

        def place(buffer: bytes) -> list[int]:
            buffers.extend(buffer)
            return [len(buffers) - len(buffer), len(buffers)]

        screens = {"screens": self._keys, "shown": self.replay.shown}
        whole = {"constants": constants, "shelf": self._shelf, **screens}
        return json.dumps(whole, default=place).encode() + b"\0" + buffers

    def _add(self, step: int, limit: float) -> bool:
        screen = self.replay.screen_at(step)
        values = {name: Once(value) for name, value in screen.values().items()}
        needed = {key: packet for each in values.values() for key, packet in each.packets.items()}
        fresh = {key: packet for key, packet in needed.items() if key not in self._shelf}
        total = self._bytes + sum(map(_compressed_size, fresh.values()))
        if total > limit or len(self.screens) == MOST_STEPS:
            return False
        self._shelf |= fresh
        self._keys[step] = {name: each.key for name, each in values.items()}
        self.screens[step], self._bytes = screen, total
        return True


def _compressed_size(packet: Packet) -> int:
    parts = [json.dumps(packet["text"]).encode(), *packet["buffers"]]
    return sum(len(zlib.compress(part, 1)) for part in parts)


def _coarse_to_fine(last: int) -> Iterator[int]:
    """Yield the steps by bisection: the two ends, the middle, the quarters, and so on."""
    for halvings in range(last.bit_length() + 1):
        parts = 2**halvings
        yield from (last * part // parts for part in range(parts + 1))


_BODY = Template("""\
<main>
<header class="prose">
<h1>$title</h1>
<div>$opening</div>
$terms
</header>
$widget
<div class="prose without-scripts">
<p class="aside">The figures need scripts, which are blocked here. To see them, open this file in \
a web browser, or press Trust HTML in JupyterLab.</p>
$notices
</div>
<div class="prose">
$sections
</div>
</main>
<footer class="prose">
$contents
</footer>
""")
_SHARING = "Saved by critickit. This file contains data, so share it as you would the data."


@dataclass(frozen=True)
class Page:
    """What a saved page says in words. All of it is plain text."""

    title: str
    #: A few sentences on what was found.
    opening: Sequence[str] = ()
    sections: Sequence[Section] = ()
    #: Each term of art, with a sentence that defines it.
    terms: Mapping[str, str] = field(default_factory=dict)
    #: Every kind of data that the saved screens hold, such as "all values of 12 rows".
    contains: Sequence[str] | Callable[[Sequence[Screen]], Sequence[str]] = ()


def saved_page(
    page: Page, recording: Recording, bundle: str, constants: Mapping[str, object]
) -> str:
    opening = " ".join(page.opening)
    if len(recording.screens) > 1:
        opening += (
            f" The text on this page describes step {recording.replay.shown}; "
            "the slider changes only the figures."
        )
    used = {term: page.terms[term] for term in page.terms if _mentions(opening, term)}
    others = {term: page.terms[term] for term in page.terms if term not in used}
    body = _BODY.substitute(
        title=escape(page.title),
        opening=_section(Section("", opening)) + _definitions(used),
        terms=_definitions(others),
        widget=fragment(bundle, recording.to_bytes(constants), "widget"),
        notices=_notices(page, recording.screens[recording.replay.shown]),
        sections="\n".join(map(_section, page.sections)),
        contents=_contents(page, recording),
    )
    themes = f"{_colours('light')}\n@media (prefers-color-scheme: dark) {{ {_colours('dark')} }}\n"
    css = (built("page.css") + built(f"{bundle}.css")).decode()
    return document(page.title, body, themes + css)


def _colours(theme: str) -> str:
    """A CSS rule that sets the variables of js/src/shared/page.css."""
    names = ("paper", "ink", "muted", "line")
    values = " ".join(f"--{name}: {getattr(PALETTES[theme], name)};" for name in names)
    return f":root {{ {values} }}"


def _notices(page: Page, screen: Screen) -> str:
    """The warnings and notes, for readers whose browser cannot show the widget."""
    said = {text for each in page.sections for text in (each.text, *each.items)}
    lists = {
        "Warnings": [doubt.text for doubt in screen.doubts],
        "What was done to the data": screen.notes,
    }
    unsaid = {name: tuple(text for text in lists[name] if text not in said) for name in lists}
    return "\n".join(_section(Section(name, "", unsaid[name])) for name in lists if unsaid[name])


def _contents(page: Page, recording: Recording) -> str:
    screens = list(recording.screens.values())
    items = list(page.contains(screens) if callable(page.contains) else page.contains)
    if len(screens) > 1:
        items.append(f"the screen at each of {len(screens):,} points in the history")
    if any(screen.doubts or screen.notes for screen in screens):
        items.append("the warnings and notes, with the names and values that they quote")
    items.append("whatever the text of this page says")
    text = " ".join(filter(None, [recording.thinned(), _SHARING, "It holds:"]))
    return _section(Section("What this file contains", text, tuple(items)))


def _section(section: Section) -> str:
    items = "".join(f"<li>{escape(item)}</li>" for item in section.items)
    parts = [
        section.heading and f"<h2>{escape(section.heading)}</h2>",
        section.text and f"<p>{escape(section.text)}</p>",
        items and f"<ul>{items}</ul>",
    ]
    return "\n".join(filter(None, parts))


def _definitions(terms: Mapping[str, str]) -> str:
    entries = "".join(
        f"<div><dt>{escape(term)}</dt><dd>{escape(meaning)}</dd></div>"
        for term, meaning in terms.items()
    )
    return entries and f"<dl>{entries}</dl>"


def _mentions(passage: str, term: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(term)}s?(?!\w)", passage, re.IGNORECASE))
