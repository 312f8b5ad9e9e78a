"""Later files and cycles, through the window and the real analyses. All data are simulated."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.cycles import name_in_case
from embryogui.case.embryos import Cycle, Embryo
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.inheritance import Design, simulate_family
from embryogui.shell.cycle_choice import CycleChoice
from embryogui.window.dialogs.embryos import AddEmbryos
from embryogui.window.dialogs.files import reassign_samples
from embryogui_plugins.aneuploidy.files.typed_result import parse_result
from embryogui_plugins.aneuploidy.inputs import OutsideResult
from embryogui_plugins.aneuploidy.inputs import Settings as AneuploidySettings
from embryogui_plugins.linkage.inputs import Exclusion
from embryogui_plugins.linkage.inputs import Settings as LinkageSettings
from support import answered

BIOPSIES = {
    "euploid": {},
    "trisomic": {"changes": [Change("21", 3)]},
    "failed": {"reads": 3000},
    "doubtful": {"changes": [Change("5", 1, 10_000_000, 15_000_000)]},
}


@pytest.fixture(scope="module")
def family():
    return simulate_family(Design(embryos=14, spacing=900, depth=4, troubles={2: "contamination"}), 6)


@pytest.fixture(scope="module")
def healthy(family):
    return [tube for tube in family.tubes[5:] if not tube.carries["father"]]


def counts(path, seed=1, **biopsies):
    own = [Biopsy(name, **BIOPSIES[kind]) for name, kind in biopsies.items()]
    simulate_run([*own, *(Biopsy(f"Other {number}") for number in range(4))], seed, kit=1).write(path)
    return with_checksum(identify(path, Registry()))


def vcf(family, path, **tubes):
    rows = [[each is tube for each in family.tubes].index(True) for tube in tubes.values()]
    part = replace(family, tubes=list(tubes.values()), genotypes=family.genotypes.samples(rows))
    part.write_vcf(path, list(tubes))
    return with_checksum(identify(path))


def pgt_a(embryos):
    cycle = Cycle(embryos=[Embryo(name=f"E{number + 1}") for number in range(embryos)])
    return Case.for_couple("C").replace(build="GRCh37", cycles=[cycle])


def pgt_m(family, folder, **embryos):
    father, mother, child = family.tubes[:3]
    file = vcf(family, folder / "family.vcf", father=father, mother=mother, child=child, **embryos)
    rows = [Assignment(file, "father", "father"), Assignment(file, "mother", "mother")]
    rows += [Assignment(file, "child", "child", paternal=child.stated["father"])]
    rows += [Assignment(file, name, "embryo") for name in embryos]
    return assign(pgt_a(0).with_condition(Condition(inheritance="AD", variants=family.variants)), rows)


def add(workstation, *files, cycle=None):
    workstation.tab("Family and samples")
    workstation.choose(*(file.path for file in files))
    workstation.click("Add files…")
    if cycle:
        workstation.pick(workstation.dialog.roles.cycle, cycle)
    workstation.click("Leave out the rest")
    return [row for row in workstation.dialog.roles.rows if not row.sample.startswith("Other")]


def refusal(workstation):
    workstation.click("Confirm")
    return workstation.dialog.problem.text() if workstation.dialog else ""


def run(workstation):
    if workstation.dialog:
        assert refusal(workstation) == ""
    workstation.click("Run all")
    return verdicts(workstation)


def verdicts(workstation):
    return {each.name: workstation.state.verdicts.of(each).verdict for each in workstation.case.embryos}


def edit(workstation, change):
    workstation.state.apply("Edited", change)
    workstation.settle()


def test_scrolling_the_table_gives_no_sample_to_another_embryo(workstation, tmp_path):
    workstation.start(pgt_a(2))
    (row,) = add(workstation, counts(tmp_path / "first.tsv", E1="euploid"))
    dialog = workstation.dialog
    QTest.wheelEvent(dialog.windowHandle(), row.of.mapTo(dialog, row.of.rect().center()), QPoint(0, -120))
    assert row.of.currentText() == "E1"


def test_a_typed_name_is_not_completed_to_another_embryos(workstation, tmp_path):
    workstation.start(pgt_a(0).with_embryo(Embryo(name="E10")))
    (row,) = add(workstation, counts(tmp_path / "first.tsv", E10="euploid"))
    workstation.type(row.of.lineEdit(), "E1")
    assert row.of.currentText() == "E1"


def test_an_unbiopsied_embryo_does_not_get_the_result_of_its_later_namesake(workstation, tmp_path):
    workstation.start(pgt_a(2))
    add(workstation, counts(tmp_path / "first.tsv", E1="trisomic"))
    run(workstation)
    add(workstation, counts(tmp_path / "second.tsv", 2, E1="trisomic", E2="euploid"), cycle="A new cycle")
    found = run(workstation)
    assert (found["E2"], found["E2 (Cycle 2)"]) == ("untested", "suitable")


@pytest.mark.parametrize("why", ["an earlier cycle", "an outside result"])
def test_the_cycle_is_asked_for_without_a_twin(workstation, tmp_path, why):
    (embryo,) = (case := pgt_a(1)).embryos
    if why == "an earlier cycle":
        workstation.start(case.with_cycle(Cycle(name="Cycle 2")))
    else:
        nothing = parse_result("no result", "GRCh37")
        result = OutsideResult(embryo=embryo.id, biopsy=embryo.biopsies[0].id, karyotype=nothing)
        workstation.start(case.with_settings("aneuploidy", AneuploidySettings(outside_results=[result])))
        run(workstation)
    add(workstation, counts(tmp_path / "run.tsv", E1="euploid"))
    assert "which cycle" in refusal(workstation)
    workstation.pick(workstation.dialog.roles.cycle, "Cycle 1")
    assert run(workstation) == {"E1": "suitable"}


def test_a_new_file_at_an_old_path_is_another_file(workstation, tmp_path):
    workstation.start(pgt_a(1))
    add(workstation, counts(tmp_path / "counts.tsv", E1="trisomic"))
    run(workstation)
    add(workstation, counts(tmp_path / "counts.tsv", 2, E1="euploid"), cycle="Cycle 1")
    assert "has data in counts.tsv too" in refusal(workstation)
    workstation.click("Cancel")


def test_an_answer_that_is_filled_in_keeps_to_the_chosen_embryo(workstation, tmp_path, family, healthy):
    snps = vcf(family, tmp_path / "snps.vcf", S1=healthy[0], S2=healthy[1], S3=healthy[2])
    rows = [Assignment(snps, f"S{number}", "embryo", f"E{number}") for number in (1, 2, 3)]
    workstation.start(assign(pgt_m(family, tmp_path), rows))
    rows = add(
        workstation, counts(tmp_path / "run.tsv", S1="euploid", S2="trisomic", S3="euploid"), cycle="Cycle 1"
    )
    workstation.pick(rows[1].of, "E3")
    workstation.pick(rows[2].of, "E2")
    workstation.pick(rows[0].tube, "Same tube as S1 in snps.vcf")
    assert run(workstation) == {"E1": "suitable", "E2": "suitable", "E3": "not_suitable"}


def test_two_files_of_a_new_cycle_do_not_make_two_embryos_of_one(workstation, tmp_path, family, healthy):
    workstation.start(pgt_m(family, tmp_path, E1=healthy[0]))
    files = vcf(family, tmp_path / "new.vcf", E1=healthy[1]), counts(tmp_path / "new.tsv", E1="trisomic")
    rows = add(workstation, *files, cycle="A new cycle")
    workstation.pick(rows[1].tube, "Same tube as E1 in new.vcf")
    assert run(workstation) == {"E1": "counselling", "E1 (Cycle 2)": "not_suitable"}


def test_a_rebiopsy_in_two_files_is_not_two_biopsies(workstation, tmp_path, family, healthy):
    workstation.start(pgt_m(family, tmp_path, E1=healthy[0]))
    files = vcf(family, tmp_path / "re.vcf", E1=family.tubes[4]), counts(tmp_path / "re.tsv", E1="euploid")
    rows = add(workstation, *files, cycle="Cycle 1")
    for row in rows:
        workstation.pick(row.tube, "A rebiopsy")
    assert "a rebiopsy in both re.vcf and re.tsv" in refusal(workstation)
    workstation.pick(rows[1].tube, "Biopsy 3")
    assert run(workstation) == {"E1": "review"}


def two_cycles(tmp_path):
    """E1 and E2 failed in cycle 1. Cycle 2 has an E2 alone, which is euploid."""
    first, second = (
        counts(tmp_path / "1.tsv", E1="failed", E2="failed"),
        counts(tmp_path / "2.tsv", 2, E2="euploid"),
    )
    case = assign(pgt_a(2), [Assignment(first, name, "embryo") for name in ("E1", "E2")])
    return assign(
        case.with_cycle(Cycle(name="Cycle 2")), [Assignment(second, "E2", "embryo", "E2 (Cycle 2)")]
    )


def test_a_sheet_does_not_choose_the_cycle_and_a_third_stays_whole(workstation, tmp_path):
    workstation.start(two_cycles(tmp_path))
    (sheet := tmp_path / "sheet.csv").write_text("sample,role,biopsy_number\nE1,embryo,1\nE2,embryo,1\n")
    add(workstation, counts(tmp_path / "3.tsv", 3, E1="euploid", E2="trisomic"), SimpleNamespace(path=sheet))
    assert "which cycle" in refusal(workstation)
    for passed in ("Cycle 1", "Cycle 2", "A new cycle"):
        workstation.pick(workstation.dialog.roles.cycle, passed)
    assert run(workstation) == {
        "E1": "retest",
        "E2": "retest",
        "E2 (Cycle 2)": "suitable",
        "E1 (Cycle 3)": "suitable",
        "E2 (Cycle 3)": "not_suitable",
    }


@pytest.mark.parametrize("detour", ["role", "cycle"])
def test_roles_that_are_opened_again_keep_to_their_cycle(workstation, tmp_path, detour):
    workstation.start(case := two_cycles(tmp_path))
    reassign_samples(workstation.state, workstation.window, case.files[1])
    workstation.settle()
    roles = workstation.dialog.roles
    if detour == "role":
        workstation.pick(roles.rows[0].role, "Not of this case")
        workstation.pick(roles.rows[0].role, "Embryo")
    else:
        workstation.pick(roles.cycle, "Cycle 1")
        assert not roles.rows[0].role.isEnabled()
    assert run(workstation) == {"E1": "retest", "E2": "retest", "E2 (Cycle 2)": "suitable"}


def reopen(workstation, case):
    workstation.start(case)
    reassign_samples(workstation.state, workstation.window, case.files[-1])
    workstation.settle()
    return workstation.dialog.roles


def test_corrections_are_not_lost_to_the_choice_of_cycle(workstation, tmp_path):
    file = counts(tmp_path / "run.tsv", A1="failed", B1="euploid", B2="trisomic")
    case = assign(pgt_a(0), [Assignment(file, "A1", "embryo")]).with_cycle(Cycle(name="Cycle 2"))
    roles = reopen(workstation, assign(case, [Assignment(file, name, "embryo") for name in ("B1", "B2")]))
    assert not any(row.of.isEnabled() for row in roles.rows)
    workstation.pick(roles.cycle, "Cycle 2")
    workstation.pick(roles.rows[1].of, "B2")
    workstation.pick(roles.rows[2].of, "B1")
    workstation.pick(roles.cycle, "Cycle 1")
    assert roles.cycle.currentText() == "Cycle 2"
    assert run(workstation) == {"A1": "retest", "B1": "not_suitable", "B2": "suitable"}


@pytest.mark.parametrize("detour", ["role", "sheet"])
def test_a_biopsy_that_was_set_aside_keeps_its_number(workstation, tmp_path, detour):
    first, second = counts(tmp_path / "1.tsv", E1="failed"), counts(tmp_path / "2.tsv", 2, E1="euploid")
    rows = [Assignment(first, "E1", "embryo"), Assignment(second, "E1", "embryo", rebiopsy=True)]
    (embryo,) = (case := assign(pgt_a(1), rows)).embryos
    roles = reopen(
        workstation,
        case.with_embryo(embryo.replace(accepted_biopsy=embryo.biopsies[0].id, resolution="Swap")),
    )
    if detour == "role":
        workstation.pick(roles.rows[0].role, "Child")
        workstation.pick(roles.rows[0].role, "Embryo")
    else:
        (sheet := tmp_path / "sheet.csv").write_text("sample,role\nE1,embryo\n")
        workstation.choose(sheet)
        workstation.click("Use a sample sheet…")
    assert roles.rows[0].tube.currentText() == "Biopsy 2"
    assert run(workstation) == {"E1": "retest"}


def test_a_sample_that_moves_to_an_embryo_with_data_is_asked_about(workstation, tmp_path):
    first, second = counts(tmp_path / "1.tsv", E1="failed"), counts(tmp_path / "2.tsv", 2, E2="euploid")
    roles = reopen(
        workstation, assign(pgt_a(2), [Assignment(first, "E1", "embryo"), Assignment(second, "E2", "embryo")])
    )
    workstation.pick(roles.rows[0].of, "E1")
    assert "has data in 1.tsv too" in refusal(workstation)
    workstation.click("Cancel")


def test_a_sheet_without_statuses_leaves_those_that_were_stated(workstation, tmp_path, family):
    reopen(workstation, case := pgt_m(family, tmp_path))
    (sheet := tmp_path / "sheet.csv").write_text("sample,role\nfather,father\nmother,mother\nchild,child\n")
    workstation.choose(sheet)
    workstation.click("Use a sample sheet…")
    assert (refusal(workstation), workstation.case) == ("", case)


def test_brackets_in_an_embryos_own_name_are_part_of_it(workstation, tmp_path):
    workstation.start(pgt_a(0).with_embryo(Embryo(name="E1 (thawed)")).with_embryo(Embryo(name="E2 (D5)")))
    add(workstation, counts(tmp_path / "run.tsv", **{"E1": "euploid", "E2 (D5)": "euploid"}))
    assert run(workstation) == {"E1 (thawed)": "untested", "E2 (D5)": "suitable"}


def with_tubes(*cycles):
    """Each cycle's E1, E2 and so on have these tube IDs."""
    case = pgt_a(0).replace(cycles=[Cycle(name=f"Cycle {number + 1}") for number in range(len(cycles))])
    for cycle, tubes in zip(case.cycles, cycles, strict=True):
        for number, tube in enumerate(tubes, 1):
            name = name_in_case(case, cycle, f"E{number}")
            case = case.with_embryo(Embryo(name=name, biopsies=[{"tube": tube}]), cycle.id)
    return case


