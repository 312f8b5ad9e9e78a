"""A parent's VCF, phased in blocks, as the source of phase."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from embryogui.case import Disclosure
from embryogui.case.risks import DEFAULT_RISK_LIMIT
from embryogui.genome import Region
from embryogui.inheritance import LongReads
from embryogui_plugins.linkage.method.long_reads import _misplaced
from embryogui_plugins.linkage.report import family_blocks, headline
from embryogui_plugins.linkage.view import views_of

BOTH = ("father", "mother")


@pytest.fixture
def family(study):
    def make(phasing=None, **design):
        design = {"child": None, "direct_reads": False, "seed": 3} | design
        return study(long_reads=LongReads(**{"switches": 0, "unphased": 0} | (phasing or {})), **design)

    return make


def at_variant(made):
    return int(np.searchsorted(made.family.genotypes.position, made.family.variants[0].position))


def notes(made):
    return {note.name: note for note in made.result().notes}


def risks(made):
    return [call.risk for call in made.calls().values()]


def passes_nobody(made):
    return all(risk is None or risk > 0.05 for risk in risks(made))


def test_long_reads_give_the_phase_with_no_relative(family):
    made = family(origin="unknown")
    assert made.is_right()
    assert notes(made)["phase_from_long_reads"].consequence == "confirmation"


@pytest.mark.parametrize("same_variant", [False, True])
def test_both_parents_may_be_phased(family, same_variant):
    made = family({"parents": BOTH}, inheritance="AR", carriers=BOTH, same_variant=same_variant)
    for parent in BOTH:
        found = [call.calls[parent].p for call in made.calls().values()]
        assert found == pytest.approx([float(has) for has in made.truth(parent).values()], abs=0.002)


def test_on_x_only_the_mothers_file_counts(family):
    made = family({"parents": BOTH}, inheritance="XLD", carriers=("mother",))
    assert made.is_right("mother")
    fathers = family({"parents": BOTH}, inheritance="XLD")
    assert not any("long_reads" in name for name in notes(fathers))


def test_the_other_haplotype_of_a_de_novo_variant_needs_no_direct_test(family):
    made = family(origin="de_novo")
    calls = made.calls()
    assert calls[made.one(False)].status == "unaffected"
    assert [note.name for note in calls[made.one(True)].notes] == ["needs_direct_test"]


def test_few_reads_of_a_mosaic_variant_clear_nobody(family):
    made = family(origin="mosaic")
    made.set_direct_reads("father", 26, 4)
    assert passes_nobody(made)


@pytest.mark.parametrize(("ref", "alt"), [(26, 4), (20, 8), (9, 3)])
def test_the_chance_of_a_misplaced_mosaic_variant_equals_simulation(ref, alt):
    healthy = np.random.default_rng(1).binomial(ref + alt, 0.5, 400_000)
    healthy = healthy[healthy <= ref]
    errors_if_right, errors_if_wrong = ref - healthy, alt + healthy
    assert _misplaced(ref, alt, False) == pytest.approx((errors_if_wrong <= errors_if_right).mean(), rel=0.1)


@pytest.mark.parametrize(
    ("change", "words"),
    [("unnamed", "names no phase sets"), ("unphased", "phased heterozygous"), ("alone", "too few usable")],
)
def test_phase_that_does_not_reach_the_variant_is_named_and_clears_nobody(family, change, words):
    made = family()
    sites, at = made.family.genotypes, at_variant(made)
    if change == "unnamed":
        sites.phase_set[:] = 0
    elif change == "unphased":
        sites.phase[0, at] = 0
    else:
        sites.phase_set[0, at] = 7
    assert passes_nobody(made)
    assert words in notes(made)["long_reads_unused"].text()


def test_a_short_read_callers_phase_clears_nobody_and_is_not_mentioned(family):
    made = family({"block": 150})
    assert passes_nobody(made)
    assert not any("long_reads" in name for name in notes(made))


def test_one_unbroken_block_is_doubted(family):
    made = family({"block": 10**8}, regions=(Region("20", 1_000_000, 4_000_000),))
    assert notes(made)["unbroken_block"].consequence == "doubt"


def test_it_is_doubted_across_a_long_gap_too(family):
    made = family({"block": 10**8}, regions=(Region("20", 1_000_000, 4_000_000),))
    after = made.family.genotypes.position - made.family.variants[0].position
    made.keep_sites((after < 100_000) | (after > 400_000))
    assert notes(made)["unbroken_block"].consequence == "doubt"


@pytest.mark.parametrize("offset", [0, 1])
def test_a_switch_error_beside_the_variant_clears_nobody(family, offset):
    made = family()
    phase = made.family.genotypes.phase[0, at_variant(made) + offset :]
    phase[phase > 0] = 3 - phase[phase > 0]
    assert passes_nobody(made)


@pytest.mark.parametrize("against", [{"child": True}, {"direct_reads": True, "embryos": 6}])
def test_a_flipped_variant_that_the_family_opposes_is_doubted(family, against):
    made = family(**against)
    made.family.genotypes.phase[0, at_variant(made)] ^= 3
    assert notes(made)["long_reads_opposed"].consequence == "doubt"
    assert made.calls()[made.one(True)].risk > 0.4


def test_a_file_with_many_flips_is_trusted_only_so_far(family):
    made = family({"flips": 0.04}, embryos=6)
    assert 0.015 < made.result().phases[0].doubt < 0.08


def test_dropout_over_a_short_block_clears_nobody(family):
    made = family(embryos=1, seed=next(s for s in range(9) if family(embryos=1, seed=s).truth()["E1"]))
    sites = made.family.genotypes
    near = np.abs(sites.position - made.family.variants[0].position) < 5000
    sites.phase_set[0, near] = 7
    # The father's copy is lost there, and the mother's has REF throughout.
    sites.ref_reads[2, near], sites.alt_reads[2, near] = 8, 0
    assert risks(made)[0] > DEFAULT_RISK_LIMIT


def test_the_work_up_is_settled_by_long_reads(family):
    (view,) = views_of(*family(embryos=0).analysed(), Disclosure())
    assert "is known" in headline(view)
    assert family_blocks(view)[-1].rows[0][-1] == "The father's long reads"


def as_hp(text):
    text = re.sub(r"0\|1(:\S+):(\d+)(?=\s)", r"0/1\1:\2-1,\2-2", text)
    text = re.sub(r"1\|0(:\S+):(\d+)(?=\s)", r"0/1\1:\2-2,\2-1", text)
    return text.replace("ID=PS,Number=1,Type=Integer", "ID=HP,Number=.,Type=String").replace(":PS", ":HP")


def as_second_allele(text, position):
    """The variant's record with another ALT before it, which the father has on his other haplotype."""
    line = next(each for each in text.splitlines() if each.startswith(f"20\t{position}\t"))
    cells = line.split("\t")
    cells[4] = f"{next(base for base in 'ACGT' if base not in cells[3:5])},{cells[4]}"
    cells[9] = re.sub(r":(\d+),", r":0,\1,", cells[9][:3].translate({48: "1", 49: "2"}) + cells[9][3:])
    cells[10:] = [each.replace(",", ",0,") for each in cells[10:]]
    return text.replace(line, "\t".join(cells))


