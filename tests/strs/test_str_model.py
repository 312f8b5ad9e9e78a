"""STRs in the family model: against brute force, and in simulated families with a known truth."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from embryogui.case import StrMarker, having
from embryogui.case.conditions import DirectTest
from embryogui.formats.strs.alleles import Repeat
from embryogui.genome import Region
from embryogui.inheritance import Design, StrDesign, repeat_parameters, simulate_strs
from embryogui.inheritance.repeat_noise import Peaks, _at_most, allele_frequencies, mutations
from embryogui.progress import Progress
from embryogui_plugins.hla import examples as hla
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.examples import str_case

CLEAN = StrDesign(markers=12, dropout=0.03, reach=600_000)


def simulated(seed=1, strs=CLEAN, **design):
    return simulate_strs(
        Design(**{"spacing": 20_000, "embryos": 4, "direct_reads": False} | design), strs, seed
    )


def calls_of(view):
    inputs = Linkage().gather(view)
    (result,) = Linkage().run(inputs, Progress()).conditions
    return {inputs.names[call.embryo]: call for call in result.embryos}, result


def test_the_sum_by_parts_equals_brute_force():
    rng = np.random.default_rng(1)
    marker = StrMarker(name="D1", build="GRCh38", chrom="1", position=1, unit=2)
    amounts = np.array([[rng.random(3), rng.random(3), [1, 0, 0]]])
    repeat = Repeat(marker, ("1", "2", "3"), np.array([100.0, 102, 110]), amounts, np.ones(1, bool))
    peaks = Peaks(repeat, 0, True, allele_frequencies(repeat))
    copies, strengths = rng.dirichlet(np.ones(5), 3), (1.0, 1.0, 0.3)
    factors = [
        peaks.factors(peaks.ceilings(copy), each, 0.2) for copy, each in zip(copies, strengths, strict=True)
    ]

    read = copies @ mutations(repeat, True)
    shows = [np.diff(_at_most(each, 0.2, True), prepend=0) for each in strengths]
    drops_in = np.diff(repeat_parameters.DROP_IN_AT_MOST[True], prepend=0)
    whole = blank = 0
    for alleles, shown in product(product(range(5), repeat=3), product(range(3), repeat=3)):
        chance = np.prod([read[n, alleles[n]] * shows[n][shown[n]] for n in range(3)])
        most = [max((s for a, s in zip(alleles, shown, strict=True) if a == k), default=0) for k in range(4)]
        blank += chance * (not any(most))
        # The third allele has no peak, nor has the fourth, which no sample shows. The fifth is null.
        fits = [sum(drops_in[d] * amounts[0, k, max(d, most[k])] for d in range(3)) for k in (0, 1)]
        whole += chance * np.prod(fits) * (not any(most[2:]))
    assert peaks.likelihood(np.prod(factors, axis=0)) == pytest.approx(whole / (1 - blank))


@pytest.mark.parametrize(
    ("design", "files"),
    [
        ({}, {"typed": True}),
        ({"inheritance": "AR", "carriers": ("father", "mother")}, {}),
        (
            {
                "inheritance": "XLR",
                "carriers": ("mother",),
                "regions": (Region("X", 68_000_000, 71_000_000),),
            },
            {},
        ),
        ({"child": None, "grandparent": True}, {}),
        ({"child": None, "relative": "paternal_half_sibling"}, {}),
        ({"carriers": ("mother",), "polar_bodies": True}, {}),
        ({"spacing": 3000}, {"snps": True}),
    ],
)
def test_each_kind_of_family_gets_its_true_haplotypes(tmp_path, design, files):
    family = simulated(**design)
    calls, _ = calls_of(str_case(family, tmp_path, **files))
    assert not any(call.flags for call in calls.values())
    # An embryo that crosses over beside the variant is rightly in doubt.
    plain = [name for name, call in calls.items() if "crossover" not in [note.name for note in call.notes]]
    assert len(plain) >= 3
    for tube in (tube for tube in family.family.tubes if tube.name in plain):
        for parent, carries in tube.carries.items():
            assert calls[tube.name].calls[parent].p == pytest.approx(float(carries), abs=0.01)


@pytest.mark.parametrize(
    ("trouble", "flags"),
    [
        ("swap", {"not_this_family"}),
        ("trisomy", {"trisomy", "maternal_contamination"}),
        ("monosomy", {"monosomy"}),
        ("contamination", {"trisomy", "maternal_contamination"}),
        ("failed", {"failed_amplification"}),
    ],
)
def test_an_unsound_sample_gets_no_call(tmp_path, trouble, flags):
    calls, _ = calls_of(str_case(simulated(carriers=("mother",), troubles={2: trouble}), tmp_path))
    assert calls["E2"].risk is None and calls["E2"].flags[0].name in flags
    assert [name for name, call in calls.items() if call.flags] == ["E2"]


def test_a_wrong_parent_stops_the_family(tmp_path):
    calls, _ = calls_of(str_case(simulated(wrong_mother=True), tmp_path))
    assert {call.risk for call in calls.values()} == {None}


def test_sons_alone_do_not_make_their_father_look_wrong(tmp_path):
    design = {
        "inheritance": "XLR",
        "carriers": ("mother",),
        "regions": (Region("X", 68_000_000, 71_000_000),),
    }
    family = simulated(embryos=12, **design)
    sons = [tube.name for tube in family.family.tubes if tube.sex == "M"]
    view = str_case(family, tmp_path)
    case = view.case.replace(samples=[each for each in view.case.samples if each.name in (*sons, "mother")])
    calls, _ = calls_of(replace(view, case=case))
    assert len(calls) > 3 and {call.sex for call in calls.values()} == {"male"}


def test_a_siblings_strs_beside_an_embryos_snps_are_noticed(tmp_path):
    family = simulated(spacing=3000, embryos=6)
    tubes = family.family.tubes
    ill, well = (
        next(n for n, t in enumerate(tubes) if n > 2 and t.carries["father"] == has) for has in (True, False)
    )
    peaks = list(family.peaks)
    peaks[well] = peaks[ill]
    calls, _ = calls_of(str_case(replace(family, peaks=tuple(peaks)), tmp_path, snps=True))
    assert {name: [flag.name for flag in call.flags] for name, call in calls.items() if call.flags} == {
        tubes[well].name: ["files_disagree"]
    }


def test_a_direct_test_that_sees_the_variant_outweighs_a_clear_call(tmp_path):
    family = simulated()
    view = str_case(family, tmp_path)
    well = next(
        tube.name for tube in family.family.tubes if tube.role == "embryo" and not tube.carries["father"]
    )
    test = DirectTest(embryo=view.case.embryo_named(well).id, parent="father", present=True)
    case = view.case.with_condition(view.case.conditions[0].replace(direct_tests=[test]))
    assert calls_of(replace(view, case=case))[0][well].risk > 0.5 > 0.001 > calls_of(view)[0][well].risk


def linkage(cli, tmp_path, peaks, markers, sheet, position):
    (tmp_path / "peaks.txt").write_text(peaks)
    (tmp_path / "markers.csv").write_text(markers)
    return cli(
        *("linkage", "--genotypes", tmp_path / "peaks.txt", "--markers", tmp_path / "markers.csv", "--json"),
        *("--samples", sheet, "--build", "GRCh37", "--inheritance", "AD"),
        *("--variant", f"father=20:{position}"),
    )


@pytest.fixture
def command(cli, tmp_path):
    """Runs a simulated family's files, with more rows of peaks: each a sample, a marker and its named sizes."""
    made = simulated()
    made.write_peaks(tmp_path / "simulated.csv")
    made.family.write_sheet(tmp_path / "sheet.csv")
    peaks = pd.read_csv(tmp_path / "simulated.csv")

    def run(*more, chrom="20"):
        rows = [
            {"Sample Name": sample, "Marker": marker}
            | {
                f"{what} {number}": value
                for number, peak in enumerate(sizes, 1)
                for what, value in zip(("Allele", "Size", "Height"), (*peak, 900), strict=True)
            }
            for sample, marker, *sizes in more
        ]
        text = pd.concat([peaks, pd.DataFrame(rows)]).to_csv(index=False, sep="\t")
        markers = "".join(f"{each.name},{chrom},{each.position},2\n" for each in made.markers)
        markers = f"marker,chrom,position,unit\n{markers}D7S1,7,5000,2\n"
        return linkage(cli, tmp_path, text, markers, tmp_path / "sheet.csv", made.family.variants[0].position)

    run.made = made
    return run


