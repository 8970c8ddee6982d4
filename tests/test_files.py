import pytest

from critickit.files import write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "page.html").write_text("old")
    with pytest.raises(UnicodeEncodeError):
        write_text(path, "half a surrogate pair: \ud83d")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_the_mode_and_a_link_are_kept(tmp_path):
    (path := tmp_path / "work.json").write_text("old")
    path.chmod(0o640)
    (link := tmp_path / "latest.json").symlink_to(path)
    write_text(link, "new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_path_that_cannot_be_a_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        write_text(tmp_path / "absent/work.json", "")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        write_text(tmp_path, "")
