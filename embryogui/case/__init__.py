"""What a case holds, as typed immutable values. Nothing here reads or writes a file."""

from embryogui.case.absolute_risk import AbsoluteRisk, risk_percent
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.conditions import (
    CHROMOSOMES,
    INHERITANCE_NAMES,
    ORIGIN_NAMES,
    PARENTS,
    UNTESTABLE,
    ZYGOSITIES,
    Condition,
    Inheritance,
    Origin,
    Parent,
    Variant,
    parse_variant,
    zygosity,
)
from embryogui.case.cycles import only_cycle
from embryogui.case.disclosure import Disclosure
from embryogui.case.grades import Grade, read_grade
from embryogui.case.grounds import Ground, PolicyLine
from embryogui.case.guessing import guess_embryo
from embryogui.case.indications import Indication, UsableShare
from embryogui.case.messages import WITHHELD, Message, MessageKind, Named, disclosed, having
from embryogui.case.people import MAX_AGE, Diagnosis, Family, Partnership, Person, Sex
from embryogui.case.phrases import Phrase
from embryogui.case.risks import SURELY_AFFECTED, risk_words
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES, role_of, role_of_person
from embryogui.case.samples import GENOTYPE_KINDS, HAPLOTYPE_KINDS, Build, DataFile, Role, Sample, StrMarker
from embryogui.case.tubes import Tube, names_in, tubes_of
from embryogui.case.unread import UnreadGene

__all__ = [
    "CHROMOSOMES",
    "EMBRYO_ROLES",
    "GENOTYPE_KINDS",
    "HAPLOTYPE_KINDS",
    "INHERITANCE_NAMES",
    "MAX_AGE",
    "ORIGIN_NAMES",
    "PARENTS",
    "ROLE_NAMES",
    "SURELY_AFFECTED",
    "UNTESTABLE",
    "WITHHELD",
    "ZYGOSITIES",
    "AbsoluteRisk",
    "Assignment",
    "Build",
    "Case",
    "Condition",
    "DataFile",
    "Diagnosis",
    "Disclosure",
    "Family",
    "Grade",
    "Ground",
    "Indication",
    "Inheritance",
    "Message",
    "MessageKind",
    "Named",
    "Origin",
    "Parent",
    "Partnership",
    "Person",
    "Phrase",
    "PolicyLine",
    "Role",
    "Sample",
    "Sex",
    "StrMarker",
    "Tube",
    "UnreadGene",
    "UsableShare",
    "Variant",
    "assign",
    "disclosed",
    "guess_embryo",
    "having",
    "names_in",
    "only_cycle",
    "parse_variant",
    "read_grade",
    "risk_percent",
    "risk_words",
    "role_of",
    "role_of_person",
    "tubes_of",
    "zygosity",
]
