import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.genome import builds
from embryogui.genome.bins import content_of, even_bins
from embryogui.genome.genes import find_gene, genes_in
from embryogui.genome.maps import centimorgans, parents_centimorgans


@pytest.mark.parametrize(
    ("name", "build", "chrom", "inside"),
    [
        ("hbb", "GRCh37", "11", 5_248_232),  # The sickle variant, rs334.
        ("HBB", "GRCh38", "11", 5_227_002),
        ("CFTR", "GRCh38", "7", 117_559_590),  # F508del.
        (" MMACHC ", "GRCh37", "1", 45_974_001),
        ("HD", "GRCh37", "4", 3_076_604),  # HTT's earlier symbol.
    ],
)
def test_genes_hold_their_best_known_variants(name, build, chrom, inside):
    gene = find_gene(name, build)
    assert gene.chrom == chrom and gene.start <= inside <= gene.end
    assert gene in genes_in(chrom, inside, inside, build)


@pytest.mark.parametrize("name", ["", "NOSUCHGENE", ".*", "BRCA"])
def test_an_unknown_gene_is_none(name):
    assert find_gene(name, "GRCh38") is None


@pytest.mark.parametrize("chrom", builds.CHROMOSOMES[:-1])
def test_maps_rise_and_agree_between_builds(chrom):
    lengths = []
    for build in builds.BUILDS:
        cm = centimorgans(chrom, np.linspace(1, builds.LENGTHS[build][chrom], 2000), build)
        assert (np.diff(cm) >= 0).all()
        assert builds.CENTROMERES[build][chrom][1] < builds.LENGTHS[build][chrom]
        lengths.append(cm[-1] - cm[0])
    assert 55 < lengths[0] < 300 and lengths[0] == pytest.approx(lengths[1], abs=6)


def test_the_build_comes_from_lengths_and_not_from_names():
    assert builds.build_from_lengths({"chr1": 249_250_621}, "f") == "GRCh37"
    assert builds.build_from_lengths({"1": 248_956_422, "MT": 16_569}, "f") == "GRCh38"
    assert builds.build_from_lengths({"1": 5_000_000}, "f") is None
    with pytest.raises(InputError, match="neither"):
        builds.build_from_lengths({str(number): 1000 for number in range(1, 23)}, "f")


def test_builds_must_agree():
    assert builds.agreed_build(None, {"a": None, "b": "GRCh38"}) == "GRCh38"
    for stated, files in (
        (None, {"a": "GRCh37", "b": "GRCh38"}),
        ("GRCh37", {"b": "GRCh38"}),
        (None, {"a": None}),
    ):
        with pytest.raises(InputError, match="build"):
            builds.agreed_build(stated, files)


def test_a_window_on_x_stops_at_the_pseudoautosomal_boundary():
    assert builds.inherited_together("X", 600_000, "GRCh38").end == 2_781_479
    assert builds.inherited_together("X", 3_000_000, "GRCh37").start == 2_699_521


@pytest.mark.parametrize("build", builds.BUILDS)
def test_shipped_gc_content_is_that_of_the_chromosomes(build):
    chromosomes = content_of([4, 19], [0, 0], [10**9, 10**9], build)
    assert chromosomes.gc == pytest.approx([0.382, 0.482], abs=0.004)
    wide = content_of([7], [30_000_000], [31_000_000], build)
    narrow = content_of(
        7, np.arange(30_000_000, 31_000_000, 20_000), np.arange(30_020_000, 31_020_000, 20_000), build
    )
    assert wide.gc[0] == pytest.approx(narrow.gc.mean(), abs=1e-4)
    assert len(content_of(*even_bins(build, 10**6), build).gc) > 3000


@pytest.mark.parametrize("build", builds.BUILDS)
def test_gaps_and_the_blacklist_are_where_the_assembly_has_them(build):
    at = np.array([5_000_000, 50_000, 100_000_000])
    short_arm, telomere, ordinary = zip(*content_of([13, 1, 1], at - 1, at, build), strict=True)
    assert np.isnan(short_arm[0]) and short_arm[1] == 0
    assert telomere[3] == 1
    assert ordinary[2] > 0.85 and ordinary[3] == 0


@pytest.mark.parametrize("build", builds.BUILDS)
def test_the_sexes_maps_have_their_published_lengths(build):
    def length(parent):
        ends = {chrom: [1, builds.LENGTHS[build][chrom]] for chrom in builds.CHROMOSOMES[:22]}
        return sum(np.diff(parents_centimorgans(parent, chrom, at, build))[0] for chrom, at in ends.items())

    # Halldorsson et al. 2019 give 2,602 and 4,180 cM. The maps here go on to the chromosomes' ends.
    assert (length("father"), length("mother")) == pytest.approx((2602, 4180), rel=0.12)
    near_hba = [
        np.diff(parents_centimorgans(p, "16", [1, 1_200_000], build))[0] for p in ("father", "mother")
    ]
    assert near_hba[0] > 3 * near_hba[1] > 0
    assert np.diff(parents_centimorgans("father", "16", [200_000, 400_000], build))[0] > 0.5
