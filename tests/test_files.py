import os
import tempfile
from pathlib import Path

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


NOBODY = 65534


@pytest.fixture
def folder():
    """A folder of a user who is not root, since root may write anything."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("locked", ["work.json", "."])
def test_what_is_read_only_is_refused_under_the_users_own_name_for_it(folder, locked):
    (path := folder / "work.json").write_text("old")
    (folder / locked).chmod(0o555)
    with pytest.raises(PermissionError) as refusal:
        write_text(path, "new")
    assert refusal.value.filename == str(path)
    assert ".critickit-" not in str(refusal.value)
    assert (path.read_text(), list(folder.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_the_owner_is_kept(tmp_path):
    (path := tmp_path / "work.json").write_text("old")
    os.chown(path, NOBODY, NOBODY)
    write_text(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (NOBODY, NOBODY)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "new")
        assert (reader.read(), pipe.is_fifo()) == ("new", True)
