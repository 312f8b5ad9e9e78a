"""Two families that differ only in a withheld fact give the same report and the same export."""

import json

import numpy as np
import pytest
from pydantic_core import to_json

from embryogui.analysis.contract import CaseView
from embryogui.case import Disclosure, Person, disclosed
from embryogui.case.conditions import KnownStatus
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.genome.builds import Region
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.tables import SiteRows
from embryogui_plugins.linkage.view import views_of

BOTH = ("father", "mother")
X = (Region("X", 68_000_000, 70_000_000),)


def outputs(family, found=(), **withheld):
    """All that leaves the laboratory: the report's blocks, the sites' export and the list of unused samples."""
    disclosure = Disclosure(parentage=False, **withheld)
    inputs, result = family.analysed(found)
    (view,) = views_of(inputs, result, disclosure)
    blocks = json.loads(to_json(Linkage().report(inputs, result, disclosure)))
    sites = SiteRows(view.condition, view.result, view.tubes)
    export = [sites.columns, *sites] if view.shows_evidence else None
    names = {sample.id: sample.name for sample in family.case.samples}
    unused = {names[key]: each.text() for key, each in Linkage().unused(inputs, result).items()}
    grave = [
        [
            each.text(disclosure)
            for each in disclosed(finding.messages, disclosure)
            if each.consequence != "remark"
        ]
        for finding in Linkage().findings(inputs, result)
        if finding.kind == "carrier"
    ]
    return blocks, export, unused, grave


def pair(study, **design):
    """The same family twice, with the same ids."""
    first, second = study(**design), study(**design)
    second.case = first.case
    return first, second


def take_reads(family, name, source):
    """Give one sample the reads of another that is not in the case."""
    for reads in family.family.genotypes.data:
        reads[family.row(name)] = reads[family.row(source)]


def two_ways(study, name, sources, **design):
    families = pair(study, **design)
    for family, source in zip(families, sources, strict=True):
        take_reads(family, name, source)
        family.drop(*sources)
    return families


@pytest.mark.parametrize("trouble", ["failed", "trisomy", "contamination"])
def test_a_swapped_tube_looks_like_any_that_failed(study, trouble):
    design = {"inheritance": "AR", "carriers": BOTH, "embryos": 6, "troubles": {5: "swap", 6: trouble}}
    swapped, other = two_ways(study, "E1", ("E5", "E6"), **design)
    assert [each.name for each in swapped.calls()["E1"].flags] == ["not_this_family"]
    assert outputs(swapped) == outputs(other)


@pytest.mark.parametrize("name", ["father", "child"])
def test_a_wrong_relative_looks_like_one_whose_tube_failed(study, name):
    wrong, failed = pair(study)
    sites = wrong.family.genotypes
    stranger = np.random.default_rng(0).permutation(len(sites))
    own = sites.position == wrong.family.variants[0].position
    for reads, empty in zip(sites.data[:2], failed.family.genotypes.data[:2], strict=True):
        reads[wrong.row(name), ~own] = reads[wrong.row(name), stranger][~own]
        empty[failed.row(name)] = 0
    assert {each.name for each in wrong.result().notes} & {"parent_mismatch", "not_this_family"}
    assert outputs(wrong) == outputs(failed)


def test_a_carrier_looks_like_an_unaffected_embryo(study):
    design = {"inheritance": "AR", "carriers": BOTH, "embryos": 8}
    by_status = {call.status: name for name, call in study(**design).calls().items()}
    sources = by_status["carrier"], by_status["unaffected"]
    name = next(name for name in ("E1", "E2", "E3") if name not in sources)
    carrier, unaffected = two_ways(study, name, sources, **design)
    assert outputs(carrier) != outputs(unaffected)
    assert outputs(carrier, carrier_status=False) == outputs(unaffected, carrier_status=False)


@pytest.mark.parametrize("inheritance", ["AD", "AR"])
def test_a_condition_on_x_entered_as_autosomal_keeps_the_sex(study, inheritance):
    design = {"inheritance": inheritance, "carriers": ("mother",), "regions": X, "embryos": 10}
    embryos = study(**design).family.tubes[4:]
    healthy = {tube.sex: tube.name for tube in embryos if not tube.carries["mother"]}
    male, female = two_ways(study, "E1", (healthy["M"], healthy["F"]), **design)
    assert outputs(male) == outputs(female)
    assert outputs(male, sex=True) != outputs(female, sex=True)
    assert {finding.sex for finding in male.findings().values()} == {"unknown"}


def test_a_relatives_name_and_status_do_not_show(study):
    first, second = pair(study)
    second.case = second.case.with_person(second.case.children[0].replace(name="Sam"))
    second.change_condition(statuses=[KnownStatus(subject=second.case.children[0].id, paternal=False)])
    assert outputs(first) != outputs(second)
    assert outputs(first, relatives=False) == outputs(second, relatives=False)


@pytest.mark.parametrize("event", [{"chrom": "3"}, {"mosaic_level": 0.3}, {"start": 40_000_000}])
def test_chromosome_results_do_not_show(study, event):
    family = study()
    change = CopyNumberEvent(**{"chrom": "20", "start": 1, "end": 60_000_000, "copy_number": 3} | event)
    found = PloidyFinding(subject=family.embryo("E1").id, status="aneuploid", events=[change])
    assert outputs(family, [found], ploidy=False) == outputs(family, ploidy=False)


def test_a_withheld_doubt_still_shows_as_one_where_no_verdict_goes_with_the_output(study):
    family = study()
    healthy = next(name for name, finding in family.findings().items() if finding.status == "unaffected")
    change = CopyNumberEvent(chrom="20", start=1, end=60_000_000, copy_number=2.3, mosaic_level=0.3)
    found = [PloidyFinding(subject=family.embryo(healthy).id, status="mosaic", events=[change])]
    printed = json.dumps(outputs(family, found, ploidy=False, unreviewed=True)[0])
    assert "put this result in doubt" in printed
    assert "Aneuploidy testing" not in printed
    assert "put this result in doubt" not in json.dumps(outputs(family, ploidy=False, unreviewed=True)[0])


def test_a_donor_is_never_named(study):
    family = study(sperm=1)
    partner = Person(name="Partner")
    family.case = family.case.with_person(partner).replace(partner=partner.id)
    inputs, result = family.analysed()
    case = family.case.with_person(family.case.family.person(family.case.father).replace(name="Jo Donor"))
    renamed = [s.replace(name=f"Donor_{s.name}") if s.subject == case.father else s for s in case.samples]
    inputs = Linkage().gather(CaseView(case.replace(samples=renamed)))
    assert b"Donor" in to_json(Linkage().report(inputs, result, Disclosure()))
    assert b"Donor" not in to_json(Linkage().report(inputs, result, Disclosure(parentage=False)))


def test_the_commands_pdf_does_not_say_why_a_sample_failed(study, cli, tmp_path, pdf_text):
    family = study(troubles={1: "swap"}).family
    family.write_vcf(tmp_path / "a.vcf")
    family.write_sheet(tmp_path / "a.csv")
    words = ["--genotypes", tmp_path / "a.vcf", "--samples", tmp_path / "a.csv", "--inheritance", "AD"]
    ran = cli(
        "linkage",
        *words,
        "--variant",
        f"father=20:{family.variants[0].position}",
        "--report",
        tmp_path / "a.pdf",
    )
    text = pdf_text(tmp_path / "a.pdf")
    assert "by its genotypes" in " ".join(ran.out.split())
    assert "withheld" in text and "by its genotypes" not in text and "Not this family" not in text
