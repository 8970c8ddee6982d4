"""A widget's present state as one HTML file, drawn by the widget's own views."""

import base64
import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import Template
from typing import Any

from critickit.prose import Section

_PAGE = Template("""\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>$title</title>
<style>
body { max-width: 1200px; margin: 24px auto; padding: 0 16px; font: 14px system-ui, sans-serif; }
body { background: #fff; color: #1d2329; }
@media (prefers-color-scheme: dark) { body { background: #15181c; color: #e8ebef; } }
h1 { font-size: 20px; }
$css
</style>
</head>
<body>
<main>
<h1>$title</h1>
<p>Saved by critickit. This file contains data: $contents. Share it as you would the data.</p>
<div id="widget"></div>
</main>
<script id="state" type="application/json">$state</script>
<script type="module">
import { showSaved } from "data:text/javascript;base64,$module";
showSaved(document.getElementById("widget"), document.getElementById("state").textContent);
</script>
</body>
</html>
""")


@dataclass(frozen=True)
class Page:
    """What a saved page says in words. All of it is plain text."""

    title: str
    #: A few sentences on what was found.
    opening: Sequence[str] = ()
    sections: Sequence[Section] = ()
    #: Each term of art, with a sentence that defines it.
    terms: Mapping[str, str] = field(default_factory=dict)
    #: Every kind of data that the widget's packets hold, such as "all values of 12 rows".
    contains: Sequence[str] = ()


def saved_page(page: Page, module: str, css: str, traits: dict[str, Any]) -> str:
    state = json.dumps(traits, default=lambda buffer: {"$bytes": _base64(buffer)})
    return _PAGE.substitute(
        title=html.escape(page.title),
        contents=html.escape("; ".join(page.contains)),
        css=css,
        state=state.replace("<", "\\u003c"),  # so that no text can end the script element
        module=_base64(module.encode()),
    )


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")
