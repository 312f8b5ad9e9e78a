"""The reference genome.

Format 1 kept a FASTA file's path in each case, for each of three analyses, with no build and no checksum. A
migration reads no file, so it cannot tell which of them the laboratory should use. Each path becomes one of the
laboratory's ``references`` with no checksum: the settings offer it, and nothing uses it until it has been checked.
"""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

_SETTINGS = {"linkage": "reference", "aneuploidy": "fasta", "prs": "fasta"}


def move_references(case: Json, laboratory: Json) -> None:
    """``laboratory`` is the laboratory's settings, or ``{}`` where the project has none yet."""
    for analysis, setting in _SETTINGS.items():
        path = case["settings"].get(analysis, {}).pop(setting, "")
        if not path:
            continue
        offered = laboratory.setdefault("references", [])
        if all(file["path"] != path for file in offered):
            offered.append(_file(f"earlier {len(offered) + 1}", path))


def upgrade_reference(analysis: str, inputs: Json) -> None:
    """A stored result keeps the path that it was given."""
    if analysis not in _SETTINGS:
        return
    holder = inputs if analysis == "aneuploidy" else inputs["settings"]
    path = holder.pop(_SETTINGS[analysis], "")
    inputs["reference"] = _file("earlier", path) if path else None


def _file(identity: str, path: str) -> Json:
    return {"id": identity, "path": path, "kind": "fasta"}
