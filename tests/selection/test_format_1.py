"""A file in format 1 opens whole, also where its table is read differently today."""

import json
from pathlib import Path

import pytest

import critickit as ck
from tests.selection.format_1 import CASES
from tests.selection.helpers import assert_same_bits, numbers, positions

FOLDER = Path(__file__).with_name("format_1")


def load(path, name):
    data, options = CASES[name]
    labels = options.get("labels")
    return ck.Selection.load(path, data, labels=None if isinstance(labels, str) else labels)


def test_every_file_has_its_data():
    assert {path.stem for path in FOLDER.glob("*.json")} == set(CASES)


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize("name", CASES)
def test_a_file_opens_whole(name, tmp_path):
    path = FOLDER / f"{name}.json"
    saved, sel = json.loads(path.read_text()), load(path, name)
    steps = saved["steps"]
    assert (saved["version"], sel.step) == (1, saved["cursor"])
    assert sel.history.action.values.tolist() == [step["action"] for step in steps]
    assert sel.history.position.values.tolist() == [step.get("position", -1) for step in steps]
    assert sel.history.mmd2.values == pytest.approx([step["mmd2"] for step in steps])
    for role in ("prototypes", "criticisms"):
        assert positions(getattr(sel, role)) == [pick["position"] for pick in steps[-2][role]]

    sel.save(tmp_path / "again.json")
    assert_same_bits(numbers(load(tmp_path / "again.json", name)), numbers(sel))

    sel.add_prototypes()  # in place of the undone step, which it must repeat
    assert sel.history.gain[-1] == pytest.approx(steps[-1]["gain"])
