"""Writing an exported file whole, or not at all."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from embryogui.errors import InputError


def save_bytes(path: Path | str, content: bytes) -> None:
    """A failure, such as a full disk, leaves any earlier file of that name as it was."""
    path = Path(path)
    partial = path.parent / f"{path.name}.partial"
    try:
        partial.write_bytes(content)
        _put_in_place(partial, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _put_in_place(new: Path, path: Path) -> None:
    try:
        new.replace(path)
    except PermissionError:
        if not path.is_file():
            raise
        # Windows replaces no file that a viewer or Excel has open, and says only “Access is denied”.
        raise InputError(
            f"{path} is open in another program, or is read-only, so it was left as it was. "
            "Close it there and try again, or save under another name."
        ) from None
