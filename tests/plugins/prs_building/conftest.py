from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from embryogui_plugins.prs.building.simulation import simulate, write_plink


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A simulated study, with other people to test in, and linear-regression statistics of a trait."""
    folder = tmp_path_factory.mktemp("study")
    copies, case = simulate(4000, 200, seed=3)
    x, y = copies[:2000], case[:2000]
    centred, trait = x - x.mean(0), y - y.mean()
    squares = (centred**2).sum(0)
    beta = trait @ centred / squares
    statistics = pd.DataFrame(
        {
            "CHR": 1,
            "SNP": [f"snp{i}" for i in range(200)],
            "POS": 1_000_000 + 20_000 * np.arange(200),
            "A1": "A",
            "A2": "G",
            "N": 2000,
            "AF1": x.mean(0) / 2,
            "BETA": beta,
            "SE": np.sqrt((trait @ trait / squares - beta**2) / 1998),
        }
    )
    statistics.to_csv(folder / "gwas.tsv", sep="\t", index=False)
    return SimpleNamespace(
        x=x,
        case=y,
        test_x=copies[2000:],
        test_case=case[2000:],
        bed=write_plink(folder / "train.bed", x, y),
        test_bed=write_plink(folder / "test.bed", copies[2000:], case[2000:]),
        statistics=statistics,
        gwas=folder / "gwas.tsv",
    )


@pytest.fixture
def built(cli, tmp_path):
    """Runs ``prs build``. Gives its JSON, with the written score, and its weights by simulated SNP."""

    def run(method, *words):
        out = tmp_path / "score.txt"
        found = cli("prs", "build", "--method", method, "--out", out, "--json", *words).json
        table = pd.read_csv(out, sep="\t", comment="#")
        weights = table.set_index("chr_position").effect_weight.reindex(1_000_000 + 20_000 * np.arange(200))
        return SimpleNamespace(
            json=found,
            path=out,
            table=table,
            weights=weights.fillna(0).to_numpy(),
            **found["methods"][method],
        )

    return run
