import errno
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import critickit as ck
from critickit.selection import engine
from critickit.steps import snapshot
from tests.selection.helpers import (
    assert_same_bits,
    normals,
    numbers,
    picks_of,
    positions,
    rbf,
    summary,
)

X = normals()
LEVELS = pd.MultiIndex.from_product([["a", "b"], ["x", "y"]])
FORMAT_2 = Path(__file__).with_name("format-2.json")
FORMAT_1 = Path(__file__).with_name("format-1.json")


def example_table():
    """The data of format-1.json and format-2.json. Neither this nor they may ever change."""
    n = np.arange(30)
    return pd.DataFrame(
        {
            "width": np.where(n == 4, np.nan, n * 7 % 31 / 4),
            "day": pd.to_datetime(n * n % 29, unit="D"),
            "colour": np.array(["red", "green", "blue"])[n * 5 % 7 % 3],
            "kind": np.array(["a", "b"])[n % 2],
        },
        index=[f"row-{number}" for number in n],
    )


def test_the_format_1_file_opens_whole():
    with pytest.warns(ck.DataWarning, match="Dropped 1"):
        sel = ck.Selection.load(FORMAT_1, example_table())
    assert sel.step == 10
    assert sel.history.action.values.tolist() == [
        *["prototype"] * 5,
        *["criticism"] * 2,
        *["exclude", "refine", "kernel", "prototype"],
    ]
    recorded = [25, 27, 24, 7, 9, 8, 20, 25, -1, -1, 3]
    assert sel.history.position.values.tolist() == recorded
    assert picks_of(sel) == [11, 15, 9, 26, 20]
    assert sel.history.mmd2[9] == pytest.approx(0.132291205)
    sel.add_prototypes()
    assert sel.history.position.values.tolist() == recorded


def test_the_format_2_file_opens_whole():
    sel = ck.Selection.load(FORMAT_2, example_table(), weights=np.arange(30) % 4)
    actions = [*["prototype"] * 4, "criticism", "kernel", "refine", "exclude"]
    assert sel.history.action.values.tolist() == actions
    assert picks_of(sel) == [2, 19, 27, 7, 26]
    assert sel.history.mmd2[6] == pytest.approx(0.103084610)
    assert [trial.factor for trial in snapshot(sel).steps[5].trials if trial.chosen] == [4]
    assert sel.step == 7


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.json"


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X, {"labels": np.arange(60) % 2, "class_local": True}),
        (X, {"features": [2, 0], "scale": "std", "kernel": "polynomial"}),
        (X, {"subsample": 59, "seed": 3, "kernel": ck.kernels.RBF(gamma=2)}),
        (pd.DataFrame(X).assign(kind=["a", "b"] * 30), {"labels": "kind"}),
        (pd.DataFrame(X).assign(times=np.arange(60) % 4), {"weights": "times", "subsample": 50}),
        (np.where(X > 2, np.nan, X), {"missing": "keep", "weights": np.arange(60) / 7}),
        (
            pd.DataFrame(X).assign(size=pd.Categorical(list("sml") * 20, list("sml"), True)),
            {"ordinal": True},
        ),
        (pd.DataFrame(np.c_[X, X[:, 0] > 0], columns=LEVELS), {"labels": ("b", "y")}),
        (sparse.csr_array(X), {"kernel": "cosine"}),
        (rbf(X, X), {"kernel": "precomputed"}),
    ],
)
@pytest.mark.filterwarnings("ignore:The MMD is within")
def test_options_come_back_from_the_file_and_from_the_code(data, options, path):
    sel = summary(data, criticisms=2, **options)
    sel.undo()
    sel.save(path)
    arrays = {name: value for name, value in options.items() if isinstance(value, np.ndarray)}
    loaded = ck.Selection.load(path, data, **arrays)
    assert loaded.history.identical(sel.history)
    assert_same_bits(numbers(loaded), numbers(sel))
    for each in (sel, loaded):
        namespace = {"data": data, **arrays}
        exec(each.to_code(), namespace)
        assert_same_bits(numbers(namespace["sel"]), numbers(sel))


def edited(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_picks_are_restored_and_not_chosen_again(path):
    sel = summary(X)
    sel.save(path)
    other = min(set(range(60)) - set(picks_of(sel)))
    edited(path, lambda document: document["steps"][-1].update(position=other))
    assert positions(ck.Selection.load(path, X).criticisms)[-1] == other


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda document: document.update(version=5), "newer format 5"),
        (lambda document: document.pop("format"), "not a saved"),
        (lambda document: document.pop("steps"), "damaged: it lacks 'steps'"),
        (lambda document: document.update(cursor=99), "damaged: cursor"),
        (lambda document: document["steps"][0].update(position=60), "damaged: position"),
        (lambda document: document["steps"].append(document["steps"][0]), "damaged: .*twice"),
        (lambda document: document["kernel"].update(name="os:system"), "not known. Register it"),
        (lambda document: document["steps"][2].update(position=0), "damaged: at step 3"),
        (lambda document: document["kernel"]["baseline"].update(variance="a"), "damaged: variance"),
        (lambda document: document["kernel"]["parameters"].update(gamma=1), "another kernel"),
    ],
)
def test_a_faulty_file_says_what_is_wrong(path, change, words):
    summary(X).save(path)
    edited(path, change)
    with pytest.raises(ValueError, match=words):
        ck.Selection.load(path, X)


