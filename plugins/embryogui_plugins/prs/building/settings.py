"""The methods, and what a user may set. A setting that is left empty is chosen from the data."""

from __future__ import annotations

from pathlib import Path

from pydantic import Field

from embryogui.case import Build
from embryogui.values import Value

FROM_GENOTYPES = {"lasso": "Lasso", "elastic-net": "Elastic net", "mcp": "MCP"}
FROM_STATISTICS = {"stepwise": "Stepwise", "ldpred": "LDpred", "s4": "S4"}
METHODS = FROM_GENOTYPES | FROM_STATISTICS
BUILD_TITLE, VALIDATION_TITLE = "Building polygenic scores", "Validating polygenic scores"


class Settings(Value):
    seed: int = Field(1, ge=0, lt=2**31, title="Seed", description="the same seed gives the same score")
    folds: int = Field(5, ge=2, le=20, title="Folds", description="of cross-validation")
    penalty: float | None = Field(None, gt=0, le=100, title="Penalty λ", description="λ, on the z scale")
    kappa: float | None = Field(
        None, ge=-1000, le=1, title="Shape κ", description="below 0 for the elastic net, up to 1 for MCP"
    )
    min_info: float = Field(
        0.3, ge=0, le=1, title="Least imputation quality", description="SNPs below this quality are left out"
    )
    sample_size: int | None = Field(
        None, ge=10, title="Study size", description="the study's size, in place of the file's"
    )
    p_threshold: float | None = Field(
        None, ge=1e-300, le=0.05, title="Stepwise: p to enter", description="stepwise: the p-value to enter"
    )
    region_p_threshold: float | None = Field(
        None,
        ge=1e-300,
        le=0.05,
        title="Stepwise: p near a signal",
        description="stepwise: the p-value within 1 Mb of a signal; 1e-5 in a meta-analysis",
    )
    h2: float | None = Field(
        None, gt=0, le=100, title="LDpred: heritability", description="LDpred: the heritability of these SNPs"
    )
    fraction: float | None = Field(
        None, gt=0, le=1, title="LDpred: causal fraction", description="LDpred: 1 is the infinitesimal model"
    )
    a: float | None = Field(None, ge=0.1, le=20, title="S4: a", description="S4: shrinkage near zero")
    b: float | None = Field(None, ge=0.1, le=20, title="S4: b", description="S4: shrinkage of large effects")
    phi: float | None = Field(None, gt=0, le=100, title="S4: φ", description="S4: overall shrinkage")
    max_p: float = Field(
        0.3, gt=0, le=1, title="S4: largest p/quality", description="S4: the largest p-value over quality"
    )
    iterations: int = Field(
        1000, ge=20, le=100_000, title="Gibbs iterations", description="of S4's and LDpred's samplers"
    )


class Request(Value):
    """What to build, and from which files."""

    methods: tuple[str, ...]
    genotypes: Path | None = None
    phenotypes: Path | None = None
    covariates: Path | None = None
    sumstats: tuple[Path, ...] = ()
    # By the name of a file of statistics, the headings that the user matched.
    columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    ld_panel: Path | None = None
    blocks: Path | None = None
    validation: Path | None = None
    validation_phenotypes: Path | None = None
    name: str = Field("", title="Name of the score")
    trait: str = Field("", title="Trait or disease")
    population: str = Field("", title="Ancestry of the people")
    build: Build | None = Field(
        None, title="Genome build", json_schema_extra={"labels": {"GRCh37": "GRCh37", "GRCh38": "GRCh38"}}
    )
    settings: Settings = Field(default_factory=Settings)
