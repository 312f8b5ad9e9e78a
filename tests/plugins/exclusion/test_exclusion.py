import json
from dataclasses import replace

import pytest

from embryogui.case import Case, Condition, Person, parse_variant
from embryogui.errors import InputError
from embryogui.inheritance import simulate_family
from embryogui_plugins.exclusion.examples import HUNTINGTON, design_for, reference_checks, study_of
from embryogui_plugins.exclusion.inputs import Exclusion


def called(exclusion=HUNTINGTON, **changes):
    """Each embryo's simulated tube with its call, and the study."""
    family = simulate_family(replace(design_for(exclusion), spacing=900, **changes), 3)
    case, study = study_of(family, exclusion)
    tubes = {tube.name: tube for tube in family.tubes}
    return [(tubes[case.name_of(call.embryo)], call) for call in study.calls], study


@pytest.mark.parametrize("sampled", [{}, {"grandparent": True, "grandmother": False}, {"grandparent": True}])
@pytest.mark.parametrize("role", ["paternal_grandfather", "paternal_grandmother", "maternal_grandfather"])
def test_the_affected_grandparents_haplotype_is_followed(role, sampled):
    exclusion = HUNTINGTON.replace(grandparent=role)
    calls, _ = called(exclusion, embryos=8, **sampled)
    assert len({call.status for _, call in calls}) == 2
    for tube, call in calls:
        has_it = tube.carries[exclusion.parent] == role.endswith("father")
        assert call.status == ("not_excluded" if has_it else "excluded")
        for_it, against = map(sum, zip(*call.key_snps, strict=True))
        assert (for_it > against) == has_it


@pytest.mark.parametrize("trouble", ["swap", "trisomy", "monosomy", "contamination", "failed"])
def test_an_unsound_biopsy_is_never_excluded(trouble):
    calls, _ = called(troubles=dict.fromkeys((1, 2, 3), trouble), embryos=7)
    assert "excluded" not in {call.status for tube, call in calls if tube.trouble}


def test_the_wrong_tube_as_the_grandparent_gives_no_result():
    design = replace(design_for(HUNTINGTON), spacing=900)
    family = simulate_family(design, 3)
    names = [tube.name for tube in family.tubes]
    rows = list(range(len(names)))
    rows[names.index("grandmother")] = names.index("mother")
    _, study = study_of(replace(family, genotypes=family.genotypes.samples(rows)), HUNTINGTON)
    assert {call.status for call in study.calls} == {"inconclusive"}


@pytest.mark.parametrize(("whose", "doubts"), [("grandmother", []), ("child", ["like_their_child"])])
def test_a_childs_dna_in_the_grandparents_tube_is_a_doubt(whose, doubts):
    family = simulate_family(replace(design_for(HUNTINGTON), spacing=900, child=True), 3)
    names = [tube.name for tube in family.tubes]
    rows = list(range(len(names)))
    rows[names.index("grandmother")] = names.index(whose)
    _, study = study_of(replace(family, genotypes=family.genotypes.samples(rows)), HUNTINGTON)
    assert [note.name for note in study.notes if note.consequence == "doubt"] == doubts


def test_a_parent_with_one_haplotype_twice_is_named_as_the_cause():
    family = simulate_family(replace(design_for(HUNTINGTON), spacing=900), 3)
    father, sites = [tube.name for tube in family.tubes].index("father"), family.genotypes
    sites.ref_reads[father], sites.alt_reads[father] = 30, 0
    with pytest.raises(InputError, match=r"no heterozygous SNP of the father within 1\.5 Mb of HTT"):
        study_of(family, HUNTINGTON)


def test_a_work_up_needs_no_embryo():
    calls, study = called(embryos=0)
    assert not calls
    assert min(study.markers) > 20


def test_the_self_check_passes():
    assert all(check.passed for check in reference_checks())


