"""The questions about a variant that both parents have."""

import pytest

from embryogui.case import Person, parse_variant
from embryogui.case.conditions import KnownStatus
from embryogui.genome import Region
from embryogui.inheritance import Design, simulate_family
from embryogui.window.dialogs.conditions import ConditionDialog
from support import make_case

DELETION = "16:215400-234700:del"


def case_with_one_deletion():
    case = make_case(embryos=1).replace(build="GRCh37")
    variants = [parse_variant(parent, DELETION) for parent in ("father", "mother")]
    return case.with_condition(case.conditions[0].replace(variants=variants, gene="HBA1"))


def edit_condition(workstation):
    dialog = ConditionDialog(workstation.state, workstation.window, workstation.case.conditions[0])
    dialog.open()
    workstation.settle()
    return dialog.form


def test_two_deletions_are_asked_about(workstation):
    workstation.start(make_case(embryos=1), ["aneuploidy"])
    form = edit_condition(workstation)
    assert not form.same.isVisible() and form.origins["mother"].currentText() == "Origin not known"
    for line in form.positions.values():
        workstation.type(line, DELETION)
    workstation.click("Save")
    assert "Say whether both parents have the same variant" in workstation.dialog.problem.text()
    workstation.pick(form.same, "Yes, the same variant")
    workstation.pick(form.origins["mother"], "Inherited")
    workstation.click("Save")
    (condition,) = workstation.case.conditions
    assert condition.shares_variant
    assert [(each.end, each.origin) for each in condition.variants] == [
        (234_700, "unknown"),
        (234_700, "inherited"),
    ]


def test_a_zygosity_is_stated_and_never_becomes_one_parents_variant(workstation):
    case = case_with_one_deletion()
    child = Person(name="Child", father=case.father, mother=case.mother)
    family = workstation.start(case.with_person(child), ["aneuploidy"]).tab("Family and samples")
    workstation.click("Relatives and direct tests…", family.conditions.card)
    workstation.pick(workstation.dialog.statuses[child.id].zygosity, "Heterozygous")
    workstation.click("Save")
    assert workstation.case.conditions[0].statuses == (
        KnownStatus(subject=child.id, paternal=True, maternal=False),
    )
    assert family.conditions.table.table.rows[0][-1] == "Child"
    workstation.pick(edit_condition(workstation).same, "No, two different variants")
    workstation.click("Save")
    assert "changes what the known results mean" in workstation.dialog.problem.text()


@pytest.mark.parametrize("word", ["het", "Carrier"])
def test_the_table_of_roles_asks_for_a_zygosity(workstation, tmp_path, word):
    workstation.start(case_with_one_deletion(), ["aneuploidy"])
    family = simulate_family(Design(regions=(Region("16", 100_000, 200_000),), embryos=1), 1)
    family.write_vcf(vcf := tmp_path / "family.vcf")
    workstation.choose(vcf)
    workstation.menu("Add files")
    roles = workstation.dialog.roles
    (sheet := tmp_path / "sheet.csv").write_text(f"sample,role,zygosity\nchild,child,{word}\nE1,embryo,")
    workstation.choose(sheet)
    workstation.click("Use a sample sheet…")
    kid = roles.rows[2]
    assert kid.zygosity.currentText() == "Heterozygous" and not kid.paternal.isVisible()
    workstation.pick(kid.zygosity, "Homozygous")
    workstation.click("Confirm")
    assert [(each.paternal, each.maternal) for each in workstation.case.conditions[0].statuses] == [
        (True, True)
    ]
