"""What scoring takes from a case, and that two cases that differ only in a withheld fact give the same output."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from pydantic_core import to_jsonable_python

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.results import fingerprint
from embryogui.analysis.sample_sheet import case_from_sheet
from embryogui.case import Condition, Disclosure, Person, Sample, Variant
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.progress import Progress
from embryogui_plugins.prs.analysis import PolygenicScores
from embryogui_plugins.prs.examples import family_around
from embryogui_plugins.prs.scores.shipped import ovarian_score

ANALYSIS = PolygenicScores()
OUTGOING = Disclosure(parentage=False)


@pytest.fixture(scope="module")
def family():
    """Its samples are the father, the mother, a child, and E1 to E3."""
    return family_around(ovarian_score("GRCh38"), 3, 5)[0]


def case_of(family, folder, rows=range(6), failed=()):
    """``rows`` says whose reads each sample has: -1 stands for a stranger's."""
    stranger = np.random.default_rng(1).permutation(len(family.genotypes))
    genotypes = family.genotypes.samples(np.abs(rows))
    for place, row in enumerate(rows):
        for values in genotypes.data:
            values[place] = values[place, stranger] if row < 0 else values[place]
        if place in failed:
            genotypes.ref_reads[place] = genotypes.alt_reads[place] = 0
            genotypes.call[place] = -1
    folder.mkdir(exist_ok=True)
    replace(family, genotypes=genotypes).write_vcf(folder / "family.vcf")
    family.write_sheet(folder / "sheet.csv")
    return case_from_sheet([with_checksum(identify(folder / "family.vcf"))], folder / "sheet.csv")


@pytest.fixture(scope="module")
def case(family, tmp_path_factory):
    return case_of(family, tmp_path_factory.mktemp("case"))


def analysed(case, findings=()):
    inputs = ANALYSIS.gather(CaseView(case, findings))
    return inputs, ANALYSIS.run(inputs, Progress())


def output(stored, disclosure=OUTGOING):
    return to_jsonable_python(ANALYSIS.report(*stored, disclosure))


def reasons(stored):
    return [each.reason and each.reason.name for each in stored[1].scores[0].people]


@pytest.mark.parametrize(
    ("misfit", "failed"),
    [([-1, 1, 2, 3, 4, 5], (3, 4, 5)), ([0, 1, 2, 3, 4, -1], (5,))],
    ids=["wrong father", "swapped embryo"],
)
def test_why_a_sample_failed(family, tmp_path, misfit, failed):
    first = analysed(case_of(family, tmp_path / "a", misfit))
    second = analysed(case_of(family, tmp_path / "b", failed=failed))
    assert "not_this_family" in reasons(first) and "not_this_family" not in reasons(second)
    assert output(first) == output(second)
    assert output(first, Disclosure()) != output(second, Disclosure())


def test_why_a_child_failed(family, tmp_path):
    """The embryos' sums differ a little, as the child's reads have a part in choosing the markers."""
    first = analysed(case_of(family, tmp_path / "a", [0, 1, -1, 3, 4, 5]))
    second = analysed(case_of(family, tmp_path / "b", failed=[2]))
    assert (reasons(first)[2], reasons(second)[2]) == ("not_this_family", "failed_amplification")
    assert re.sub(r"[-\d.]", "", str(output(first))) == re.sub(r"[-\d.]", "", str(output(second)))


def test_the_commands_report_tells_no_parentage(cli, family, tmp_path, pdf_text):
    case_of(family, tmp_path, [-1, 1, 2, 3, 4, 5])
    words = (
        "--genotypes",
        tmp_path / "family.vcf",
        "--samples",
        tmp_path / "sheet.csv",
        "--score",
        "OCAC_36",
    )
    assert "does not fit" in " ".join(cli("prs", "score", *words, "--report", tmp_path / "r.pdf").out.split())
    assert "does not fit" not in pdf_text(tmp_path / "r.pdf")


@pytest.mark.parametrize(("inheritance", "chrom"), [("AR", "1"), ("XLR", "X")])
def test_carrier_status(case, inheritance, chrom):
    variants = [Variant(parent="mother", chrom=chrom, position=45_800_000)]
    condition = Condition(inheritance=inheritance, effect="cancer_risk", variants=variants)
    first, second = (
        analysed(
            case.with_condition(condition),
            [CarrierFinding(subject=case.embryos[0].id, condition=condition.id, status=status)],
        )
        for status in ("unaffected", "carrier")
    )
    withheld = OUTGOING.replace(carrier_status=False)
    assert output(first, withheld) == output(second, withheld) and output(first) != output(second)


