"""The project's scores."""

from __future__ import annotations

import io
import json
from collections.abc import Callable
from dataclasses import fields
from typing import get_args

import numpy as np
from isal import isal_zlib

from embryogui.analysis.contract import Document, Library
from embryogui.analysis.shelf import Numbered, Packed, Shelf
from embryogui.case import Build
from embryogui.errors import InputError
from embryogui_plugins.prs.scores.score import Score, ScoreInfo
from embryogui_plugins.prs.scores.shipped import OVARIAN, ovarian_info, ovarian_score

SCORES = "prs.scores"


def key_of(info: ScoreInfo) -> str:
    """One score may be kept on both builds."""
    return f"{info.id} ({info.build})" if info.build else info.id


def shelf_of(library: Library) -> Shelf:
    return Shelf(library, SCORES)


def numbered(score: Score) -> Numbered:
    """Its second name is ``ID_2``."""

    def pack(number: int) -> Packed:
        return packed(score if number == 1 else score.with_info(id=f"{score.info.id}_{number}"))

    return pack


def packed(score: Score) -> Packed:
    """Call it on a worker."""
    arrays = {
        each.name: value
        for each in fields(score)
        if isinstance(value := getattr(score, each.name), np.ndarray)
    }
    arrays |= {f"frequency {number}": values for number, values in enumerate(score.frequencies.values())}
    described = [score.info.model_dump(mode="json"), list(score.frequencies), list(score.words.items())]
    buffer = io.BytesIO()
    # One after another, since a zip file's dates would make equal scores differ.
    buffer.write(json.dumps([list(arrays), *described]).encode() + b"\n")
    for array in arrays.values():
        np.save(buffer, array, allow_pickle=False)
    content = isal_zlib.compress(buffer.getbuffer(), 1)
    return Packed(key_of(score.info), content, score.info.model_dump(mode="json"))


def revise(library: Library, key: str, change: Callable[[Score], Score]) -> None:
    """The user's own edit of a score. That of the shipped one is kept for both builds. Call it on a worker."""
    shelf = shelf_of(library)
    kept = shelf.documents()
    scores = [load_score(kept[key])] if key in kept else [ovarian_score(build) for build in get_args(Build)]
    for changed in [packed(change(score)) for score in scores]:
        if key in kept and changed.key != key and changed.key in kept:
            raise InputError(f"The library already has {changed.key}. Remove that first.")
        shelf.replace(changed, kept)
        if key in kept and changed.key != key:
            library.delete(SCORES, key)


def load_score(document: Document) -> Score:
    buffer = io.BytesIO(isal_zlib.decompress(document.read()))
    names, info, populations, words = json.loads(buffer.readline())
    arrays = {name: np.load(buffer, allow_pickle=False) for name in names}
    frequencies = {name: arrays.pop(f"frequency {number}") for number, name in enumerate(populations)}
    return Score(ScoreInfo.model_validate(info), **arrays, frequencies=frequencies, words=dict(words))


def infos(library: Library) -> dict[str, ScoreInfo]:
    """By key. The shipped score, which serves both builds, is under its bare ID until it is edited."""
    kept = {
        document.key: ScoreInfo.model_validate(document.summary) for document in library.documents(SCORES)
    }
    edited = all(key_of(ovarian_info().replace(build=build)) in kept for build in get_args(Build))
    return kept if edited else {OVARIAN: ovarian_info()} | kept


def score_at(library: Library, key: str, build: Build | None) -> Score:
    """``build`` chooses between the shipped score's positions."""
    found = (load_score(document) for document in library.documents(SCORES) if document.key == key)
    return next(found, None) or ovarian_score(build or "GRCh38")