@pytest.mark.parametrize(
    ("gene", "words"), [("DMD", "on X"), ("MT-ND4", "Mitochondrial"), ("XYZ9", "not in the")]
)
def test_genes_that_are_refused(gene, words):
    with pytest.raises(ValueError, match=words):
        Exclusion(gene=gene, grandparent="paternal_grandfather")


@pytest.mark.parametrize(
    ("gene", "place"), [("htt", "4:5000000"), ("", "4:3074877"), ("MSANTD1", "4:3240000")]
)
def test_the_gene_cannot_also_be_a_condition_whichever_comes_first(gene, place):
    condition = Condition(gene=gene, inheritance="AD", variants=[parse_variant("father", place)])
    case = Case.for_couple("A")
    with pytest.raises(ValueError, match="cannot be both"):
        case.with_indication(HUNTINGTON).with_condition(condition)
    with pytest.raises(ValueError, match="cannot be both"):
        case.with_condition(condition).with_indication(HUNTINGTON)


@pytest.mark.parametrize("status", [{"affected": True}, {"carrier": True}, {"carrier": False}])
def test_only_the_grandparents_status_may_be_stated_whichever_comes_first(status):
    case, elder = Case.for_couple("A"), Person(sex="male", affected=True, carrier=True)
    father = case.family.person(case.father).replace(father=elder.id)
    case = case.with_person(elder).with_person(father)
    excluding = case.with_indication(HUNTINGTON)
    for person in (father, Person(father=elder.id), Person(father=father.id, mother=case.mother)):
        with pytest.raises(ValueError, match="cannot state the status"):
            excluding.with_person(person.replace(**status))
        with pytest.raises(ValueError, match="cannot state the status"):
            case.with_person(person.replace(**status)).with_indication(HUNTINGTON)


@pytest.mark.twin("test_the_command_on_a_simulated_family")
def test_the_command(cli, shared, tmp_path, pdf_text):
    folder = shared / "indications" / "exclusion"
    words = ["exclusion", "--genotypes", folder / "family.vcf.gz", "--gene", "HTT", "--build", "GRCh37"]
    words += ["--affected", "paternal_grandfather", "--json", "--samples"]
    found = cli(*words, folder / "samples.csv", "--report", tmp_path / "r.pdf").json["embryos"]
    truth = json.loads((folder / "truth.json").read_text())["embryos"]
    assert {name: embryo["status"] for name, embryo in found.items()} == truth
    assert "whether there are any or not" in " ".join(pdf_text(tmp_path / "r.pdf").split())
    sheet = (folder / "samples.csv").read_text()
    for old, new in (("father,father,M,", "father,father,M,no"), ("E1,embryo,,", "E1,embryo,,yes")):
        (tmp_path / "s.csv").write_text(sheet.replace(old, new))
        assert "takes no direct test" in cli(*words, tmp_path / "s.csv").err


def test_the_command_on_a_simulated_family(cli, tmp_path, pdf_text):
    family = simulate_family(replace(design_for(HUNTINGTON), spacing=900), 3)
    family.write_vcf(tmp_path / "family.vcf.gz")
    rows = [f"{tube.name},{tube.role},\n" for tube in family.tubes]
    sheet = "sample,role,paternal_variant\n" + "".join(rows)
    (tmp_path / "s.csv").write_text(sheet)
    words = ["exclusion", "--genotypes", tmp_path / "family.vcf.gz", "--gene", "HTT", "--json"]
    words += ["--affected", "paternal_grandfather", "--samples", tmp_path / "s.csv"]
    found = cli(*words, "--report", tmp_path / "r.pdf").json["embryos"]
    assert {name: embryo["status"] for name, embryo in found.items()} == {
        tube.name: "not_excluded" if tube.carries["father"] else "excluded"
        for tube in family.tubes
        if tube.role == "embryo"
    }
    assert "whether there are any or not" in pdf_text(tmp_path / "r.pdf")
    (tmp_path / "s.csv").write_text(sheet.replace("E1,embryo,", "E1,embryo,yes"))
    assert "takes no direct test" in cli(*words).err