def test_a_simulated_family_with_every_input_accounted_for(command):
    peak, first = ("?", 140.3), command.made.markers[0].name
    found = command(("father", "D20S99", peak), ("father", "D7S1", peak), ("Ladder", first, peak)).json
    truth = {tube.name: tube.carries["father"] for tube in command.made.family.tubes if tube.role == "embryo"}
    assert {name: each["risk"] for name, each in found["embryos"].items()} == pytest.approx(
        {name: float(has) for name, has in truth.items()}, abs=0.01
    )
    remarks = " ".join(note["text"] for note in found["notes"])
    assert "no position on GRCh37: D20S99" in remarks and "from what is tested: D7S1" in remarks
    assert "1 of the 8 samples" in found["not_used"][0]


@pytest.mark.twin("test_a_simulated_family_with_every_input_accounted_for")
def test_the_example_with_every_input_accounted_for(cli, shared, tmp_path):
    more = "".join(
        f"x.fsa\t{sample}\tP\t{marker}\tB\t?\t\t\t\t140.3\t\t\t\t900\t\t\t\n"
        for sample, marker in (("father", "D20S99"), ("father", "D7S1"), ("Ladder", "STR1"))
    )
    folder = shared / "indications" / "microsatellites"
    peaks = (folder / "genotypes.txt").read_text() + more
    markers = (folder / "markers.csv").read_text() + "D7S1,7,5000,2\n"
    found = linkage(cli, tmp_path, peaks, markers, folder / "samples.csv", 2298581).json
    truth = json.loads((folder / "truth.json").read_text())["embryos"]
    for name, status in truth.items():
        assert found["embryos"][name]["risk"] == pytest.approx(float(status == "affected"), abs=0.001)
        assert found["embryos"][name]["doubts"] == found["embryos"][name]["flags"] == []
    assert found["strs"][1]["haplotypes"]["father"] == ["157", "163"]
    assert found["strs"][1]["alleles"]["E1"] == "163 | 151"
    remarks = " ".join(note["text"] for note in found["notes"])
    assert "no position on GRCh37: D20S99" in remarks and "from what is tested: D7S1" in remarks
    assert "1 of the 10 samples" in found["not_used"][0]


