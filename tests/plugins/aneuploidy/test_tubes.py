"""Which data give an embryo's result, what becomes of the rest, and when a result goes out of date."""

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.analysis.results import fingerprint
from embryogui.case import CHROMOSOMES, Condition, Disclosure, Person, Variant
from embryogui.case.embryos import Embryo
from embryogui.depth.simulation import Biopsy, Change
from embryogui.errors import InputError, NotReady
from embryogui.genome import MB
from embryogui.report.blocks import Heading
from embryogui_plugins.aneuploidy.inputs import NAME, Settings

from .cases import (
    ANALYSIS,
    accepting,
    alt_share,
    analysed,
    findings,
    new_case,
    parents,
    run_of,
    said,
    with_counts,
    with_file,
    with_outside,
    with_vcf,
)

TRISOMY = [Change("16", 3)]
CONDITION = Condition(inheritance="AD", variants=[Variant(parent="father", chrom="20", position=5_000_000)])


def unused(case):
    return {sample: reason.name for sample, reason in ANALYSIS.unused(*analysed(case)).items()}


@pytest.mark.parametrize("accepted_has", ["too few reads", "no data", "an outside failure"])
@pytest.mark.parametrize("rejected_has", ["counts", "an outside result"])
def test_a_rejected_biopsy_never_gives_the_result(tmp_path, accepted_has, rejected_has):
    case, biopsies = accepting(new_case(E1=2), "E1.2"), []
    if rejected_has == "counts":
        biopsies.append(Biopsy("E1.1"))
    else:
        case = with_outside(case, "E1.1", "euploid")
    if accepted_has == "too few reads":
        biopsies.append(Biopsy("E1.2", reads=3000))
    elif accepted_has == "an outside failure":
        case = with_outside(case, "E1.2", "no result")
    found = findings(with_counts(case, tmp_path / "run.tsv", run_of(*biopsies)))["E1"]
    assert found.status == "no_result" and said(found, "stop")


def test_the_accepted_biopsy_alone_gives_the_result(tmp_path):
    case = with_counts(
        new_case(E1=2), tmp_path / "run.tsv", run_of(Biopsy("E1.1", True, TRISOMY), Biopsy("E1.2"))
    )
    assert said(findings(case)["E1"], "stop") == ["biopsies_of_two_embryos"]
    found = findings(case := accepting(case, "E1.2"))["E1"]
    assert (found.status, found.events, found.sex) == ("euploid", (), "female")
    assert unused(case) == {"run.tsv:E1.1": "set_aside"}
    blocks = ANALYSIS.report(*analysed(case), Disclosure())
    place = blocks.index(Heading(text="Biopsies that were set aside", clinical=True))
    assert list(blocks[place + 1].items) == ["E1, biopsy 1 (set aside): aneuploid. Trisomy 16."]


@pytest.mark.parametrize(
    ("kept", "lost", "consequence", "name"),
    [(0, 1, "doubt", "copied_reads"), (1, 0, "confirmation", "copied_aneuploid")],
)
def test_a_column_that_was_pasted_over_another_is_questioned(tmp_path, kept, lost, consequence, name):
    run = run_of(Biopsy("E1.1"), Biopsy("E2.1", True, TRISOMY), Biopsy("E3.1"))
    reads = run.reads.copy()
    reads[lost] = reads[kept]
    found = findings(with_counts(new_case(E1=1, E2=1, E3=1), tmp_path / "run.tsv", run.replace(reads=reads)))
    assert [said(found[each], consequence) for each in ("E1", "E2", "E3")] == [[name], [name], []]