def test_sex_and_chromosomes(case):
    embryo = case.embryos[0]
    first, second = (
        analysed(
            case.with_embryo(embryo.replace(sex=sex)),
            [PloidyFinding(subject=embryo.id, status=status, sex=sex)],
        )
        for sex, status in (("female", "euploid"), ("male", "aneuploid"))
    )
    withheld = OUTGOING.replace(ploidy=False)
    assert output(first, withheld) == output(second, withheld) and output(first) != output(second)


def test_relatives_and_donors_are_not_named(case):
    child, mother = case.children[0], case.family.person(case.mother)
    patient = Person(name="Patient", sex="female")
    case = case.with_person(patient).replace(patient=patient.id)
    renamed = case.with_person(child.replace(name="Ada", sex="female")).with_person(
        mother.replace(name="Dora")
    )
    first, second = analysed(case), analysed(renamed)
    withheld = OUTGOING.replace(relatives=False)
    assert output(first, withheld) == output(second, withheld)
    assert all(name not in str(output(second, withheld)) for name in ("Ada", "child", "Egg donor"))
    assert "Dora" not in str(output(second)) and all(
        name in str(output(second)) for name in ("Ada", "Egg donor")
    )


def test_a_rejected_biopsy_is_not_scored(case):
    embryo, second = case.embryos[0], Biopsy()
    embryo = embryo.replace(biopsies=(*embryo.biopsies, second), accepted_biopsy=second.id, resolution="Swap")
    assert embryo.id not in [each.id for each in ANALYSIS.gather(CaseView(case.with_embryo(embryo))).subjects]


@pytest.mark.parametrize(("column", "reason"), [("E1", None), ("E2", "different_dna")])
def test_two_files_of_one_tube_are_checked_against_each_other(case, tmp_path, column, reason):
    file = case.files[0].replace(id="copy", path=shutil.copy(case.files[0].path, tmp_path))
    embryo = case.embryos[0]
    sample = Sample(file="copy", name=column, subject=embryo.id, biopsy=embryo.biopsies[0].id, amplified=True)
    assert reasons(analysed(case.with_file(file).replace(samples=(*case.samples, sample))))[3] == reason


def test_reads_beside_calls_are_listed_as_unused(case):
    file = case.files[0].replace(id="reads", kind="alignments")
    sample = Sample(file="reads", name="father", subject=case.father)
    unused = ANALYSIS.unused(*analysed(case.with_file(file).replace(samples=(*case.samples, sample))))
    assert {each: reason.name for each, reason in unused.items()} == {sample.id: "calls_instead"}


def test_only_edits_that_could_matter_put_the_result_out_of_date(case):
    cancer = Condition(
        inheritance="AD", effect="cancer_risk", variants=[Variant(parent="mother", chrom="2", position=9)]
    )
    other = cancer.replace(id="other", effect="disease", gene="CFTR", inheritance="AR")
    case, embryo = case.with_condition(cancer), case.embryos[0]

    def mark(edited, *findings):
        return fingerprint(ANALYSIS, ANALYSIS.gather(CaseView(edited, findings)))

    renamed = case.with_embryo(embryo.replace(name="Renamed", grade="4AA", sex="male"))
    harmless = [
        mark(renamed),
        mark(case.with_person(case.children[0].replace(name="Ada"))),
        mark(case.with_person(Person(name="Aunt")).with_embryo(Embryo(name="E9"))),
        mark(case.with_condition(cancer.replace(name="Renamed"))),
        mark(
            case.with_cycle(case.cycles[0].replace(embryos=case.embryos[::-1])).replace(
                samples=case.samples[::-1]
            )
        ),
        mark(case, PloidyFinding(subject=embryo.id, status="mosaic")),
    ]
    telling = [
        mark(case, CarrierFinding(subject=embryo.id, condition=cancer.id, status="unaffected")),
        mark(case, PloidyFinding(subject=embryo.id, status="aneuploid", sets=3)),
        mark(case.with_condition(cancer.replace(gene="BRCA1"))),
        mark(case.replace(samples=case.samples[:-1])),
    ]
    cleared, carrier, affected = (
        mark(case.with_condition(other), CarrierFinding(subject=embryo.id, condition="other", status=status))
        for status in ("unaffected", "carrier", "affected")
    )
    assert cleared == carrier != affected
    assert harmless == [mark(case)] * len(harmless)
    assert len({mark(case), *telling}) == 1 + len(telling)
    assert "Renamed" in str(output((ANALYSIS.gather(CaseView(renamed)), analysed(case)[1])))
