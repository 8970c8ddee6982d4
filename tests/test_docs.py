import json
import re
from pathlib import Path

import ipywidgets
import pytest

import critickit as ck
from tests.widgets.browser import wait_for_maps

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples/critickit-example")
    monkeypatch.setattr(ck.plugins, "_registered", {kind: {} for kind in ck.plugins.available()})
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    # A map that is still being made would run beside the next tests.
    ipywidgets.Widget.close_all()
    wait_for_maps()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_api_page_names_everything_public():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    names = [*ck.__all__, *ck.kernels.__all__, *ck.plugins.__all__, *ck.charts.__all__]
    names += [name for name in [*dir(ck.Selection), *dir(ck.FeatureSelection)] if name[0] != "_"]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []


def test_the_readme_quotes_only_measured_figures():
    figure = re.compile(r"[\d.]+(?:%| s\b)|\d\.\d+")
    section = PAGES[0].read_text("utf-8").split("## Against its peers")[1].split("\n## ")[0]
    quoted = set(figure.findall(section))
    assert quoted
    assert quoted - set(figure.findall((ROOT / "docs/performance.md").read_text("utf-8"))) == set()


def test_notebooks_hold_no_widget_state():
    notebooks = [json.loads(path.read_bytes()) for path in (ROOT / "notebooks").glob("*.ipynb")]
    assert ["widgets" in notebook["metadata"] for notebook in notebooks] == [False] * 9