@pytest.mark.parametrize("with_sheet", [False, True])
def test_a_tube_id_is_looked_up_in_the_chosen_cycle(workstation, tmp_path, with_sheet):
    workstation.start(with_tubes(["T2", "T1"], ["T1"]))
    (sheet := tmp_path / "sheet.csv").write_text("sample,role\nT1,embryo\n")
    (row,) = add(
        workstation, counts(tmp_path / "run.tsv", T1="euploid"), *[SimpleNamespace(path=sheet)] * with_sheet
    )
    workstation.pick(row.amplified, "No")
    workstation.pick(workstation.dialog.roles.cycle, "Cycle 1")
    assert run(workstation) == {"E1": "retest", "E2": "suitable", "E1 (Cycle 2)": "retest"}
    assert not workstation.case.samples[0].amplified


def test_a_later_cycle_can_be_given_the_same_names(workstation):
    workstation.start(pgt_a(1).with_cycle(Cycle(name="Cycle 2")))
    (dialog := AddEmbryos(workstation.state, workstation.window)).open()
    dialog.embryos.grid.paste("Embryo\tGrade\nE1\t4AA")
    workstation.click("Add")
    assert [embryo.name for embryo in workstation.case.embryos] == ["E1", "E1 (Cycle 2)"]


def test_a_row_cannot_contradict_a_tube_id(workstation, tmp_path):
    workstation.start(with_tubes(["T1", "T2"]))
    (row,) = add(workstation, counts(tmp_path / "run.tsv", T1="euploid"))
    workstation.pick(row.of, "E2")
    assert "is the tube ID of E1, in Cycle 1" in refusal(workstation)
    workstation.click("Cancel")


