"""A saved page: what was found in words, the widget's own views, and what the file contains."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from string import Template

from critickit.charts.offline import built, fragment
from critickit.charts.theme import PALETTES, Palette
from critickit.prose import Section
from critickit.widgets.recording import Recording
from critickit.widgets.screen import Screen

_PAGE = Template("""\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>$title</title>
<style>
:root { $light }
@media (prefers-color-scheme: dark) { :root { $dark } }
$css
</style>
</head>
<body>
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
</body>
</html>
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
    return _PAGE.substitute(
        {theme: _variables(palette) for theme, palette in PALETTES.items()},
        title=escape(page.title),
        css=(built("page.css") + built(f"{bundle}.css")).decode(),
        opening=_section(Section("", opening)) + _definitions(used),
        terms=_definitions(others),
        widget=fragment(bundle, recording.to_bytes(constants), "widget"),
        notices=_notices(page, recording.screens[recording.replay.shown]),
        sections="\n".join(map(_section, page.sections)),
        contents=_contents(page, recording),
    )


def _variables(palette: Palette) -> str:
    names = ("paper", "ink", "muted", "line")
    return " ".join(f"--{name}: {getattr(palette, name)};" for name in names)


def _notices(page: Page, screen: Screen) -> str:
    """For readers who cannot see them in the widget."""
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
