"""A file in an older format opens whole, also where its table is read differently today."""

import json
from pathlib import Path

import pytest

import critickit as ck
from tests.selection import format_1, format_2, format_3
from tests.selection.helpers import assert_same_bits, numbers, positions

HERE = Path(__file__).parent
CASES = {
    (version, name): case
    for version, module in [(1, format_1), (2, format_2), (3, format_3)]
    for name, case in module.CASES.items()
}


def load(path, case):
    data, options = case
    roles = {name: options.get(name) for name in ("labels", "weights")}
    arrays = {name: role for name, role in roles.items() if not isinstance(role, str)}
    return ck.Selection.load(path, data, **arrays)


def test_every_file_has_its_data():
    files = HERE.glob("format_*/*.json")
    assert {(int(path.parent.name[-1]), path.stem) for path in files} == set(CASES)


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
@pytest.mark.parametrize(("version", "name"), CASES)
def test_a_file_opens_whole(version, name, tmp_path):
    path, case = HERE / f"format_{version}/{name}.json", CASES[version, name]
    saved, sel = json.loads(path.read_text()), load(path, case)
    steps = saved["steps"]
    assert (saved["version"], sel.step) == (version, saved["cursor"])
    assert sel.history.action.values.tolist() == [step["action"] for step in steps]
    assert sel.history.position.values.tolist() == [step.get("position", -1) for step in steps]
    assert sel.history.mmd2.values == pytest.approx([step["mmd2"] for step in steps])
    for role in ("prototypes", "criticisms"):
        assert positions(getattr(sel, role)) == [pick["position"] for pick in steps[-2][role]]

    sel.save(tmp_path / "again.json")
    assert_same_bits(numbers(load(tmp_path / "again.json", case)), numbers(sel))

    sel.add_prototypes()  # in place of the undone step, which it must repeat
    assert sel.history.gain[-1] == pytest.approx(steps[-1]["gain"])
