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
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
