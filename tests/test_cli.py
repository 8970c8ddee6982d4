from pathlib import Path

import pytest

from critickit import cli

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.fixture
def launched(monkeypatch):
    commands = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", commands.append)
    return commands


def test_the_demo_copies_the_tutorials_and_passes_options_on(tmp_path, launched):
    cli.main(["demo", "--folder", str(tmp_path / "new"), "--port", "9000", "--no-browser"])
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == [n.name for n in NOTEBOOKS]
    (command,) = launched
    assert command[-3:] == ["--port", "9000", "--no-browser"]
    assert f"--LabApp.default_url=/lab/tree/{NOTEBOOKS[0].name}" in command


def test_the_demo_keeps_edits(tmp_path, launched):
    (edited := tmp_path / NOTEBOOKS[0].name).write_text("my work")
    cli.main(["demo", f"--folder={tmp_path}"])
    assert edited.read_text() == "my work"


def test_the_demo_names_a_missing_extra(monkeypatch, capsys, launched):
    monkeypatch.setattr(cli, "find_spec", lambda _name: None)
    with pytest.raises(SystemExit):
        cli.main(["demo"])
    assert "lab extra" in capsys.readouterr().err
    assert launched == []
