"""A case's conditions, and linkage's stored inputs and result, from format 1 to format 2."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

# Each of format 1's remarks by name: its title, and what its words may give away.
_LINKAGE_REMARKS: dict[str, tuple[str, tuple[str, ...]]] = {
    "not_this_family": ("Not this family's sample", ("parentage",)),
    "parent_mismatch": ("A parent's sample does not fit", ("parentage",)),
    "failed_amplification": ("Failed amplification", ("parentage",)),
    "maternal_contamination": ("Maternal contamination", ("parentage",)),
    "trisomy": ("Trisomy at the locus", ("parentage",)),
    "monosomy": ("Monosomy at the locus", ("parentage",)),
    "uniparental_disomy": ("Uniparental disomy at the locus", ("parentage",)),
    "not_haploid": ("Not haploid", ("parentage",)),
    "sex_mismatch": ("Sex differs from the stated one", ("parentage",)),
    "duplicate": ("Two tubes from one embryo", ("parentage",)),
    "biopsies_disagree": ("Biopsies disagree", ("parentage",)),
    "polar_bodies_disagree": ("Polar bodies disagree", ("parentage",)),
    "direct_test_disagrees": ("Direct test disagrees", ("parentage",)),
    "copy_number": ("Abnormal copy number at the locus", ("ploidy",)),
    "copy_number_nearby": ("Copy number change on this chromosome", ("ploidy",)),
    "excluded": ("Excluded", ()),
    "crossover": ("Crossover near the variant", ()),
    "double_crossover": ("Double crossover", ("parentage",)),
    "few_markers": ("Few markers", ()),
    "direct_test_dropout": ("Dropout in the direct test", ("carrier_status",)),
    "needs_direct_test": ("Needs a direct test", ()),
    "polar_bodies_only": ("From polar bodies alone", ()),
    "sample_set_aside": ("A sample was set aside", ("parentage",)),
    "traces": ("Traces of other DNA", ("parentage",)),
    "resolution": ("Disagreement resolved", ()),
    "phase_unsettled": ("Phase not settled", ()),
    "phase_from_one": ("Phase rests on one sample", ("relatives", "carrier_status")),
    "phase_by_exclusion": ("Phase by exclusion", ("relatives",)),
    "status_opposed": ("Stated status opposed", ("relatives",)),
    "reference_crossover": ("Crossover in a relative", ("relatives",)),
    "shared_haplotype": ("The parents share a haplotype", ()),
    "outside_gene": ("Variant outside its gene", ()),
    "variant_unseen": ("Variant not seen in the data", ("relatives", "carrier_status")),
    "every_copy": ("Variant on every copy", ()),
}
# X between its pseudoautosomal regions, in bp.
_X_PROPER = {"GRCh37": (2_699_520, 154_931_044), "GRCh38": (2_781_479, 155_701_383)}


def upgrade_linkage(inputs: Json, result: Json, case: Json) -> None:
    couple = (case["patient"], case["partner"])
    inputs["donors"] = [person for person in (case["father"], case["mother"]) if person not in couple]
    inputs["tubes"] = [_linkage_tube(tube) for tube in inputs["tubes"]]
    donated = [t for t in inputs["tubes"] if t["role"] == "sperm" and t["subject"] in inputs["donors"]]
    for number, tube in enumerate(donated, 1):
        tube["label"] = f"Sperm {number}"
    for embryo in inputs["embryos"]:
        if ploidy := embryo.pop("ploidy"):
            embryo["chromosomes"] = {
                "sets": ploidy["sets"],
                "events": ploidy["events"],
                "sexes": [] if ploidy["sex"] == "unknown" else [ploidy["sex"]],
                "sex_chromosomes_abnormal": ploidy["sex_chromosomes_abnormal"],
            }
    variants = {condition["id"]: condition["variants"][0] for condition in inputs["conditions"]}
    first, last = _X_PROPER[result["build"]]
    for found in result["conditions"]:
        variant = variants[found["condition"]]
        found["x_chromosome"] = variant["chrom"] == "X" and first < variant["position"] < last
        found["notes"] = [
            _linkage_message(note, note["name"] == "parent_mismatch") for note in found["notes"]
        ]
        for check in found["samples"]:
            if check["flag"]:
                check["flag"] = _linkage_message(check["flag"], True)
        for calls in (found, *found["comparisons"]):
            for embryo in calls["embryos"]:
                _upgrade_linkage_call(embryo)


def _linkage_tube(old: Json) -> Json:
    """Format 1's tube was one sample. It keeps that sample's id, by which the result knows it."""
    sample = {key: old[key] for key in ("id", "file", "name", "subject", "biopsy", "amplified")}
    sample["material"] = old["role"] if old["role"] in ("sperm", "polar_body_1", "polar_body_2") else "tissue"
    return {key: old[key] for key in ("id", "label", "subject", "role", "sex")} | {"samples": [sample]}


def _upgrade_linkage_call(embryo: Json) -> None:
    del embryo["name"]
    embryo["flags"] = [
        _linkage_message(flag, flag["name"] != "copy_number_nearby") for flag in embryo["flags"]
    ]
    stopping = ("double_crossover", "needs_direct_test")
    embryo["notes"] = [_linkage_message(note, note["name"] in stopping) for note in embryo["notes"]]


def _linkage_message(remark: Json, stop: bool) -> Json:
    title, consent = _LINKAGE_REMARKS[remark["name"]]
    return {
        "name": remark["name"],
        "title": title,
        "template": remark["text"].replace("{", "{{").replace("}", "}}"),
        "arguments": {},
        "consequence": "stop" if stop else "remark",
        "consent": list(consent),
    }


def upgrade_conditions(case: Json) -> None:
    """For the stored case, before anything copies it. A stored result's inputs stay as they were used."""
    for condition in case["conditions"]:
        for variant in condition["variants"]:
            # It was the default, so it is no statement.
            if variant["origin"] == "inherited":
                variant["origin"] = "unknown"
        changes = [(variant["position"], variant["ref"], variant["alt"]) for variant in condition["variants"]]
        if len(changes) == 2 and changes[0] == changes[1]:
            _forget_zygosity(condition)


def _forget_zygosity(condition: Json) -> None:
    """Of one variant in both parents, a yes under each was true of a heterozygous relative too. It now says
    homozygous, so only one is kept: the relative has the variant, and linkage asks for the zygosity."""
    for status in condition["statuses"]:
        if status["paternal"] and status["maternal"]:
            status["maternal"] = None
