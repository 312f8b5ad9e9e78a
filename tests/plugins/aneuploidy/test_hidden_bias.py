"""Bias that the genome's GC content does not explain."""

import numpy as np
import pytest

from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.genome import MB

from .test_nothing_seen_is_euploid import bare, outcomes


def with_a_pattern(biopsies, seed):
    """Waves that every sample has, each with a strength of its own."""
    run, rng = bare(simulate_run(biopsies, seed)), np.random.default_rng(seed)
    waves = np.convolve(rng.normal(size=len(run.chrom)), np.hanning(12), "same")
    pattern = waves / waves.std() + rng.normal(0, 0.5, len(waves))
    strengths = rng.normal(0.07, 0.08, (len(biopsies), 1))
    return run.replace(reads=np.round(run.reads * np.exp(strengths * pattern)))


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_of_each_samples_own_strength_is_no_change(seed):
    changes = [[Change("16", 3)], [Change("9", 2.5)], *[[]] * 10]
    run = with_a_pattern([Biopsy(str(n), n % 2, own) for n, own in enumerate(changes)], seed)
    assert outcomes(run) == ["aneuploid", "mosaic", *["euploid"] * 10]


@pytest.mark.parametrize("seed", range(3))
def test_a_segment_that_all_share_is_no_pattern(seed):
    run = with_a_pattern([Biopsy(str(n), n % 2, [Change("2", 3, 20 * MB, 35 * MB)]) for n in range(8)], seed)
    assert "euploid" not in outcomes(run)


@pytest.mark.parametrize("seed", range(3))
def test_two_biopsies_of_a_chaotic_embryo_are_no_pattern(seed):
    chaos = [Change(str(n), 1.5 + n % 2, 0, (30 + n) * MB) for n in range(1, 16)]
    run = simulate_run([Biopsy(str(n), changes=chaos if n < 2 else []) for n in range(6)], seed)
    assert "euploid" not in outcomes(run)[:2]


@pytest.mark.parametrize(("slope", "outcome"), [(-3, "no_result"), (1.5, "euploid")])
def test_chromosomes_that_follow_their_gc_content_are_no_mosaics(slope, outcome):
    run = simulate_run([Biopsy("E1", reads=1_000_000)], 1)
    gc = np.array([np.nanmean(run.gc[run.chrom == chrom]) for chrom in run.chrom])
    assert outcomes(run.replace(reads=np.round(run.reads * np.exp(slope * (gc - 0.41))))) == [outcome]
