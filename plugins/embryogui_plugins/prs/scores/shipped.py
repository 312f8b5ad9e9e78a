"""The 36-SNP ovarian cancer score that ships with the program."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from embryogui.case import Build
from embryogui.formats import word_codes
from embryogui_plugins.prs.scores.score import Score, ScoreInfo
from embryogui_resources import resource

OVARIAN = "OCAC_36"


@cache
def _stored() -> Any:
    return json.loads(resource("prs", "ovarian.json").read_text("utf-8"))


@cache
def ovarian_info() -> ScoreInfo:
    return ScoreInfo.model_validate(_stored()["info"])


def ovarian_score(build: Build) -> Score:
    columns = dict(zip(_stored()["columns"], zip(*_stored()["rows"], strict=True), strict=True))
    score = Score.of(
        ovarian_info().replace(build=build),
        chrom=columns["chromosome"],
        position=columns[build],
        effect=columns["effect allele"],
        other=columns["other allele"],
        weight=columns["log odds ratio"],
        frequency=columns["frequency"],
    )
    frequencies = {each.population: np.array(columns[each.population]) for each in score.info.references[1:]}
    return replace(score, reference=word_codes(columns[f"{build} allele"]), frequencies=frequencies)


def names_shipped(path: Path) -> bool:
    """Whether a command's option means this score, and not a file."""
    return str(path).upper() == OVARIAN and not path.exists()


def recognised(score: Score) -> Score:
    """Another program's file of the ovarian score gains what it does not state: its trait and effect sizes."""
    if len(score) != ovarian_info().variants or not score.info.build or score.by_dosage is not None:
        return score
    own, info = ovarian_score(score.info.build), score.info
    mine, theirs = np.argsort(own.locus), np.argsort(score.locus)
    same = (own.locus[mine] == score.locus[theirs]) & (own.effect[mine] == score.effect[theirs])
    if not same.all() or not np.allclose(own.weight[mine], score.weight[theirs], atol=1e-5):
        return score
    ratios = {each.population: each.odds_ratio for each in own.info.references}
    references = [
        each.replace(odds_ratio=each.odds_ratio or ratios.get(each.population)) for each in info.references
    ]
    return score.with_info(
        trait=info.trait or own.info.trait,
        references=references or own.info.references,
        hazard_ratios=info.hazard_ratios or own.info.hazard_ratios,
        notes=tuple(dict.fromkeys((*info.notes, *own.info.notes))),
    )
