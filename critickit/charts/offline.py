"""Pages and Altair charts that need no network. Altair's own fetch Vega, and do not escape text."""

import base64
import gzip
import html
import io
import json
import os
import subprocess
import sys
import uuid
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, TypeVar, cast

import altair as alt
from PIL import Image

from critickit.charts import png_script
from critickit.core import processes
from critickit.files import write_text

# Users' data is compressed and in base64, so no text of theirs is ever read as markup. Nothing is
# fetched or imported, so a content security policy need allow only inline scripts and styles.
_FRAGMENT = Template("""\
<div id="$element"></div>
<script type="module">
const unzip = (text) => {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
};
const script = document.createElement("script");
script.text = `(() => { $${await unzip("$code").text()}
document.currentScript.bundle = bundle })()`;
document.head.appendChild(script).remove();
const state = new Uint8Array(await unzip("$state").arrayBuffer());
script.bundle.showSaved(document.getElementById("$element"), state);
</script>
""")
_DOCUMENT = Template("""\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>$title</title>
<style>
$css
</style>
</head>
<body>
$body</body>
</html>
""")


@cache
def built(name: str) -> bytes:
    """Read a static file that js/build.js wrote."""
    return (files("critickit") / "widgets" / "static" / name).read_bytes()


def fragment(bundle: str, state: bytes, element: str) -> str:
    """An element with that id, and a script that hands it and the state to ``showSaved``."""
    return _FRAGMENT.substitute(
        element=html.escape(element),
        code=base64.b64encode(built(f"{bundle}.js.gz")).decode(),
        state=base64.b64encode(gzip.compress(state, compresslevel=6, mtime=0)).decode(),
    )


def document(title: str, body: str, css: str = "") -> str:
    """A whole HTML file. The title is plain text."""
    return _DOCUMENT.substitute(title=html.escape(title), body=body, css=css)


Chart = TypeVar("Chart", bound=alt.TopLevelMixin)

#: What JupyterLab and Jupyter Notebook draw with a Vega of their own.
MIME_TYPE = "application/vnd.vegalite.v5+json"
_SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"


def offline(chart: Chart) -> Chart:
    """The same chart, which shows and saves without a network, as do charts made from it."""
    if isinstance(chart, _Offline):
        return chart
    copy = cast(Any, chart).copy(deep=False)
    object.__setattr__(copy, "__class__", _OFFLINE.get(type(copy), type(copy)))
    return cast(Chart, copy)


class _Offline(alt.TopLevelMixin):
    """A mixin for Altair's classes of chart, which replaces all that would use a CDN."""

    def to_html(self, *_: Any, **options: Any) -> str:
        """A page that holds all that it needs. Of Altair's options, those for a CDN are ignored."""
        state = {"spec": self._strict_spec(), "options": options.get("embed_options") or {}}
        markup = fragment("chart", json.dumps(state).encode(), options.get("output_div", "vis"))
        return document("Chart", markup) if options.get("fullhtml", True) else markup

    def save(self, fp: Any, format: Any = None, *args: Any, **options: Any) -> None:
        named = isinstance(fp, str | os.PathLike)
        if (format or (named and Path(fp).suffix.removeprefix("."))) != "html":
            super().save(fp, format, *args, **options)
        elif named:
            write_text(fp, self.to_html(**options))
        else:
            fp.write(self.to_html(**options))

    def _repr_mimebundle_(self, *args: Any, **options: Any) -> Any:
        if alt.renderers.active != "default":  # the user has chosen how charts are shown
            return super()._repr_mimebundle_(*args, **options)
        if "google.colab" in sys.modules or "VOILA_KERNEL_ID" in os.environ:  # they have no Vega
            return {"text/html": self.to_html(fullhtml=False, output_div=uuid.uuid4().hex)}
        spec = self._strict_spec() | {"$schema": _SCHEMA}
        data, metadata = _picture(spec)
        return {MIME_TYPE: spec, "text/plain": "<Altair chart>", **data}, metadata

    def _strict_spec(self) -> dict[str, Any]:
        """The spec as strict JSON: its data inline, and null in place of NaN and infinity."""
        with alt.data_transformers.enable("default", max_rows=None):
            return dict(json.loads(json.dumps(self.to_dict()), parse_constant=lambda _: None))

    def __add__(self, other: Any) -> Any:
        return offline(super().__add__(other))

    def __and__(self, other: Any) -> Any:
        return offline(super().__and__(other))

    def __or__(self, other: Any) -> Any:
        return offline(super().__or__(other))


def _picture(spec: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A PNG and its metadata, for readers with no Vega, such as nbconvert; empty if it fails.

    It is drawn in another process, since vl-convert aborts under a limit on virtual memory.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    try:
        with processes.start(Path(png_script.__file__), **pipes) as process:
            try:
                png, _ = process.communicate(json.dumps(spec).encode())
            finally:
                process.kill()
        width = Image.open(io.BytesIO(png)).width // png_script.PIXEL_RATIO
    except OSError:
        return {}, {}
    return {"image/png": base64.b64encode(png).decode()}, {"image/png": {"width": width}}


class OfflineChart(_Offline, alt.Chart):
    pass


class OfflineLayerChart(_Offline, alt.LayerChart):
    pass


class OfflineHConcatChart(_Offline, alt.HConcatChart):
    pass


class OfflineVConcatChart(_Offline, alt.VConcatChart):
    pass


_OFFLINE = {each.__bases__[1]: each for each in _Offline.__subclasses__()}
