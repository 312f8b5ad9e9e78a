"""The laboratory's own details and policy."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from embryogui.case.grounds import CORE_POLICY, Decision, PolicyLine
from embryogui.case.samples import DataFile
from embryogui.values import Value


class LaboratorySettings(Value):
    """``policy`` goes by the name of each line, and ``logo`` is an SVG document. Titles are the form's labels.

    ``references`` are FASTA files, one for each build. One with no checksum is only offered, and is never used.
    """

    name: str = Field(default="", title="Laboratory")
    address: str = Field(default="", title="Address", json_schema_extra={"lines": 3})
    contact: str = Field(default="", title="Telephone or e-mail")
    accreditation: str = Field(default="", title="Accreditation")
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
    policy: dict[str, Decision] = Field(
        default_factory=lambda: {line.name: line.choices[0] for line in CORE_POLICY}
    )
    shows_sex: bool = Field(
        default=False,
        title="Show embryos' sex",
        description="Many countries forbid this. A report also needs the couple's consent.",
    )
    references: tuple[DataFile, ...] = ()
    logo: str = Field(default="", json_schema_extra={"hidden": True})

    def decision(self, line: PolicyLine) -> Decision:
        return self.policy.get(line.name, line.choices[0])
