"""The laboratory's own details and policy."""

from __future__ import annotations

import datetime
from typing import Literal, TypeVar

from pydantic import Field, JsonValue

from embryogui.case.disclosure import Consent, Disclosure
from embryogui.case.grounds import CORE_POLICY, Decision, PolicyLine
from embryogui.case.phrases import Phrase
from embryogui.case.risks import DEFAULT_RISK_LIMIT, RiskLines
from embryogui.case.samples import DataFile
from embryogui.values import Value

V = TypeVar("V", bound=Value)


class LaboratorySettings(Value):
    """``policy`` goes by the name of each line, and ``logo`` is an SVG document. Titles are the form's labels.

    ``references`` are FASTA files, one for each build. One with no checksum is only offered, and is never used.
    ``limits`` has each analysis's decision limits under its name. They, the policy and the limit of a low risk are
    the validated settings, whose ``version`` rises with every change. ``wordings`` has the laboratory's own phrases
    for the patients' page, by language and name.
    """

    name: str = Field(default="", title="Laboratory")
    address: str = Field(default="", title="Address", json_schema_extra={"lines": 3})
    contact: str = Field(default="", title="Telephone or e-mail")
    accreditation: str = Field(default="", title="Accreditation")
    wording: str = Field(
        default="",
        title="Standard wording",
        description="Every report prints it under Interpretation.",
        json_schema_extra={"lines": 3},
    )
    stock_comments: str = Field(
        default="",
        title="Stock comments",
        description="One to a line. They are offered whenever someone writes a comment.",
        json_schema_extra={"lines": 3},
    )
    paper: Literal["a4", "us-letter"] = Field(
        default="a4", title="Paper", json_schema_extra={"labels": {"a4": "A4", "us-letter": "Letter"}}
    )
    residual_risk: float | None = Field(
        default=None,
        gt=0,
        le=50,
        title="Residual risk of misdiagnosis (%)",
        description="From the laboratory's own validation. Every report prints it, and none is signed without it.",
    )
    risk_limit: float = Field(
        default=100 * DEFAULT_RISK_LIMIT,
        ge=0,
        le=10,
        title="Limit of a low risk (%)",
        description="An unresolved embryo whose risk of being affected is lower is suitable after counselling.",
    )
    policy: dict[str, Decision] = Field(
        default_factory=lambda: {line.name: line.choices[0] for line in CORE_POLICY}
    )
    limits: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    version: int = 1
    version_date: datetime.date | None = None
    reviewers_see_sex: bool = Field(
        default=False,
        title="Show X and Y to reviewers",
        description="On screen only, so that they can check the profile. Nothing that is exported follows this.",
    )
    shows_sex: bool = Field(
        default=False,
        title="Show embryos' sex in reports too",
        description="Many countries forbid this. A report also needs the couple's consent.",
    )
    wordings: dict[str, dict[str, Phrase]] = Field(default_factory=dict)
    references: tuple[DataFile, ...] = ()
    logo: str = Field(default="", json_schema_extra={"hidden": True})

    def decision(self, line: PolicyLine) -> Decision:
        return self.policy.get(line.name, line.choices[0])

    @property
    def version_words(self) -> str:
        return (
            f"version {self.version} of {self.version_date}"
            if self.version_date
            else f"version {self.version}"
        )

    def revised(self, after: LaboratorySettings) -> LaboratorySettings:
        """``after`` as it is to be saved: under the next version, if it changes a validated setting."""
        if (after.limits, after.policy, after.risk_limit) == (self.limits, self.policy, self.risk_limit):
            return after.replace(version=self.version, version_date=self.version_date)
        return after.replace(version=self.version + 1, version_date=datetime.date.today())

    def limits_of(self, analysis: str, kind: type[V]) -> V:
        return kind.model_validate(self.limits.get(analysis, {}))

    @property
    def risks(self) -> RiskLines:
        residual = None if self.residual_risk is None else self.residual_risk / 100
        return RiskLines(limit=self.risk_limit / 100, residual=residual)

    @property
    def on_screen(self) -> Disclosure:
        return Disclosure(sex=self.shows_sex or self.reviewers_see_sex, risks=self.risks)

    def for_couple(self, consent: Consent) -> Disclosure:
        """What may leave the laboratory."""
        return Disclosure.for_couple(consent, self.shows_sex).replace(risks=self.risks)
