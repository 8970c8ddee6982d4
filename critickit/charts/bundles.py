"""The built front end, and the markup that runs a bundle of it on a page with no network."""

import base64
import gzip
import html
from functools import cache
from importlib.resources import files
from string import Template

# Users' data is compressed and in base64, so no text of theirs is ever read as markup.
_FRAGMENT = Template("""\
<div id="$element"></div>
<script type="module">
const unzip = async (text) => {
  const { body } = await fetch("data:;base64," + text);
  return new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
};
const code = new Blob([await unzip("$code")], { type: "text/javascript" });
const { showSaved } = await import(URL.createObjectURL(code));
showSaved(document.getElementById("$element"), new Uint8Array(await unzip("$state")));
</script>
""")


@cache
def built(name: str) -> bytes:
    """A file that js/build.js wrote."""
    return (files("critickit") / "widgets" / "static" / name).read_bytes()


def fragment(bundle: str, state: bytes, element: str) -> str:
    """An element with that id, and a script that hands it and the state to ``showSaved``."""
    return _FRAGMENT.substitute(
        element=html.escape(element),
        code=base64.b64encode(built(f"{bundle}.js.gz")).decode(),
        state=base64.b64encode(gzip.compress(state, compresslevel=6, mtime=0)).decode(),
    )