@pytest.mark.parametrize(
    ("first", "second", "status", "stops"),
    [
        ({}, {}, "euploid", []),
        ({}, {"reads": 3000}, "euploid", []),
        ({"reads": 3000}, {"changes": TRISOMY}, "aneuploid", []),
        ({}, {"male": True}, "no_result", ["different_dna"]),
        ({}, {"changes": TRISOMY}, "no_result", ["results_disagree"]),
        ({"changes": [Change("4", 1)]}, {"changes": TRISOMY}, "no_result", ["different_dna"]),
    ],
)
def test_two_tables_of_one_tube_both_count(tmp_path, first, second, status, stops):
    case = with_counts(new_case(E1=1), tmp_path / "a.tsv", run_of(Biopsy("E1.1", **first)))
    found = findings(with_counts(case, tmp_path / "b.tsv", run_of(Biopsy("E1.1", **second), seed=2)))["E1"]
    assert (found.status, said(found, "stop")) == (status, stops)
    if stops:
        assert all(name in found.messages[0].text() for name in ("a.tsv", "b.tsv"))


def test_a_bam_and_an_outside_result_are_held_against_the_table(tmp_path, bam):
    from embryogui.analysis.input_files import identify

    case = with_counts(new_case(E1=1), tmp_path / "a.tsv", run_of(Biopsy("E1.1")))
    assert said(findings(with_outside(case, "E1.1", "46,XY"))["E1"], "stop") == ["different_dna"]
    path = bam(tmp_path / "b.bam", run_of(Biopsy("E", True, reads=200_000), others=0), 0)
    case = with_file(case, identify(path).replace(samples=("E1.1",)))
    assert said(findings(case)["E1"], "stop") == ["different_dna"]


def test_a_failure_does_not_hide_what_it_saw(tmp_path):
    case = with_counts(new_case(E1=2), tmp_path / "run.tsv", run_of(Biopsy("E1.1"), Biopsy("E1.2")))
    shares = parents() | {"E1.1": alt_share("stranger"), "E1.2": alt_share("sound")}
    case = with_vcf(case, tmp_path / "all.vcf", shares)
    assert said(findings(case)["E1"], "stop") == ["genotypes_failed"]
    assert findings(accepting(case, "E1.2"))["E1"].status == "euploid"


def test_a_mosaic_in_a_sample_with_no_result_is_a_doubt_about_its_rebiopsy(tmp_path):
    shifted = [Biopsy(name, changes=[Change("5", 2.5)]) for name in "ABCDEFG"]
    first = Biopsy("E1.1", changes=[Change("5", 2.5), Change("2", 1.5)])
    case = with_counts(new_case(E1=2), tmp_path / "run.tsv", run_of(first, *shifted, others=0))
    found = findings(with_outside(case, "E1.2", "euploid"))["E1"]
    assert (found.status, said(found, "doubt")) == ("euploid", ["seen_in_failed_sample"])


@pytest.mark.parametrize(("seed", "status"), [(0, "euploid"), (1, "no_result")])
def test_two_vcfs_of_one_tube_are_checked_against_each_other(tmp_path, seed, status):
    case = with_counts(new_case(E1=1), tmp_path / "run.tsv", run_of(Biopsy("E1.1")))
    case = with_vcf(case, tmp_path / "a.vcf", parents() | {"E1.1": alt_share("sound")})
    case = with_vcf(case, tmp_path / "b.vcf", {"E1.1": alt_share("sound", seed)}, seed=5)
    found = findings(case)["E1"]
    assert (found.status, unused(case)) == (status, {})
    assert ("a.vcf and b.vcf" in found.messages[0].text()) == (status == "no_result")


def test_vcfs_split_by_chromosome_count_together(tmp_path):
    case = with_counts(new_case(E1=1), tmp_path / "run.tsv", run_of(Biopsy("E1.1")))
    shares = parents() | {"E1.1": alt_share("contaminated")}
    case = with_vcf(case, tmp_path / "a.vcf", shares, CHROMOSOMES[:9])
    assert (findings(case)["E1"].status, unused(case)["a.vcf:E1.1"]) == ("euploid", "few_genotypes")
    case = with_vcf(case, tmp_path / "b.vcf", shares, CHROMOSOMES[9:])
    assert findings(case)["E1"].status == "no_result"


