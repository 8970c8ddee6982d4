"""The reasons, groups and doubts of one step, against the public results."""

import numpy as np
import pytest
from scipy import sparse

import critickit as ck
from critickit.core.criticisms import Rule
from critickit.steps import snapshot
from tests.selection.helpers import normals, picks_of, positions, summary

X = normals()


@pytest.mark.parametrize("regularizer", ["logdet", "iterative", None])
def test_reasons_agree_with_inspect(regularizer):
    sel = summary(X, prototypes=3, criticisms=0)
    sel.add_criticisms(3, side="under", regularizer=regularizer)
    for step in range(2, 7):
        now, seen = snapshot(sel).at(step), sel.inspect(step)
        claims, order = [now.reason.claim, *now.reason.rivals], np.argsort(-seen.gain.values)
        # The row that the witness alone would pick is listed too, where diversity passed it over.
        by_witness = [np.nanargmax(sel.witness.where(seen.gain.notnull()))] * (step > 3)
        assert [claim.row for claim in claims] == list(dict.fromkeys([*order[:4], *by_witness]))
        for claim in claims:
            rank = order.tolist().index(claim.row) + 1
            assert claim.gain == seen.gain[claim.row]
            assert sum(term.value for term in claim.terms) == pytest.approx(claim.gain)
            standing = now.standing(claim.row)
            assert standing.witness == seen.witness[claim.row]
            if step > 3:
                assert claim.terms[0].value == seen.witness[claim.row]
                assert f"ranks {rank} of {61 - step}" in standing.text


def test_a_change_lists_its_swaps():
    sel = summary(X)
    before = positions(sel.prototypes)
    sel.set_kernel(ck.kernels.RBF(gamma=2))
    swaps = snapshot(sel).reason.swaps
    for slot, old, new in swaps:
        assert before[slot] == old != new
        before[slot] = new
    assert swaps
    assert before == positions(sel.prototypes)


def test_groups_agree_with_assign():
    sel = summary(X, labels=np.arange(60) % 7)
    now, assigned = snapshot(sel), sel.assign()
    for row in positions(sel.prototypes):
        np.testing.assert_array_equal(now.group(row), np.flatnonzero(assigned.prototype == row))
    assert now.neighbour(9).prototype == assigned.prototype[9]
    assert now.farthest(3) == np.argsort(-assigned.distance.values)[:3].tolist()
    assert set(map(int, now.uncovered_classes)) == set(range(7)) - set(sel.prototypes.label.values)


def test_the_rule_is_that_of_the_latest_criticism_in_effect():
    sel = summary(X, criticisms=0)
    sel.add_criticisms(side="under", diversity=0.02)
    sel.add_prototypes()
    assert snapshot(sel) is snapshot(sel)
    assert snapshot(sel).rule == Rule("under", diversity=0.02)
    assert snapshot(sel).at(5).rule == Rule()


def test_rows_that_resemble_no_prototype():
    words = sparse.csr_array(
        np.eye(20)[np.arange(60) % 20] + np.eye(20)[np.arange(60) % 20 ^ 1] / 2
    )
    sel = ck.Selection(words, kernel="cosine")
    with pytest.warns(ck.DataWarning, match="Most rows resemble no prototype"):
        sel.add_prototypes(2)
    (doubt,) = snapshot(sel).doubts
    unalike = (words @ words[picks_of(sel)].T).sum(axis=1) == 0
    np.testing.assert_array_equal(doubt.positions, np.flatnonzero(unalike))
    sel.add_prototypes()  # it is not raised again
    assert "resemble no prototype" in sel.prototypes.attrs["warnings"]
    sel.add_prototypes(3)
    assert not snapshot(sel).doubts


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (np.vstack([X[:4], -X[:4]]), {"kernel": "linear"}),
        (X, {"labels": np.arange(60) % 20, "class_local": True}),
    ],
)
def test_sums_that_cancel_and_other_classes_are_no_lack_of_resemblance(data, options):
    sel = ck.Selection(data, **options)
    sel.add_prototypes(8)
    assert np.mean(abs(sel.peek().similarity) < 1e-9) > 0.5
    assert not snapshot(sel).doubts


def test_a_prototype_that_is_like_nothing():
    sel = summary(np.vstack([X, np.zeros(3)]), prototypes=1, criticisms=0, kernel="polynomial")
    sel.pick(60)
    with pytest.warns(ck.DataWarning, match=r"k\(x, x\) = 0.*'60'"):
        sel.set_kernel("cosine")
    assert snapshot(sel).doubts[0].positions.tolist() == [60]
