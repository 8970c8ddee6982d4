"""A selection in plain words: true of its numbers, and with users' text still text."""

import html
import re

import mistune
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import critickit as ck
from critickit.prose import Section, markdown
from tests.selection.helpers import normals, rbf, summary

PLUGINS = ["strikethrough", "table", "url", "math", "task_lists", "superscript", "footnotes"]
PIECES = [*"\\`*_[]()<>&|~#$!-+=.:1a \n", "<b>", "&amp;", "http://a.b", "www.a.b", "a@b.c", "1. "]


def rendered(text):
    """Less the marks of code, which is text too, and in which alone Jupyter sees no formula."""
    page = mistune.create_markdown(escape=False, plugins=PLUGINS)(text)
    assert not re.search(r"\\|\$.*\$", re.sub("<code>.*?</code>", "", page))
    return re.sub("</?code>", "", page)


def test_it_gives_the_groups_the_criticisms_and_the_warnings(penguins):
    table = penguins.set_axis([f"bird-{number}" for number in penguins.index])
    with pytest.warns(ck.DataWarning, match="Dropped 11"):
        sel = summary(table, labels="species", missing="drop")
    opening, groups, criticisms, warnings = sel.summary().split("\n## ")
    assert "333 of the 344 rows, by 7 features. It has 5 prototypes" in opening

    shares = sel.prototypes.share.to_series().sort_values(ascending=False, kind="stable")
    told = re.findall(r"- Row (\S+) stands for (\d+%) of the data \((\d+) rows\)", groups)
    assert told == [(name, f"{part:.0%}", f"{part * 333:.0f}") for name, part in shares.items()]
    for name, line in zip(shares.index, groups.split("\n- ")[1:], strict=True):
        leading = sel.profile(name).isel(feature=0)
        assert f"{leading.feature.item()} is {leading.text.item()}" in line
        assert f"commonest label is {table.species[name]}" in line

    for name, witness in sel.criticisms.witness.to_series().items():
        nearest = table.index[sel.explain(name).attrs["prototype"]]
        side = "under" if witness > 0 else "over"
        assert (
            f"Row {name} is {side}-represented. Its nearest prototype is row {nearest},"
            in criticisms
        )
    assert sel.witness.attrs["warnings"] in warnings


def test_it_follows_the_cursor():
    sel = summary(normals())
    sel.add_prototypes()
    assert sel.summary().count("chosen under other prototypes") == 3
    sel.goto(0)
    assert "no prototype yet" in sel.summary()
    assert "##" not in sel.summary()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (normals(60, 9).reshape(60, 3, 3), {}),
        (sparse.csr_array(normals().clip(0)), {"weights": np.arange(60) % 3}),
        (rbf(normals(), normals()), {"kernel": "precomputed", "labels": [None, "a"] * 30}),
    ],
    ids=["images", "sparse", "precomputed"],
)
def test_any_data_has_a_summary(data, options):
    text = summary(data, **options).summary()
    assert (text.count(" stands for "), text.count("Its nearest prototype")) == (1 + 5, 3)


def test_a_long_list_says_what_it_leaves_out():
    assert "Left unlisted: 10 more groups, with 17% of" in summary(normals(), 60, 0).summary()


def test_names_and_values_stay_text():
    name, value, index = "<i>a</i>_*b*_", "[x](http://a.b) $1$", "`r` <script>"
    table = pd.DataFrame({name: [value, "| y"] * 30}, [f"{index}{n}\n# h" for n in range(60)])
    page = rendered(summary(table, 2, 0).summary())
    assert set(re.findall(r"<(\w+)", page)) == {"p", "h2", "ul", "li"}
    assert all(each in html.unescape(html.unescape(page)) for each in (name, value, index))


def test_it_prints_without_entities():
    table = pd.DataFrame({"R&D <spend>": ["[0, 5) & more", "> $5"] * 30})
    printed = summary(table, 2, 0).summary()
    assert html.unescape(printed) == printed
    assert "0, 5) & more" in printed


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
def test_any_text_is_shown_as_it_is(text):
    page = rendered(markdown([Section(text, text, (text,))]))
    assert re.findall(r"<(\w+)", page) == ["h2", "p", "ul", "li"]
    shown = re.findall(r"<(?:h2|p|li)>(.*?)</", page)
    assert [html.unescape(each) for each in shown] == [" ".join(text.split())] * 3


def test_numbers_that_differ_in_a_late_digit_do_not_read_the_same():
    sel = summary(pd.DataFrame({"latitude": 40.71 + normals(columns=1)[:, 0] / 1000}), 2, 2)
    pairs = re.findall(r"latitude \(([\d.]+), against ([\d.]+)\)", sel.summary())
    assert [own != theirs for own, theirs in pairs] == [True, True]
