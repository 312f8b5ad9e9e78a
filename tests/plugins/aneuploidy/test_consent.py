"""Two cases that differ only in a withheld fact give the same output, figures' data included."""

import numpy as np
import pytest
from pydantic_core import to_jsonable_python

from embryogui.case import CHROMOSOMES, Condition, Disclosure, Variant, disclosed
from embryogui.depth import GcSource
from embryogui.depth.simulation import Biopsy, Change
from embryogui.genome import MB, X

from .cases import (
    ANALYSIS,
    accepting,
    alt_share,
    analysed,
    new_case,
    parents,
    run_of,
    with_counts,
    with_outside,
    with_vcf,
)

OUTGOING = Disclosure(parentage=False)


def output(case, disclosure=OUTGOING):
    """All that the plugin gives to the case's report. Its export is the section's first table."""
    inputs, result = analysed(case)
    published = [
        [each.cell(case, disclosure), [message.text() for message in disclosed(each.messages, disclosure)]]
        for each in ANALYSIS.findings(inputs, result)
        if disclosure.ploidy
    ]
    unused = sorted(message.text() for message in ANALYSIS.unused(inputs, result).values())
    return to_jsonable_python([ANALYSIS.report(inputs, result, disclosure), published, unused])


@pytest.mark.parametrize("gc", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_sex(tmp_path, gc, seed):
    on_x = Condition(inheritance="AD", variants=[Variant(parent="mother", chrom="X", position=69_000_000)])
    female, male = (
        run_of(Biopsy("E1.1", sex), Biopsy("E2.1", True, [Change("22", 3)]), seed=seed, others=12)
        for sex in (False, True)
    )
    male.reads[:] = np.where((male.chrom >= X) & (np.arange(14) == 0)[:, None], male.reads, female.reads)
    cases = []
    for is_male, run in enumerate((female, male)):
        run = run if gc else run.replace(gc_source=GcSource.NONE)
        case = with_counts(new_case(E1=1, E2=1).with_condition(on_x), tmp_path / f"{is_male}/run.tsv", run)
        shares = parents() | {"E1.1": alt_share("sound", male=is_male)}
        cases.append(with_vcf(case, tmp_path / f"{is_male}/a.vcf", shares))
    assert output(cases[0])[1][0][0]["text"] == "Euploid"
    assert output(cases[0]) == output(cases[1])
    assert output(cases[0], Disclosure(sex=True)) != output(cases[1], Disclosure(sex=True))


def test_sex_in_an_outside_result():
    for female, male in (("46,XX", "46,XY"), ("47,XX,+21", "47,XY,+21")):
        first, second = (with_outside(new_case(E1=1), "E1.1", text) for text in (female, male))
        assert output(first) == output(second)


def test_chromosomes(tmp_path):
    first, second = (
        with_counts(
            new_case(E1=1),
            tmp_path / f"{copies}/run.tsv",
            run_of(Biopsy("E1.1", changes=[Change("7", copies)])),
        )
        for copies in (2, 3)
    )
    withheld = OUTGOING.replace(ploidy=False)
    assert output(first, withheld) == output(second, withheld) and output(first) != output(second)


def test_why_a_sample_failed(tmp_path):
    """E2 is in a run of its own, so that its reads are no part of E1's reference."""
    failures = {
        "swapped": ("stranger", {"changes": [Change("4", 1, 0, 6 * MB)]}),
        "contaminated": ("contaminated", {}),
        "thin": ("sound", {"reads": 3000}),
        "noisy": ("sound", {"roughness": 0.6}),
        "two embryos": ("sound", {"male": True}),
    }
    cases = []
    for name, (genotypes, depth) in failures.items():
        case = with_counts(new_case(E1=1, E2=1), tmp_path / name / "a.tsv", run_of(Biopsy("E1.1")))
        case = with_counts(case, tmp_path / name / "b.tsv", run_of(Biopsy("E2.1", **depth), width=2 * MB))
        shares = parents() | {"E1.1": alt_share("sound"), "E2.1": alt_share(genotypes, 1)}
        cases.append(with_vcf(case, tmp_path / name / "a.vcf", shares))
    outputs = [output(case) for case in cases]
    assert outputs[0][1][1][0]["text"] == "No result"
    assert outputs == [outputs[0]] * len(cases)
    assert len({str(output(case, Disclosure())) for case in cases}) == len(cases)


def test_why_an_aneuploid_embryos_genotypes_were_not_used(tmp_path):
    cases = []
    for name, chromosomes in (("stranger", CHROMOSOMES), ("sound", ["20"])):
        run = run_of(Biopsy("E1.1", changes=[Change("16", 3)]), Biopsy("E2.1"))
        case = with_counts(new_case(E1=1, E2=1), tmp_path / name / "a.tsv", run)
        case = with_vcf(case, tmp_path / name / "a.vcf", parents() | {"E2.1": alt_share("sound", 1)})
        cases.append(with_vcf(case, tmp_path / name / "b.vcf", {"E1.1": alt_share(name)}, chromosomes))
    assert output(cases[0])[1][0][0]["text"] == "Aneuploid" and output(cases[0]) == output(cases[1])
    assert "in neither parent" in str(output(cases[0], Disclosure()))


def test_a_wrong_father_against_a_failed_run(cli, tmp_path, pdf_text):
    texts = []
    for name, genotypes, reads in (("father", "stranger", 500_000), ("run", "sound", 3000)):
        case = with_counts(new_case(E1=1), tmp_path / name / "a.tsv", run_of(Biopsy("E1.1", reads=reads)))
        with_vcf(case, tmp_path / name / "a.vcf", parents() | {"E1.1": alt_share(genotypes)})
        (sheet := tmp_path / "s.csv").write_text("sample,role\nfather,father\nmother,mother\nE1.1,embryo\n")
        files = ("--counts", tmp_path / name / "a.tsv", "--genotypes", tmp_path / name / "a.vcf")
        assert cli("aneuploidy", *files, "--samples", sheet, "--report", tmp_path / "r.pdf").code == 0
        texts.append(pdf_text(tmp_path / "r.pdf"))
    assert "No result" in texts[0] and texts[0] == texts[1]


def test_the_reason_for_accepting_a_biopsy_stays_in_the_laboratory():
    case = with_outside(with_outside(new_case(E1=2), "E1.1", "46,XY"), "E1.2", "46,XX")
    first, second = accepting(case, "E1.2"), accepting(case, "E1.2", "Too few cells")
    assert output(first) == output(second)
    assert "another couple" in str(output(first, Disclosure()))
