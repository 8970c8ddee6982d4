"""Nothing of a column that `features=` leaves out, or of a contact, reaches a screen or a file."""

import base64
import gzip
import re

import numpy as np
import pandas as pd
import pytest

import critickit as ck
from tests.widgets.browser import Browser

N = np.arange(180)
RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 80, len(N))
OPEN = pd.DataFrame(
    {
        "age": np.where(N == 5, 4000, AGES),
        "plan": np.where(N == 9, "bassic", RANDOM.choice(["basic", "plus"], len(N))),
        "spent": AGES * 3 + RANDOM.normal(0, 20, len(N)),
        "vector": list(RANDOM.normal(size=(len(N), 4)) + N[:, None] % 3 * 4),
    }
)
PRIVATE = OPEN.assign(
    zqnotes=[f"zqsecret {['debt', 'illness', 'divorce'][n % 3]} of number {n}" for n in N],
    zqname=[f"Zqann {chr(65 + n % 26)}{chr(97 + n // 26)}son" for n in N],
    zqclient_id=[f"zq{n // 3}" for n in N],
    zqlevel=np.where(N % 3, "zqhigh", "zqlow"),
)
CONTACTS = OPEN.assign(
    email=[f"zqann.{n}@example.org" for n in N],
    agent=[f"zqagent{n % 3}@example.org" for n in N],
    mobile=[f"+44 7946 00{n:04}" for n in N],
)
PREDICTED = np.where(AGES > 60, "other", OPEN.plan)


def explored(table, **options):
    return ck.explore(table, prototypes=3, criticisms=2, projection="pca", **options)


def without(features, name):
    return features and [each for each in features if each != name]


WIDGETS = {
    "explore": lambda t, f: explored(t, features=f),
    "as text": lambda t, f: explored(t, features=without(f, "vector"), preview="text"),
    "failures": lambda t, f: explored(
        t, features=without(f, "plan"), labels="plan", predictions=PREDICTED
    ),
    "comparison": lambda t, f: ck.ComparisonWidget(t[N % 3 > 0], t[N % 3 == 0], features=f),
    "features": lambda t, f: ck.FeatureWidget(t, target="spent", features=without(f, "spent")),
    "cleaning": lambda t, f: ck.CleaningWidget(t, features=f),
}


def everything_from(widget, folder):
    """Its state, its page with what is packed in it, and its model's file and words."""
    browser = Browser(widget)
    if hasattr(widget, "cleaning") and isinstance(widget, ck.SelectionWidget):
        browser.send("audit")
    widget.focused = 9
    widget.brushed = [5, 9, 11]
    widget.save_html(folder / "page.html")
    page = (folder / "page.html").read_text("utf-8")
    packed = [base64.b64decode(each) for each in re.findall(r"H4sI[\w+/]+=*", page)]
    unpacked = [gzip.decompress(each).decode(errors="replace") for each in packed]
    data = [text for text in unpacked if '"text"' in text[:2000] or text[0] in "[{"]
    assert data
    found = [repr(widget.get_state()), re.sub(r"[\w+/]{200,}", "", page), *data]
    if isinstance(selection := getattr(widget, "selection", None), ck.Selection):
        selection.save(folder / "saved.json")
        found += [(folder / "saved.json").read_text(), selection.summary(), selection.to_code()]
    return re.sub(r"[\w+/]{200,}", "", "\n".join(found))


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("name", WIDGETS)
@pytest.mark.parametrize(
    ("table", "features"), [(PRIVATE, list(OPEN)), (CONTACTS, None)], ids=["left out", "contacts"]
)
def test_nothing_private_leaves_the_notebook(name, table, features, tmp_path):
    found = everything_from(WIDGETS[name](table, features), tmp_path)
    assert "age" in found
    assert re.findall(r"(?i).{30}(?:zq[a-z]{3}|7946 00).{30}", found) == []


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize(
    "show",
    [explored, lambda t, **options: ck.ComparisonWidget(t[N % 3 > 0], t[N % 3 == 0], **options)],
    ids=["explore", "comparison"],
)
@pytest.mark.parametrize(
    ("table", "options", "shown", "hidden"),
    [
        (PRIVATE, {"features": list(OPEN), "items": "zqnotes"}, "zqsecret", "Zqann|zqhigh|zqname"),
        (CONTACTS, {"items": "email"}, "zqann.9@example.org|zqann.14@", "zqagent|7946 00"),
    ],
    ids=["left out", "contacts"],
)
def test_items_shows_the_column_that_it_names_alone(show, table, options, shown, hidden, tmp_path):
    found = everything_from(show(table, **options), tmp_path)
    assert re.search(shown, found)
    assert not re.search(hidden, found)
    (listed,) = re.findall("values of the columns ([^<;.]*)", found)
    assert re.split(", | and ", listed) == [*OPEN, options["items"]]


@pytest.mark.parametrize(
    "show",
    [explored, lambda t, **options: ck.ComparisonWidget(t[:150], t[150:], **options)],
    ids=["explore", "comparison"],
)
def test_the_state_keeps_none_of_300_rows_that_were_chosen_and_let_go(show):
    table = pd.DataFrame({"x": RANDOM.normal(size=300), "note": [f"zq{n}q" for n in range(300)]})
    browser = Browser(widget := show(table, features=["x"], items="note"))

    def held():
        return set(re.findall(r"zq\d+q", repr(widget.get_state())))

    before = held()
    for row in range(300):
        browser.ask("choose", row=row)
    assert "zq299q" in held()
    browser.ask("focus", position=None)
    assert held() == before