def test_outside_results_are_imported_for_one_cycle(workstation, tmp_path):
    workstation.start(two_cycles(tmp_path))
    (table := tmp_path / "outside.csv").write_text('Embryo,Result\nE2,"47,XY,+21"\n')
    workstation.click("Outside results…", workstation.tab("PGT-A"))
    workstation.choose(table)
    workstation.click("Import a table…")
    workstation.click("Import")
    assert "which cycle" in workstation.dialog.problem.text()
    workstation.pick(workstation.dialog.findChild(CycleChoice), "Cycle 2")
    workstation.click("Import")
    workstation.click("Save")
    (result,) = workstation.case.settings_of("aneuploidy", AneuploidySettings).outside_results
    assert workstation.case.name_of(result.embryo) == "E2 (Cycle 2)"


def test_a_result_of_the_other_sex_than_is_stated_goes_to_review(workstation):
    (embryo,) = (case := pgt_a(1)).embryos
    girl = OutsideResult(
        embryo=embryo.id, biopsy=embryo.biopsies[0].id, karyotype=parse_result("46,XX", "GRCh37")
    )
    case = case.with_settings("aneuploidy", AneuploidySettings(outside_results=[girl]))
    workstation.start(case.with_embryo(embryo.replace(sex="male")))
    assert run(workstation) == {"E1": "review"}