def test_a_negative_control_with_the_familys_allele_is_a_doubt(command):
    size, _ = max(command.made.peaks[0][0], key=lambda peak: peak[1])
    found = command(("NTC", command.made.markers[0].name, ("?", size))).json
    assert found["embryos"]["E1"]["doubts"] == ["blank_has_alleles"]


def test_amelogenin_shows_exchanged_parents(command):
    x, y = ("X", 81), ("Y", 87)
    assert command(("father", "AMEL", x, y), ("mother", "AMEL", x)).json["embryos"]["E1"]["risk"] is not None
    assert command(("father", "AMEL", x), ("mother", "AMEL", x, y)).json["embryos"]["E1"]["risk"] is None


@pytest.mark.parametrize(("amelogenin", "status"), [("X", "carrier"), ("X/Y", "inconclusive")])
def test_an_affected_male_with_his_fathers_dna_is_no_carrier_beside_a_y(cli, tmp_path, amelogenin, status):
    grid = ["Marker,father,mother,son,E1,E2,E3", f"AMEL,X/Y,X,X/Y,{amelogenin},X/Y,X/Y"]
    grid += [f"D{n},120,130/140,130,120/130,140,130" for n in range(8)]
    sheet = ["sample,role,sex,maternal_variant", "father,father,M,", "mother,mother,F,", "son,child,M,yes"]
    files = {
        "grid.csv": grid,
        "markers.csv": [
            "marker,chrom,position,unit",
            *(f"D{n},X,{68_650_000 + 100_000 * n},2" for n in range(8)),
        ],
        "samples.csv": [*sheet, *(f"E{n},embryo,," for n in (1, 2, 3))],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    peaks, markers, samples = (tmp_path / name for name in files)
    given = ("--genotypes", peaks, "--markers", markers, "--samples", samples, "--build", "GRCh37", "--json")
    found = cli("linkage", *given, "--inheritance", "XLR", "--variant", "mother=X:69000000").json["embryos"]
    assert [each["status"] for each in found.values()] == [status, "unaffected", "affected"]
    assert ("sex_disagrees" in found["E1"]["doubts"]) == (amelogenin == "X/Y")


def test_markers_of_another_chromosome_are_refused_by_name(command):
    ran = command(chrom="2")
    assert (
        ran.code == 2
        and "No STR of peaks.txt can be used" in ran.err
        and command.made.markers[-1].name in ran.err
    )


def test_an_export_that_overflows_is_a_doubt(tmp_path):
    view = str_case(simulated(), tmp_path)
    path = tmp_path / "simulated-strs.txt"
    head, *rows = path.read_text().splitlines()
    path.write_text(
        "\n".join([f"{head}\tADO", *(f"{row}\t{row.count('?') == head.count('Size')}" for row in rows)])
    )
    assert [each.name for each in having("doubt", calls_of(view)[1].notes)] == ["strs_cut"]


def test_an_export_that_overflows_throughout_is_not_blamed_on_the_samples(cli, tmp_path):
    rows = [f"{sample},D{n},138,140,900,3000,true" for sample in ("father", "mother", "E1") for n in (1, 2)]
    files = {
        "peaks.csv": ["Sample Name,Marker,Size 1,Size 2,Height 1,Height 2,ADO", *rows],
        "markers.csv": ["marker,chrom,position,unit", "D1,20,2000000,2", "D2,20,2500000,2"],
        "samples.csv": ["sample,role", "father,father", "mother,mother", "E1,embryo"],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    peaks, markers, samples = (tmp_path / name for name in files)
    given = ("--genotypes", peaks, "--markers", markers, "--samples", samples, "--build", "GRCh37")
    ran = cli("linkage", *given, "--inheritance", "AD", "--variant", "father=20:2298581")
    assert ran.code == 2 and "Export it again with more alleles" in ran.err


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("childs", ["str", "vcf"])
def test_a_child_with_other_markers_than_the_embryos_gives_no_phase(tmp_path, childs, seed):
    view = str_case(simulated(seed, spacing=6000, embryos=6), tmp_path, snps=True)
    kept = [
        sample
        for sample in view.case.samples
        if sample.name in ("father", "mother")
        or (view.case.file(sample.file).kind == childs) == (sample.name == "child")
    ]
    calls, result = calls_of(replace(view, case=view.case.replace(samples=kept)))
    assert [call.risk for call in calls.values()] == pytest.approx([0.5] * 6, abs=0.02)
    assert "no_common_markers" in [note.name for note in result.notes]


def test_hla_matching_by_strs(cli, tmp_path):
    family = simulate_strs(replace(hla.DESIGN, spacing=20_000), StrDesign(markers=16, reach=2_800_000), 1)
    family.write_peaks(peaks := tmp_path / "peaks.txt")
    rows = [f"{tube.name},{tube.role}\n" for tube in family.family.tubes]
    (sheet := tmp_path / "sheet.csv").write_text("".join(["sample,role\n", *rows]))
    rows = [f"{each.name},6,{each.position},2,hg38\n" for each in family.markers]
    (markers := tmp_path / "markers.csv").write_text("".join(["marker,chrom,position,unit,build\n", *rows]))
    found = cli(
        *(
            "hla",
            "--genotypes",
            peaks,
            "--markers",
            markers,
            "--samples",
            sheet,
            "--recipient",
            "child",
            "--json",
        ),
        *("--report", tmp_path / "report.pdf"),
    ).json["embryos"]
    called = {name: each["match"] for name, each in found.items() if each["match"] != "inconclusive"}
    assert len(called) >= 6 and called == {name: hla.true_match(family.family, name) for name in called}


def test_one_persons_dna_as_both_parents_stops_the_family(tmp_path):
    family = simulated()
    calls, result = calls_of(str_case(replace(family, peaks=(family.peaks[1], *family.peaks[1:])), tmp_path))
    assert {call.risk for call in calls.values()} == {None}
    assert "one person's" in result.notes[0].text()


@pytest.mark.parametrize(("bases", "doubts"), [(0.4, []), (2, ["strs_shifted"])])
def test_the_embryos_run_with_other_sizes(tmp_path, bases, doubts):
    family = simulated()
    moved = [
        [[(size + bases, height) for size, height in peaks] for peaks in own] for own in family.peaks[3:]
    ]
    calls, result = calls_of(str_case(replace(family, peaks=(*family.peaks[:3], *moved)), tmp_path))
    assert [each.name for each in having("doubt", result.notes)] == doubts
    assert doubts or not any(call.flags for call in calls.values())
