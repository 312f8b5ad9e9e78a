"""The English of the patients' page, and how a laboratory's own wording takes its place.

Every phrase says “you”, so that it fits one patient as well as two. A result's phrase goes by its cell's ``meaning``,
and a reason for counselling by ``counselling_`` and the name of its line of policy.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from embryogui.analysis.registry import Registry
from embryogui.case.phrases import ENGLISH, Phrase
from embryogui.errors import InputError
from embryogui.project.settings import LaboratorySettings

_PAGE = {
    "opening": Phrase(
        words="Your results",
        explanation="This page says in plain words what the laboratory found in each of your embryos. "
        "The clinical report has the details.",
    ),
    "draft": Phrase(explanation="This is a draft. The laboratory has not yet signed these results."),
    "amended": Phrase(explanation="This page replaces the one that you were given before."),
    "embryo_column": Phrase(words="Embryo"),
    "verdict_column": Phrase(words="For transfer"),
    "chromosomes_column": Phrase(words="Chromosomes"),
    "which_chromosome": Phrase(explanation="Chromosome {number}"),
    "sex_chromosome": Phrase(explanation="A sex chromosome"),
    "order_column": Phrase(words="Suggested order"),
    "fate_transferred": Phrase(words="Transferred"),
    "fate_discarded": Phrase(words="Discarded"),
    "fate_donated": Phrase(words="Donated"),
    "meanings_heading": Phrase(words="What these words mean"),
    "counselling_heading": Phrase(words="Why counselling comes first"),
    "keep_in_mind": Phrase(
        words="What to keep in mind",
        explanation="No test is perfect. It reads a few cells, or traces of DNA, which may differ from the rest of "
        "the embryo.\n"
        "If a pregnancy follows, we advise confirming the result with a test in pregnancy (chorionic villus sampling "
        "or amniocentesis).\n"
        "The tests look only for what this report names. They cannot rule out other conditions, and do not promise a "
        "pregnancy or a healthy child.\n"
        "The decision is yours. Your doctor or genetic counsellor will go through these results with you.",
    ),
    "error_rate": Phrase(explanation="In this laboratory, about 1 result in {number} is wrong."),
    "unreported_carrier_status": Phrase(
        explanation="As you wished, this page does not say whether a healthy child could pass the gene change on. "
        "That played no part in which embryos are suitable."
    ),
    "unreported_ploidy": Phrase(
        explanation="As you wished, no count of the chromosomes is shown. Where one was made, it still played a part "
        "in which embryos are suitable."
    ),
    "unread_gene": Phrase(
        explanation="For {gene}, the laboratory did not look for the gene change. It only found which grandparent's "
        "copy each embryo has. No result here says whether the parent at risk has the change, or that an embryo has "
        "it. Ask for any test in pregnancy to be done in the same way."
    ),
}
_VERDICTS = {
    "verdict_suitable": Phrase(words="Suitable", explanation="The tests found no reason against transfer."),
    "verdict_counselling": Phrase(
        words="Suitable after counselling",
        explanation="Transfer is possible. Talk it through with your genetic counsellor first.",
    ),
    "verdict_untested": Phrase(
        words="Not biopsied",
        explanation="No cells were taken from the embryo, so nothing is known of its genes or chromosomes.",
    ),
    "verdict_retest": Phrase(
        words="To retest",
        explanation="The tests gave no clear answer. Another biopsy or a further test may give one.",
    ),
    "verdict_not_suitable": Phrase(
        words="Not suitable", explanation="The tests found a reason against transfer."
    ),
    "verdict_review": Phrase(words="To review", explanation="The laboratory has still to review a result."),
    "verdict_pending": Phrase(
        words="No decision yet", explanation="The laboratory has not finished its analysis."
    ),
}
_RESULTS = {
    "unaffected": Phrase(
        words="Unaffected", explanation="The embryo did not inherit the gene change that was tested for."
    ),
    "carrier": Phrase(
        words="Carrier",
        explanation="The embryo has one changed copy of the gene and one usual copy. A carrier is not expected to "
        "have the condition, but could pass the change on to their own children.",
    ),
    "x_linked_carrier": Phrase(
        words="Carrier, may have symptoms",
        explanation="The embryo has one changed copy of a gene on the X chromosome and one usual copy. Many such "
        "carriers are healthy, but some have signs of the condition. They could pass the change on.",
    ),
    "not_affected": Phrase(
        words="Not affected", explanation="The embryo is not expected to have the condition."
    ),
    "carrier_status_unknown": Phrase(
        words="Not affected, may be a carrier",
        explanation="At least one of the embryo's two copies of the gene is free of the change that was tested for. "
        "The test could not tell whether the other is.",
    ),
    "affected": Phrase(
        words="Affected",
        explanation="The embryo inherited the gene change, and is expected to have the condition.",
    ),
    "raised_risk": Phrase(
        words="Has the gene change",
        explanation="The embryo inherited the gene change. That raises the chance of the condition, but does not "
        "make it certain.",
    ),
    "low_risk": Phrase(
        words="Low risk",
        explanation="The test could not fully rule out that the embryo is affected, but the chance is small.",
    ),
    "probably_affected": Phrase(
        words="Probably has the gene change",
        explanation="The embryo has most likely inherited what was tested for, but the test is not certain.",
    ),
    "euploid": Phrase(words="Euploid", explanation="The tested cells had the usual number of chromosomes."),
    "aneuploid": Phrase(
        words="Aneuploid",
        explanation="The tested cells had extra or missing chromosomes, or parts of them, or a pair from one parent. "
        "Such embryos mostly do not implant or end in miscarriage, and some lead to a child with a serious condition.",
    ),
    "lone_segment": Phrase(
        words="Part of a chromosome changed",
        explanation="The tested cells had one part of a chromosome extra or missing. Another biopsy of the same "
        "embryo often does not show such a change.",
    ),
    "mosaic": Phrase(
        words="Mosaic",
        explanation="Some of the tested cells seem to have a chromosome change, and others not. The rest of the "
        "embryo may differ from them.",
    ),
    "inconclusive": Phrase(words="Inconclusive", explanation="The test was done, but could not tell."),
    "no_result": Phrase(words="No result", explanation="The sample gave no result that can be relied on."),
    "in_doubt": Phrase(
        words="In doubt", explanation="There is a result, but the laboratory has reason to question it."
    ),
    "not_tested": Phrase(words="Not tested", explanation="This test was not done on the embryo."),
    "unfinished": Phrase(words="Not finished", explanation="The laboratory has still to finish this test."),
}
_MOSAIC = Phrase(
    explanation="Mosaic embryos have led to healthy births, but may implant less often and miscarry more often. "
    "Rarely, the change is still there in the pregnancy."
)
_COUNSELLING = {
    "counselling_carriers": Phrase(explanation="A child could be a carrier, and pass the gene change on."),
    "counselling_x_linked_carriers": Phrase(
        explanation="A child could be a carrier, and some carriers have signs of the condition."
    ),
    "counselling_low_risk": Phrase(
        explanation="A small chance of the condition remains, so a test in pregnancy is advised."
    ),
    "counselling_segmental_mosaics": _MOSAIC,
    "counselling_low_mosaics": _MOSAIC,
    "counselling_complex_mosaics": _MOSAIC,
    "counselling_high_mosaics": _MOSAIC,
    "counselling_lone_segments": Phrase(
        explanation="If the changed part of a chromosome is in the rest of the embryo, it could harm a child."
    ),
    "counselling_untested_ploidy": Phrase(
        explanation="The chromosomes were not tested, so the usual chance of a chromosome change remains."
    ),
    "counselling_culture_medium": Phrase(
        explanation="The test read DNA from the fluid that the embryo grew in. That is less reliable than a biopsy."
    ),
    "counselling_other": Phrase(explanation="The clinical report has a point that needs explaining."),
}
_NEVER_ON_ONE_PAGE = {"Unaffected", "Not affected"}


def english(registry: Registry) -> dict[str, Phrase]:
    """Every phrase, as the program and its plugins have it."""
    of_plugins = {
        name: phrase for each in registry.analyses.values() for name, phrase in each.wording.items()
    }
    core = _PAGE | _VERDICTS | _RESULTS | _COUNSELLING
    return core | {name: phrase for name, phrase in of_plugins.items() if name not in core}


def languages(settings: LaboratorySettings) -> list[str]:
    return list(dict.fromkeys([ENGLISH, *sorted(settings.wordings)]))


def wording_in(language: str, settings: LaboratorySettings, registry: Registry) -> dict[str, Phrase]:
    """What the laboratory has not put into that language stays in its English."""
    phrases = english(registry)
    for each in (ENGLISH, language):
        own = settings.wordings.get(each, {})
        phrases = {name: own.get(name, Phrase()).over(phrase) for name, phrase in phrases.items()}
    return phrases


def check_wording(language: str, own: Mapping[str, Phrase], original: Mapping[str, Phrase]) -> None:
    """Refuse a blank that was lost or made up, and a result that would read as another does, or did at first."""
    results = {
        name: usual
        for name, usual in original.items()
        if usual.words and usual.explanation and name not in _PAGE
    }
    named = {
        _plain(text): usual.words for usual in results.values() for text in (usual.words, usual.explanation)
    }
    for name, usual in original.items():
        phrase = own.get(name, Phrase()).over(usual)
        if phrase.blanks != usual.blanks:
            wanted = " and ".join(f"{{{blank}}}" for blank in sorted(usual.blanks)) or "nothing in braces"
            raise InputError(f"In {language}, “{phrase.words or phrase.explanation}” must have {wanted}.")
        for text in (phrase.words, phrase.explanation) if name in results else ():
            other = named.setdefault(_plain(text), usual.words)
            if other != usual.words and {other, usual.words} != _NEVER_ON_ONE_PAGE:
                raise InputError(f"In {language}, “{text}” stands for both “{usual.words}” and “{other}”.")


def _plain(text: str) -> str:
    return re.sub(r"[\s.,;:!?]", "", text.casefold())