@pytest.mark.parametrize("form", ["HP", "two ALTs", "second file", "rephased by a panel"])
def test_each_form_of_file(family, cli, tmp_path, form):
    made = family()
    whole, variant, files = made.family, made.family.variants[0], [tmp_path / "family.vcf"]
    if form == "second file":
        # Deeper short reads with a caller's own phase, and long reads of the gene alone.
        own = whole.genotypes.samples([0]).sites(np.abs(whole.genotypes.position - variant.position) < 60_000)
        files.append(tmp_path / "long.vcf")
        replace(whole, tubes=whole.tubes[:1], genotypes=own).write_vcf(files[1])
        sites = whole.genotypes
        sites.phase[0] = np.where(sites.phase[0], 3 - sites.phase[0], 0)
        sites.phase_set[0] = (sites.phase[0] > 0) * (sites.position // 300)
        sites.ref_reads[0] *= 2
        sites.alt_reads[0] *= 2
    whole.write_vcf(files[0])
    whole.write_sheet(sheet := tmp_path / "samples.csv")
    text = files[0].read_text()
    changed = {
        "HP": as_hp(text),
        "two ALTs": as_second_allele(text, variant.position),
        "rephased by a panel": text.replace("##source", "##eagleVersion=2.4.1\n##source"),
    }
    files[0].write_text(changed.get(form, text))
    named = f"father=20:{variant.position}:{variant.ref}:{variant.alt}"
    words = "--samples", sheet, "--inheritance", "AD", "--variant", named, "--compare", "--json"
    found = json.loads(cli("linkage", "--genotypes", *files, *words).out)
    usable = form != "rephased by a panel"
    expected = [float(has) if usable else 0.5 for has in made.truth().values()]
    assert [each["risk"] for each in found["embryos"].values()] == pytest.approx(expected, abs=0.002)
    assert found["phase"]["father"]["long_reads"] == usable == ("long reads" in found["without"])


@pytest.mark.parametrize("name", ["long-reads", "uncle", "half-sibling"])
@pytest.mark.twin("test_long_reads_give_the_phase_with_no_relative")
def test_the_reference_families(cli, shared, monkeypatch, name):
    monkeypatch.chdir(shared / "indications" / name)
    truth = json.loads((shared / "indications" / name / "truth.json").read_text())
    found = json.loads(cli(*truth["command"], "--json").out)["embryos"]
    assert {embryo: each["status"] for embryo, each in found.items()} == truth["embryos"]
