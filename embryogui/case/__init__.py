"""What a case holds, as typed immutable values. Nothing here reads or writes a file."""

from embryogui.case.case import Case
from embryogui.case.conditions import (
    CHROMOSOMES,
    INHERITANCE_NAMES,
    PARENTS,
    Condition,
    Inheritance,
    Origin,
    Parent,
    Variant,
    parse_variant,
)
from embryogui.case.disclosure import Disclosure
from embryogui.case.guessing import guess_embryo
from embryogui.case.people import MAX_AGE, Family, Partnership, Person, Sex
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES, Assignment, assign, role_of, role_of_person
from embryogui.case.samples import GENOTYPE_KINDS, Build, DataFile, Role, Sample

__all__ = [
    "CHROMOSOMES",
    "EMBRYO_ROLES",
    "GENOTYPE_KINDS",
    "INHERITANCE_NAMES",
    "MAX_AGE",
    "PARENTS",
    "ROLE_NAMES",
    "Assignment",
    "Build",
    "Case",
    "Condition",
    "DataFile",
    "Disclosure",
    "Family",
    "Inheritance",
    "Origin",
    "Parent",
    "Partnership",
    "Person",
    "Role",
    "Sample",
    "Sex",
    "Variant",
    "assign",
    "guess_embryo",
    "parse_variant",
    "role_of",
    "role_of_person",
]