@pytest.mark.parametrize(
    ("depth", "male", "status"),
    [
        ({"male": True}, True, "euploid"),
        ({"male": True}, False, "no_result"),
        ({}, True, "no_result"),
        ({"changes": TRISOMY}, False, "no_result"),
    ],
)
def test_depth_and_genotypes_must_be_of_one_embryo(tmp_path, depth, male, status):
    case = with_counts(new_case(E1=1), tmp_path / "run.tsv", run_of(Biopsy("E1.1", **depth)))
    found = findings(with_vcf(case, tmp_path / "a.vcf", parents() | {"E1.1": alt_share("sound", male=male)}))[
        "E1"
    ]
    assert found.status == status
    assert said(found, "stop") == ([] if status == "euploid" else ["depth_and_genotypes_differ"])


def test_a_vcf_is_taken_unless_it_is_only_a_locus_test(tmp_path):
    case = with_vcf(new_case(E1=1), tmp_path / "a.vcf", {"E1.1": alt_share("sound")}, ["20"])
    assert (findings(case), unused(case)) == ({}, {"a.vcf:E1.1": "no_parents"})
    with pytest.raises(NotReady):
        analysed(case.with_condition(CONDITION))
    case = with_counts(case, tmp_path / "run.tsv", run_of(Biopsy("E1.1")))
    assert (findings(case)["E1"].status, unused(case)) == ("euploid", {"a.vcf:E1.1": "no_parents"})


def test_a_missing_panel_is_an_error_and_not_a_lack_of_data(tmp_path):
    case = with_counts(new_case(E1=1), tmp_path / "run.tsv", run_of(Biopsy("E1.1")))
    with pytest.raises(InputError, match="is gone") as raised:
        analysed(case.with_settings(NAME, Settings(panel="Kit A")))
    assert not isinstance(raised.value, NotReady)


@pytest.mark.parametrize(
    ("change", "doubt"),
    [(Change("4", 1, 0, 6 * MB), "small_segment"), (Change("2", 2.16), "near_limit")],
)
def test_what_is_seen_and_not_called_is_to_review(workstation, tmp_path, change, doubt):
    run = run_of(Biopsy("E1.1", changes=[change], roughness=0.04), Biopsy("E2.1"), others=10)
    case = with_counts(new_case(E1=1, E2=1), tmp_path / "run.tsv", run)
    found = findings(case)
    assert [(each.status, said(each, "doubt")) for each in found.values()] == [
        ("euploid", [doubt]),
        ("euploid", []),
    ]
    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Run")
    _, status, finding, _ = panel.table.table.rows[0]
    assert status.text == "Euploid, in doubt" and finding.startswith("A possible")
    verdicts = workstation.state.workspace.verdicts(workstation.case)
    assert [verdicts.of(embryo).verdict for embryo in case.embryos] == ["review", "suitable"]


def test_the_command_gives_doubts_and_what_it_did_not_use(cli, tmp_path):
    run = run_of(Biopsy("E1.1", changes=[Change("4", 1, 0, 6 * MB)]), Biopsy("E2.1"))
    case = with_counts(new_case(E1=1, E2=1), tmp_path / "run.tsv", run)
    with_vcf(case, tmp_path / "a.vcf", {"E1.1": alt_share("sound")}, ["20"])
    (tmp_path / "s.csv").write_text("sample,role\nE1.1,embryo\nE2.1,embryo\n")
    words = ("aneuploidy", "--counts", tmp_path / "run.tsv")
    assert "under the size limit" in " ".join(cli(*words).out.split())
    found = cli(*words, "--genotypes", tmp_path / "a.vcf", "--samples", tmp_path / "s.csv", "--json").json
    assert [each["doubts"] for each in found["samples"].values()] == [["small_segment"], []]
    assert all(name in " ".join(found["not_used"]) for name in ("a.vcf", "run.tsv"))
    words = ("aneuploidy", "--genotypes", tmp_path / "a.vcf", "--samples", tmp_path / "s.csv")
    (tmp_path / "s.csv").write_text("sample,role\nE1.1,embryo\n")
    assert "--mask is for counts" in cli(*words, "--mask", "1:5").err


