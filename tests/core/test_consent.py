"""Two cases that differ only in a withheld fact give the same PDF and the same table, with the real analyses."""

import io
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Consent
from embryogui.case.people import Person
from embryogui.case.typed_words import TypedWords
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.genome import X, Y
from embryogui.inheritance import Design, simulate_family
from embryogui.laboratory.verdict.overview import as_table
from embryogui.laboratory.workspace import Workspace
from embryogui.project.store import Project
from support import analysed, pdf_of

DESIGN = Design("AR", ("father", "mother"), embryos=12, spacing=900, troubles={1: "swap", 2: "failed"})
FAMILY = simulate_family(DESIGN, 3)
SOUND = [tube for tube in FAMILY.tubes if tube.role == "embryo" and not tube.trouble]
AFFECTED, CARRIER, CLEAR = ([tube for tube in SOUND if sum(tube.carries.values()) == n] for n in (2, 1, 0))
SWAPPED, FAILED = (tube for tube in FAMILY.tubes if tube.trouble)


def printed(folder, consent, first=CLEAR[0], child="Simulated child", male=False, changes=()):
    """Every page's drawing instructions, and the overview's table. ``first`` is the tube that is called E1."""
    folder.mkdir()
    tubes = [*FAMILY.tubes[:3], first, CARRIER[-1], AFFECTED[-1]]
    rows = [next(row for row, each in enumerate(FAMILY.tubes) if each is tube) for tube in tubes]
    names = ["father", "mother", child, "E1", "E2", "E3"]
    replace(FAMILY, tubes=tubes, genotypes=FAMILY.genotypes.samples(rows)).write_vcf(
        folder / "family.vcf", names
    )
    others = [Biopsy(name) for name in ("E2", "E3", "A", "B", "C")]
    counts = simulate_run([Biopsy("E1", changes=changes), *others], 1)
    if male:
        on_sex_chromosomes = np.isin(counts.chrom, (X, Y))
        son = simulate_run([Biopsy("E1", True), *others], 1).reads[0]
        counts.reads[0, on_sex_chromosomes] = son[on_sex_chromosomes]
    counts.write(folder / "run.tsv")
    registry = Registry()
    vcf, run = (with_checksum(identify(folder / name, registry)) for name in ("family.vcf", "run.tsv"))
    case = Case.for_couple("C", Person(name="Simulated mother", sex="female")).replace(consent=consent)
    case = case.with_condition(Condition(name="Simulated", inheritance="AR", variants=FAMILY.variants))
    assignments = [Assignment(vcf, parent, parent) for parent in names[:2]]
    assignments.append(Assignment(vcf, child, "child", paternal=True, maternal=True))
    assignments += [Assignment(file, name, "embryo") for file in (vcf, run) for name in names[3:]]
    with Project.create(folder / "lab.embryo", None) as project:
        workspace = Workspace(project, registry)
        # The appendix has the files' checksums and the time of each run.
        case = analysed(workspace, assign(case, assignments).replace(left_out=["appendix"]))
        assert {"linkage", "aneuploidy", "pedigree"} <= project.records(case.id).keys()
        pdf = pdf_of(workspace, case)
        # The items of a plot are drawn in no fixed order.
        pages = [
            sorted(page.get_contents().get_data().splitlines()) for page in PdfReader(io.BytesIO(pdf)).pages
        ]
        text = [page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages]
        return text, pages, as_table(workspace.outgoing_overview(case).columns())


@pytest.mark.parametrize(
    ("consent", "one", "other"),
    [
        pytest.param(Consent(carrier_status=False), {}, {"first": CARRIER[0]}, id="carrier status"),
        pytest.param(Consent(relatives=False), {}, {"child": "Another name"}, id="a relative's name"),
        pytest.param(Consent(), {}, {"male": True}, id="sex"),
        pytest.param(Consent(), {"first": SWAPPED}, {"first": FAILED}, id="parentage"),
        pytest.param(
            Consent(ploidy=False),
            {"first": AFFECTED[0]},
            {"first": AFFECTED[0], "changes": [Change("21", 3)]},
            id="chromosomes",
        ),
    ],
)
def test_a_withheld_fact_leaves_no_trace(tmp_path, consent, one, other):
    assert printed(tmp_path / "one", consent, **one) == printed(tmp_path / "other", consent, **other)


def test_the_comparison_sees_a_fact_that_is_told(tmp_path):
    assert printed(tmp_path / "one", Consent()) != printed(tmp_path / "other", Consent(), first=CARRIER[0])


@pytest.mark.parametrize("text", ["46XY", "47XX+21", "seq(XY)x1", "chrY is present", "A healthy ♂", "a Girl"])
def test_a_sex_is_noticed_however_it_is_typed(text):
    assert not TypedWords(text=text).may_be_printed(["sex"])
    assert TypedWords(text="X-linked, in oxygen, for that reason").may_be_printed(["sex"])
