"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write beside the target and then rename, but refuse what ``open`` would.

    An old file's mode and owner are kept, and so are symbolic links to it.
    """
    given = Path(path).expanduser()
    target = given.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"path: there is no folder {str(target.parent)!r}.")
    if target.is_dir():
        raise IsADirectoryError(f"path: {str(target)!r} is a folder. Name a file in it.")
    try:
        if given.exists() and not given.is_file():  # a pipe or a device, which must stay one
            given.write_text(text, encoding="utf-8")
        else:
            _replace(target, text)
    except OSError as error:  # which may name the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, text: str) -> None:
    if exists := target.exists():
        target.open("a").close()  # check that it is writable, which a rename would not
    draft = target.with_name(f".critickit-{secrets.token_hex(4)}")
    file = draft.open("x", encoding="utf-8")
    try:
        with file:
            if exists:  # before the text goes in, since they may keep it private
                _copy_permissions(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    shutil.copymode(source, target)
    if hasattr(os, "chown"):
        with suppress(OSError):  # a member of the group may set it, and only root the owner
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
