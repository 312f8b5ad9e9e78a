"""Maps, presets, default models, the report template and fonts."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """The path of a file that ships with the program."""
    return Path(__file__).parent.joinpath(*parts)