def test_outside_results_of_removed_biopsies_and_embryos_are_not_lost(workstation):
    case = with_outside(with_outside(new_case(E1=2, E2=1), "E1.1", "euploid"), "E1.2", "+21")
    case = with_outside(case, "E2.1", "euploid").without_embryo("E2")
    case = case.with_embryo(case.embryo("E1").replace(biopsies=case.embryo("E1").biopsies[:1]))
    assert said(findings(case)["E1"], "stop") == ["biopsy_removed"]
    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Outside results…")
    names = [row[0] for row in workstation.dialog.grid.texts()]
    assert names == ["E1", "E1, a removed biopsy", "A removed embryo"]
    workstation.click("Save")
    assert workstation.case.settings == case.settings
    assert "their embryo was removed" in panel.notes.text()


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("E1,euploid", "already has another result"),
        ("E2,euploid", "has several biopsies"),
        ("Jones_E1,euploid", "is no embryo or tube"),
    ],
)
def test_an_import_never_guesses_or_replaces(workstation, tmp_path, rows, problem):
    workstation.start(with_outside(new_case(E1=1, E2=2), "E1.1", "+21"), plugins=["aneuploidy"]).tab("PGT-A")
    (tmp_path / "r.csv").write_text(f"Embryo,Result\n{rows}\n")
    workstation.click("Outside results…")
    workstation.choose(tmp_path / "r.csv")
    workstation.click("Import a table…")
    workstation.click("Import")
    assert problem in workstation.dialog.problem.text()


def test_only_edits_that_could_matter_put_the_result_out_of_date(tmp_path):
    case = with_outside(new_case(E1=2, E2=1).with_condition(CONDITION), "E1.2", "euploid")
    case = with_counts(case, tmp_path / "run.tsv", run_of(Biopsy("E1.1"), Biopsy("E2.1")))
    case = with_vcf(case, tmp_path / "a.vcf", parents() | {"E1.1": alt_share("sound")}, ["20"])
    first, second = case.embryos
    moved = CONDITION.replace(variants=[CONDITION.variants[0].replace(position=9)])

    def mark(edited):
        return fingerprint(ANALYSIS, ANALYSIS.gather(CaseView(edited)))

    harmless = [
        case.with_embryo(first.replace(name="Renamed", grade="4AA", storage="Tank 2", sex="male")),
        case.with_embryo(second.replace(biopsies=[second.biopsies[0].replace(tube="T9"), {}])),
        case.with_embryo(Embryo(name="E3")),
        case.with_person(Person(name="Aunt")),
        case.with_person(case.family.person(case.father).replace(name="Renamed")),
        case.with_condition(CONDITION.replace(name="Renamed", gene="PRNP")),
        case.with_cycle(case.cycles[0].replace(embryos=(second, first))),
        case.replace(files=case.files[::-1], samples=case.samples[::-1]),
        accepting(case, "E2.1"),
    ]
    telling = [
        accepting(case, "E1.1"),
        accepting(case, "E1.2"),
        with_outside(case, "E2.1", "+21"),
        case.with_condition(moved),
        case.without_file("a.vcf"),
        case.with_embryo(first.replace(biopsies=first.biopsies[:1])),
        case.replace(departures={NAME: {"limits": {"mosaic_from": 30}, "by": "A", "reason": "A trial"}}),
    ]
    assert [mark(edited) for edited in harmless] == [mark(case)] * len(harmless)
    assert len({mark(edited) for edited in [case, *telling]}) == 1 + len(telling)
    table = ANALYSIS.report(ANALYSIS.gather(CaseView(harmless[0])), analysed(case)[1], Disclosure())[0]
    assert [row[0] for row in table.rows] == ["Renamed", "E2"]


def test_a_result_that_is_out_of_date_cannot_be_exported(workstation):
    panel = workstation.start(
        with_outside(new_case(E1=1, E2=1), "E1.1", "euploid"), plugins=["aneuploidy"]
    ).tab("PGT-A")
    workstation.click("Run")
    assert panel._export.isEnabled()
    workstation.state.edit("Another result", lambda case: with_outside(case, "E2.1", "+21"))
    workstation.settle()
    assert not panel._export.isEnabled() and "Out of date" in workstation.texts()
