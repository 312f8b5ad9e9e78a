"""Format 1 to format 2 for the aneuploidy plugin, on plain JSON.

``upgrade_aneuploidy`` is for each stored result. ``upgrade_aneuploidy_settings`` is for every stored case, with or
without a result. Either may be called first.
"""

from __future__ import annotations

import re
from typing import Any

Json = dict[str, Any]

_REFERENCES = {"none": "none", "the run": "run", "the panel of normals": "panel", "the array's own": "array"}
_CHECKS = ["ploidy", "parentage"]
_DEFAULT_LIMITS = {
    "mosaic_from": 20,
    "aneuploid_from": 80,
    "segment_mb": 10,
    "min_reads": 100_000,
    "max_noise": 0.3,
    "mapping_quality": 20,
}


def upgrade_aneuploidy_settings(case: Json) -> None:
    settings = case.get("settings", {}).get("aneuploidy", {})
    if "outside" in settings:
        settings["outside_results"] = settings.pop("outside")
        for result in settings["outside_results"]:
            result["karyotype"].pop("reason", None)
    limits = {name: settings.pop(name, default) for name, default in _DEFAULT_LIMITS.items()}
    if own := {name: value for name, value in limits.items() if value != _DEFAULT_LIMITS[name]}:
        reason = "Set for this case before the laboratory kept limits of its own."
        departure = {"limits": own, "by": "someone not recorded", "reason": reason, "on": case["opened"]}
        case["departures"] = {"aneuploidy": departure}


def upgrade_aneuploidy(inputs: Json, result: Json, case: Json) -> None:
    embryos = inputs.pop("embryos")
    tubes = {tube["id"]: tube for embryo in embryos for tube in embryo["tubes"]}
    inputs["wording"] = {
        "embryos": {embryo["id"]: embryo["name"] for embryo in embryos},
        "biopsies": {tube["id"]: _label(embryo, tube) for embryo in embryos for tube in embryo["tubes"]},
        "x_linked": inputs.pop("x_linked"),
    }
    inputs["biopsies"] = []
    inputs["outside_results"] = []
    for embryo in embryos:
        for tube in embryo["tubes"]:
            if sources := _sources(tube):
                label = _label(embryo, tube)
                inputs["biopsies"].append(_tube(tube["id"], label, embryo["id"], "embryo", sources, case))
            if tube["outside"]:
                tube["outside"]["karyotype"].pop("reason", None)
                inputs["outside_results"].append(tube["outside"])
    inputs["parents"] = []
    for role in ("father", "mother"):
        if sources := inputs.pop(f"{role}s"):
            inputs["parents"].append(_tube(case[role], role.capitalize(), case[role], role, sources, case))
    for embryo in result["embryos"]:
        _upgrade_embryo(embryo, tubes)


def _label(embryo: Json, tube: Json) -> str:
    if tube["label"] == "biopsy 1" and len(embryo["tubes"]) == 1:
        return str(embryo["name"])
    return f"{embryo['name']}, {tube['label']}"


def _sources(tube: Json) -> list[Json]:
    return [*tube["depth"], tube["genotypes"]] if tube["genotypes"] else list(tube["depth"])


def _tube(tube: str, label: str, subject: str, role: str, sources: list[Json], case: Json) -> Json:
    """A sample keeps its id where the case still has it."""
    ids = {(sample["file"], sample["name"]): sample["id"] for sample in case["samples"]}
    samples = [
        {
            "id": ids.get((source["file"], source["sample"]), f"{source['file']}:{source['sample']}"),
            "file": source["file"],
            "name": source["sample"],
            "subject": subject,
        }
        for source in sources
    ]
    return {"id": tube, "label": label, "subject": subject, "role": role, "samples": samples}


def _message(text: str, consequence: str, consent: list[str]) -> Json:
    """Format 1 kept only the words."""
    return {
        "name": "format_1",
        "title": "No result" if consequence == "stop" else "Note",
        "template": "{text}",
        "arguments": {"text": text[0].upper() + text[1:].removesuffix(".") + "."},
        "consequence": consequence,
        "consent": consent,
    }


def _reasons(karyotype: Json, assessed: bool) -> list[Json]:
    reason = karyotype.pop("reason", "")
    if karyotype["status"] != "no_result":
        return []
    if assessed:
        return [_message(reason or "no reason was recorded", "stop", _CHECKS)]
    return [_message(reason or "no reason was recorded", "remark", [])]


def _upgrade_embryo(embryo: Json, tubes: dict[str, Json]) -> None:
    del embryo["name"]
    readings = embryo["measurements"] = embryo.pop("readings")
    messages = _reasons(embryo["karyotype"], any(reading["assessed"] for reading in readings))
    if note := embryo.pop("note"):
        # It may quote the laboratory's reason for accepting a biopsy.
        messages.append(_message(note, "remark", _CHECKS))
    for reading in readings:
        notes = [_message(note, "remark", ["ploidy"]) for note in reading.pop("notes")]
        if private := reading.pop("private"):
            notes.append(_message(private, "remark", _CHECKS))
        genotypes = reading.pop("genotypes")
        if sites := re.fullmatch(r"([\d,]+) informative sites\.", genotypes):
            reading["quality"]["informative_sites"] = int(sites[1].replace(",", ""))
        elif genotypes:
            notes.append(_message(f"Genotypes {genotypes[0].lower()}{genotypes[1:]}", "remark", _CHECKS))
        reading["messages"] = _reasons(reading["karyotype"], reading["assessed"]) + notes
        messages += notes
        label = reading.pop("label")
        sources = [] if reading["method"] == "outside" else _sources(tubes[reading["biopsy"]])
        files = [source["file"] for source in sources if source["sample"] == label]
        reading["files"] = files if len(files) == 1 else []
        reference, _, count = reading["quality"]["reference"].partition(" (")
        reading["quality"]["reference"] = _REFERENCES.get(reference, "")
        reading["quality"]["references"] = int(count.removesuffix(")") or 0)
    embryo["messages"] = messages
