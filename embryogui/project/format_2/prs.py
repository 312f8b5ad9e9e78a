"""Format 1 to format 2 for the stored inputs and results of polygenic scores and screening, on plain JSON."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]


def upgrade_prs(inputs: Json, result: Json, case: Json) -> None:
    ids: dict[str, list[str]] = {}
    for place, subject in enumerate(inputs["subjects"]):
        ids.setdefault(subject["name"], []).append(subject["id"])
        _upgrade_subject(subject, place, case)
    for score in result["scores"]:
        for scored in score["people"]:
            del scored["name"]
            scored["in_carriers"] = bool(scored["curve"] and scored["curve"]["gene"])
            scored["reason"] = _reason(scored["reason"], scored.pop("secret"), scored["sum"] is None)
        for matching in score["matchings"]:
            matching["subjects"] = [each for name in matching.pop("names") for each in ids[name]]
            del matching["couple"]


def upgrade_pes(inputs: Json, result: Json, case: Json) -> None:
    """An embryo's risk moves from the result to the inputs."""
    sex = inputs["settings"]["disease"]["sex"]
    for embryo, risk in zip(inputs["embryos"], result.pop("embryo_risks"), strict=True):
        embryo["risk"] = {"total": risk, "if_sex": "" if sex == "any" else sex}


def _upgrade_subject(subject: Json, place: int, case: Json) -> None:
    couple = (case["patient"], case["partner"])
    subject["place"] = place
    for variant in subject["variants"]:
        del variant["cancer"]
    subject["relative"] = subject["role"] != "embryo" and subject["id"] not in couple
    if subject["relative"] and subject["role"] in ("father", "mother"):
        subject["name"] = "Sperm donor" if subject["role"] == "father" else "Egg donor"
    subject["withheld"] = _reason(subject["withheld"], subject.pop("secret"), True)
    ids = {(sample["file"], sample["name"]): sample["id"] for sample in case["samples"]}
    for number, tube in enumerate(subject["tubes"]):
        amplified = tube.pop("amplified")
        tube["id"] = f"{subject['id']}:{number}"
        tube["label"] = subject["name"]
        tube["subject"] = subject["id"]
        tube["samples"] = [
            {
                "id": ids.get((file, name), f"{file}:{name}"),
                "file": file,
                "name": name,
                "subject": subject["id"],
                "amplified": amplified,
            }
            for file, name in tube.pop("data")
        ]


def _reason(text: str, secret: str, no_score: bool) -> Json | None:
    """Format 1 kept only the words. Why a sample got no score stays in the laboratory."""
    if not text:
        return None
    consent = ["parentage"] if no_score else []
    if secret == "ploidy":
        consent.append("ploidy")
    return {
        "name": "format_1",
        "title": "No score" if no_score else "Note",
        "template": "{text}",
        "arguments": {"text": text},
        "consequence": "stop" if no_score else "remark",
        "consent": consent,
    }
