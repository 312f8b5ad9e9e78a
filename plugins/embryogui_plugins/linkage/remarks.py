"""The names and words of linkage's flags and notes, and how much of them an output may show."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from embryogui.case import Disclosure
from embryogui_plugins.linkage.results import Remark, Secret

if TYPE_CHECKING:
    from embryogui.inheritance import Assessment

# Each remark's short title, and what it gives away.
_KINDS: dict[str, tuple[str, Secret]] = {
    "not_this_family": ("Not this family's sample", "parentage"),
    "parent_mismatch": ("A parent's sample does not fit", "parentage"),
    "failed_amplification": ("Failed amplification", ""),
    "maternal_contamination": ("Maternal contamination", ""),
    "trisomy": ("Trisomy at the locus", "ploidy"),
    "monosomy": ("Monosomy at the locus", "ploidy"),
    "uniparental_disomy": ("Uniparental disomy at the locus", "ploidy"),
    "not_haploid": ("Not haploid", ""),
    "sex_mismatch": ("Sex differs from the stated one", "ploidy"),
    "duplicate": ("Two tubes from one embryo", ""),
    "biopsies_disagree": ("Biopsies disagree", ""),
    "polar_bodies_disagree": ("Polar bodies disagree", ""),
    "direct_test_disagrees": ("Direct test disagrees", ""),
    "copy_number": ("Abnormal copy number at the locus", "ploidy"),
    "copy_number_nearby": ("Copy number change on this chromosome", "ploidy"),
    "excluded": ("Excluded", ""),
    "crossover": ("Crossover near the variant", ""),
    "double_crossover": ("Double crossover", ""),
    "few_markers": ("Few markers", ""),
    "direct_test_dropout": ("Dropout in the direct test", "carrier_status"),
    "needs_direct_test": ("Needs a direct test", ""),
    "polar_bodies_only": ("From polar bodies alone", ""),
    "sample_set_aside": ("A sample was set aside", ""),
    "traces": ("Traces of other DNA", ""),
    "resolution": ("Disagreement resolved", ""),
    "phase_unsettled": ("Phase not settled", ""),
    "phase_from_one": ("Phase rests on one sample", ""),
    "phase_by_exclusion": ("Phase by exclusion", "relatives"),
    "status_opposed": ("Stated status opposed", "relatives"),
    "reference_crossover": ("Crossover in a relative", "relatives"),
    "shared_haplotype": ("The parents share a haplotype", ""),
    "outside_gene": ("Variant outside its gene", ""),
    "variant_unseen": ("Variant not seen in the data", ""),
    "every_copy": ("Variant on every copy", ""),
    "unsound": ("Did not pass the sample checks", ""),
}
_UNSOUND = Remark(name="unsound", text="A sample did not pass the checks.")


def remark(name: str, text: str) -> Remark:
    return Remark(name=name, text=text, secret=_KINDS[name][1])


def title(each: Remark) -> str:
    return _KINDS[each.name][0]


def flag_of(assessment: Assessment, label: str) -> Remark | None:
    if assessment.trouble is None:
        return None
    detail = assessment.best.detail
    stranger = "is unrelated to the rest of the family" if detail == "unrelated" else f"is {detail} child"
    words = {
        "failed_amplification": f"has too few sound data (call rate {assessment.quality.call_rate:.0%})",
        "not_this_family": f"{stranger}, by its genotypes. Check the tubes' labels",
        "maternal_contamination": f"is contaminated: {detail}",
        "trisomy": f"seems to have three copies here: {detail}"
        + ". Heavy maternal contamination can look the same" * detail.startswith("both of the mother"),
        "monosomy": f"shows {detail}",
        "uniparental_disomy": f"has two copies here, {detail}",
        "not_haploid": f"should have one haplotype, but shows {detail}",
        "sex_mismatch": f"has {detail}, against its stated sex",
    }
    return remark(assessment.trouble, f"{label} {words[assessment.trouble]}.")


def disclosed(remarks: Iterable[Remark], disclosure: Disclosure) -> list[Remark]:
    """A hidden problem with a sample still shows as one, without its nature."""
    shown = []
    for each in remarks:
        if not each.secret or getattr(disclosure, each.secret):
            shown.append(each)
        elif each.secret in ("parentage", "ploidy") and each.name != "copy_number_nearby":
            shown.append(_UNSOUND)
    return list(dict.fromkeys(shown))