def test_a_choice_of_biopsy_does_not_cover_a_later_one(workstation, tmp_path):
    first, second = counts(tmp_path / "1.tsv", E1="failed"), counts(tmp_path / "2.tsv", 2, E1="euploid")
    rows = [Assignment(first, "E1", "embryo"), Assignment(second, "E1", "embryo", rebiopsy=True)]
    (embryo,) = (case := assign(pgt_a(1), rows)).embryos
    workstation.start(
        case.with_embryo(embryo.replace(accepted_biopsy=embryo.biopsies[1].id, resolution="Lysed"))
    )
    assert run(workstation) == {"E1": "suitable"}
    (row,) = add(workstation, counts(tmp_path / "3.tsv", 3, E1="trisomic"), cycle="Cycle 1")
    workstation.pick(row.tube, "A rebiopsy")
    assert run(workstation) == {"E1": "retest"}


@pytest.mark.parametrize(("second_depth", "verdict"), [("failed", "review"), ("euploid", "suitable")])
def test_a_contaminated_tube_alone_does_not_make_an_embryo_euploid(
    workstation, tmp_path, family, healthy, second_depth, verdict
):
    again = vcf(family, tmp_path / "again.vcf", E1=healthy[0])
    depths = counts(tmp_path / "1.tsv", E1="euploid"), counts(tmp_path / "2.tsv", 2, E1=second_depth)
    rows = [
        Assignment(file, "E1", "embryo", biopsy=n)
        for file, n in zip((*depths, again), (1, 2, 2), strict=True)
    ]
    workstation.start(assign(pgt_m(family, tmp_path, E1=family.tubes[4]), rows))
    assert run(workstation) == {"E1": verdict}