def test_a_cut_off_file(path):
    summary(X).save(path)
    path.write_text(path.read_text()[:500])
    with pytest.raises(ValueError, match="cut off"):
        ck.Selection.load(path, X)


def test_other_data_or_labels(path):
    labels = np.arange(60) % 2
    summary(X, labels=labels).save(path)
    for data, given, words in [
        (X[1:], labels[1:], "other data: it had 60 rows"),
        (X[::-1], labels, "other data: the values differ"),
        (X, np.sort(labels), "other data: the labels differ"),
        (X, None, "saved with labels"),
    ]:
        with pytest.raises(ValueError, match=words):
            ck.Selection.load(path, data, labels=given)


def test_a_file_holds_no_cells_text_and_still_knows_its_classes(path):
    n = np.arange(180)
    table = pd.DataFrame(normals(180, 2)).assign(
        who=[f"Person {each * 7 % 60}" for each in n],
        paid=["Voucher", "voucher ", "cheque"] * 60,
        age=["unknown", *n[1:] % 50],
        kind=["secret", "Secret", "private"] * 60,
    )
    sel = summary(table, labels="kind")
    sel.save(path)
    assert not re.search("(?i)person|voucher|cheque|unknown|secret|private", path.read_text())
    loaded = ck.Selection.load(path, table.assign(later=n))
    assert_same_bits(numbers(loaded), numbers(sel))
    assert loaded.witness.attrs == sel.witness.attrs
    with pytest.raises(ValueError, match="values differ in 'paid'"):
        ck.Selection.load(path, table.assign(paid=table.paid.str.upper()))
    with pytest.warns(ck.DataWarning, match="classes have other names"):
        ck.Selection.load(path, table.assign(kind=table.kind + "s"))


def test_other_weights(path):
    weights = np.arange(60)
    summary(X, weights=weights).save(path)
    for given, words in [(None, "saved with weights"), (weights[::-1], "the weights differ")]:
        with pytest.raises(ValueError, match=words):
            ck.Selection.load(path, X, weights=given)
    summary(X).save(path)
    with pytest.raises(ValueError, match="saved without weights"):
        ck.Selection.load(path, X, weights=weights)


def test_a_kernel_costs_one_pass_and_only_once_it_is_needed(path, monkeypatch):
    passes, compute = [], engine.kernel_means
    monkeypatch.setattr(engine, "kernel_means", lambda *given: passes.append(1) or compute(*given))
    sel = summary(X)
    for gamma in (1, 2, 1.0, 2):
        sel.set_kernel(ck.kernels.RBF(gamma=gamma))
    sel.save(path)
    assert len(passes) == 3
    loaded = ck.Selection.load(path, X)
    assert snapshot(loaded).curve == snapshot(sel).curve
    assert len(passes) == 3
    assert_same_bits(numbers(loaded), numbers(sel))
    assert len(passes) == 4


def test_unregistered_kernels_are_passed_in_again(path):
    def narrow(a, b):
        return rbf(a, b, 1.0)

    sel = summary(X, kernel=rbf)
    sel.set_kernel(narrow)
    sel.save(path)
    with pytest.raises(ValueError, match=r"'rbf', 'narrow'.*kernel=\["):
        ck.Selection.load(path, X)
    for wrong in ([rbf, rbf], [narrow, narrow]):
        with pytest.raises(ValueError, match="another kernel"):
            ck.Selection.load(path, X, kernel=wrong)
    assert_same_bits(numbers(ck.Selection.load(path, X, kernel=[rbf, narrow])), numbers(sel))


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    sel = summary(X)
    sel.save(path)
    old = path.read_text()
    sel.add_prototypes()

    def full_disk(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        sel.save(path)
    assert path.read_text() == old
    assert list(path.parent.iterdir()) == [path]


def test_users_text_stays_text_in_the_code():
    names = ["a'); raise SystemExit #", 'b"\n', "kind\\"]
    table = pd.DataFrame(X, columns=names).assign(**{names[2]: ["x", "y"] * 30})
    sel = summary(table, features=names[:2], labels=names[2])
    namespace = {"data": table}
    exec(sel.to_code(), namespace)
    assert_same_bits(numbers(namespace["sel"]), numbers(sel))
