"""Whether a diagnosis, as someone typed it, is a given disease."""

from __future__ import annotations

import re

from embryogui.risk.diseases import words_of

# Spellings of a diagnosis. Some are subtypes, and so are no synonyms for a score's trait.
_SPELLINGS = {
    r"hgsoc|lgsoc|hgsc|eoc|ovca": "ovarian cancer",
    r"fallopian( tube)?|tubal|primary peritoneal": "ovarian",
    r"cancer of (the |both )?ovaries": "ovarian cancer",
    r"tnbc": "breast cancer",
    r"cancers|adenocarcinoma": "cancer",
    r"t1dm?": "type 1 diabetes",
    r"t2dm?": "type 2 diabetes",
    r"type i": "type 1",
    r"type ii": "type 2",
    r"high blood pressure": "hypertension",
    r"crohn'?s?|ulcerative colitis": "inflammatory bowel disease",
}
# What says more of a disease and leaves it that disease: its stage, grade, side, onset or histology.
_DETAILS = re.compile(
    r"\b((stage|figo|grade) \w+|(high|low)\W?grade|(early|late|young)\W?onset|(pre|post)\W?menopausal"
    r"|(triple|er|pr|her2)\W?(negative|positive)|(er|pr|her2)[+-]|clear\W?cell|serous|endometrioid|mucinous"
    r"|ductal|lobular|bilateral|contralateral|left|right|metastatic|recurrent|advanced|primary|essential|paranoid|major"
    r"|mild|moderate|severe|chronic|died|diagnosed|dx|aged?|at|in|\d{2,4})(?!\w)"
)
_BETWEEN_DIAGNOSES = re.compile(r"[,;/+&]|\b(?:and|with|then)\b")
_DENIED = re.compile(r"^\W*(no|not|never)\b|\b(ruled out|excluded|benign)\b")
_DOUBTED = re.compile(r"\?|\b(no|not|or|risk|family|possibl[ey]|probabl[ey]|suspected|unconfirmed)\b")
_GROWTHS = {"cancer", "tumour", "tumor", "neoplasm", "malignancy", "mass"}


def is_diagnosis_of(text: str, disease: str) -> bool | None:
    """None where the words leave it open, as in “?ovarian cancer”, “ovarian tumour” or “pulmonary hypertension”."""
    wanted = words_of(disease)
    if wanted and words_of(text) == wanted and not _DOUBTED.search(text.casefold()):
        return True
    text = text.casefold().replace("’", "'")
    for spelling, meaning in _SPELLINGS.items():
        text = re.sub(rf"\b({spelling})\b", meaning, text)
    # A detail stays where it is part of the disease's name, as in "chronic kidney disease".
    plain = _DETAILS.sub(lambda detail: detail[0] if words_of(detail[0]) <= wanted else " ", text)
    parts = [part for part in _BETWEEN_DIAGNOSES.split(plain) if not _DENIED.search(part)]
    named = [words_of(part) for part in parts]
    if any("cancer" in words for words in named):
        # As in "breast and ovarian cancer".
        named += [words | {"cancer"} for words in named if len(words) == 1]
    if wanted and wanted in named:
        return None if _DOUBTED.search(text) or _DENIED.search(text) else True
    named += [words | {"cancer"} for words in named if words & _GROWTHS]
    return None if wanted and any(wanted <= words for words in named) else False