def test_excluding_an_affected_biopsy_goes_to_review(workstation, tmp_path, family, healthy):
    affected = next(tube for tube in family.tubes[5:] if tube.carries["father"])
    case = pgt_m(family, tmp_path, E1=affected)
    settings = LinkageSettings(excluded_samples=[Exclusion(what=case.samples[-1].id, reason="Mislabelled")])
    again = Assignment(vcf(family, tmp_path / "again.vcf", E1=healthy[0]), "E1", "embryo", rebiopsy=True)
    workstation.start(assign(case, [again]).with_settings("linkage", settings))
    assert run(workstation) == {"E1": "review"}
    (doubt,) = workstation.state.verdicts.open_doubts
    edit(workstation, lambda case: answered(case, doubt, False))
    assert verdicts(workstation) == {"E1": "counselling"}
    edit(workstation, lambda case: case.with_condition(case.conditions[0].replace(id="second")))
    assert run(workstation) == {"E1": "review"}


def test_an_answer_outlives_a_later_cycle_and_reaches_the_tabs_export(workstation, tmp_path):
    workstation.start(pgt_a(1))
    add(workstation, counts(tmp_path / "first.tsv", E1="doubtful"))
    assert run(workstation) == {"E1": "review"}
    (doubt,) = workstation.state.verdicts.open_doubts
    edit(workstation, lambda case: answered(case, doubt, True))
    later = Assignment(counts(tmp_path / "later.tsv", 2, N1="euploid"), "N1", "embryo")
    edit(workstation, lambda case: assign(case.with_cycle(Cycle(name="Cycle 2")), [later]))
    assert run(workstation) == {"E1": "retest", "N1": "suitable"}
    panel = workstation.tab("PGT-A")
    assert "do not stand for E1." in panel.bar.banner.text()
    workstation.choose(tmp_path / "results.csv")
    workstation.click("Export…", panel)
    results = [line.split(",")[1] for line in (tmp_path / "results.csv").read_text().splitlines()[1:]]
    assert results == ["In doubt (The case's overview has the result)", "Euploid"]


def test_a_sheet_with_other_headings_is_matched_by_hand(workstation, tmp_path):
    workstation.start(pgt_a(1))
    (row,) = add(workstation, counts(tmp_path / "run.tsv", S7="trisomic"))
    roles = workstation.dialog
    (sheet := tmp_path / "sheet.csv").write_text("Probe,Rolle,Embryo\nS7,embryo,E1\n")
    workstation.choose(sheet)
    workstation.click("Use a sample sheet…")
    workstation.pick(workstation.dialog.choices["sample"], "Probe")
    workstation.pick(workstation.dialog.choices["role"], "Rolle")
    workstation.click("Use these columns")
    assert (workstation.dialog, row.of.currentText()) == (roles, "E1")
    assert run(workstation) == {"E1": "not_suitable"}


def test_the_history_hides_an_embryos_sex(workstation, tmp_path):
    workstation.start(case := pgt_a(1))
    edit(workstation, lambda each: each.with_embryo(case.embryos[0].replace(sex="male")))
    panel = workstation.tab("History")
    workstation.choose(tmp_path / "history.csv")
    workstation.click("Export…", panel)
    assert "E1 › sex: (not shown)" in (tmp_path / "history.csv").read_text(encoding="utf-8-sig")
    assert not any("male" in entry.detail for entry in panel.view.entries)
