"""What scoring stores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from embryogui.arrays import Array
from embryogui.case import Build, Message, Role
from embryogui.values import Value
from embryogui_plugins.prs.scores.score import ScoreInfo, Status


class Curve(Value):
    """``risk`` is cumulative, by each birthday from birth, or else only at birth and in life. ``average`` is that of
    the group as a whole. ``population`` and ``with_score`` are as in ``AbsoluteRisk``."""

    disease: str
    gene: str
    sex: str
    per_sd: float
    source: str
    mortality: bool
    risk: tuple[float, ...]
    average: tuple[float, ...]
    population: float | None = None
    with_score: float | None = None

    @property
    def last_age(self) -> int | None:
        """None for a lifetime risk."""
        return len(self.risk) - 1 if len(self.risk) > 2 else None

    @property
    def group(self) -> str:
        people = {"female": "women", "male": "men"}.get(self.sex, "people")
        return f"{people} with a {self.gene} variant" if self.gene else f"{people} in general"


class Scored(Value):
    """``covered`` is the share of the score's variance that the data settle. ``reason`` says why the sum, the
    percentile or the risk is missing. ``per_sd`` is the score's odds ratio in the ``population``. ``odds_ratio`` is
    this score's against the middle quintile, and a hazard ratio if it is ``in_carriers``."""

    subject: str
    role: Role
    sum: float | None = None
    sd: float | None = None
    covered: float | None = None
    called: int = 0
    population: str = ""
    z: float | None = None
    z_sd: float = 0.0
    percentile: float | None = None
    per_sd: float | None = None
    odds_ratio: float | None = None
    in_carriers: bool = False
    curve: Curve | None = None
    reason: Message | None = None


class Matching(Value):
    """Each row's ``score.Status`` in the files of these people, by id, and how many rows have each.

    ``nearby`` names the records that may be a row's indel at another place in its repeat.
    """

    subjects: tuple[str, ...]
    counts: tuple[int, ...]
    status: Array
    nearby: tuple[str, ...] = ()


def variants_read(matchings: Sequence[Matching]) -> int:
    """How many of a score's rows any of these files has."""
    read = [(each.status >= Status.MATCHED) & (each.status <= Status.BLOCK) for each in matchings]
    return int(np.any(read, axis=0).sum())


class ScoreResult(Value):
    """``question``: a file of variants alone leaves sites out, and nobody has said what that means."""

    info: ScoreInfo
    matched: int
    people: tuple[Scored, ...]
    matchings: tuple[Matching, ...]
    question: bool = False


class Result(Value):
    build: Build | None
    scores: tuple[ScoreResult, ...]
    phase: str = ""
    # The samples that played no part, by id.
    unused: dict[str, Message] = Field(default_factory=dict)
