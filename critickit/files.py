"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from pathlib import Path


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write beside the target and then rename. An old file's mode, and links to it, are kept."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"path: there is no folder {str(target.parent)!r}.")
    if target.is_dir():
        raise IsADirectoryError(f"path: {str(target)!r} is a folder. Name a file in it.")
    draft = target.with_name(f".critickit-{secrets.token_hex(4)}")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.exists():  # before the text goes in, since the mode may keep it private
                shutil.copymode(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
