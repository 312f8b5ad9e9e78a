"""A small simulated case-control study, for trying the builder and for checking it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.statistics import expit
from embryogui_plugins.prs.building.association import Flags


def simulate(people: int, snps: int, seed: int, causal: int = 8) -> tuple[NDArray[np.int8], Flags]:
    """Copies [person, SNP], with LD that fades along the SNPs, and who is a case. The odds ratio per SD is 2."""
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((snps, 2, people))
    for snp in range(1, snps):
        latent[snp] = 0.8 * latent[snp - 1] + 0.6 * latent[snp]
    copies = (latent > rng.uniform(0, 1.3, (snps, 1, 1))).sum(axis=1).T.astype(np.int8)
    genetic = copies[:, rng.choice(snps, causal, replace=False)] @ rng.normal(size=causal)
    return copies, rng.random(people) < expit(np.log(2) * (genetic - genetic.mean()) / genetic.std() - 0.4)


def write_plink(path: Path, copies: NDArray[np.int8], case: Flags, **columns: Any) -> Path:
    """The SNPs lie 20 kb apart on chromosome 1, and count A against G."""
    from bed_reader import to_bed

    people, snps = copies.shape
    usual = {
        "iid": [f"simulated{number}" for number in range(people)],
        "pheno": (case + 1).astype(str),
        "chromosome": ["1"] * snps,
        "sid": [f"snp{number}" for number in range(snps)],
        "bp_position": 1_000_000 + 20_000 * np.arange(snps),
        "allele_1": ["A"] * snps,
        "allele_2": ["G"] * snps,
    }
    to_bed(path, np.asfortranarray(copies), usual | columns)
    return path
