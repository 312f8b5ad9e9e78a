"""The laboratory's own details and policy."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from embryogui.values import Value

Verdict = Literal["suitable", "counselling", "retest", "not_suitable"]
VERDICT_NAMES = {
    "suitable": "Suitable",
    "counselling": "Suitable after counselling",
    "retest": "To retest",
    "not_suitable": "Not suitable",
}
_VERDICTS: dict[str, Any] = {"labels": VERDICT_NAMES}


class LaboratorySettings(Value):
    """``logo`` is an SVG document. Titles and descriptions here are the labels of the settings form."""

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
    carriers: Literal["suitable", "counselling", "not_suitable"] = Field(
        default="suitable", title="Carriers of a recessive condition", json_schema_extra=_VERDICTS
    )
    x_linked_carriers: Literal["suitable", "counselling", "not_suitable"] = Field(
        default="counselling", title="Carriers of an X-linked condition", json_schema_extra=_VERDICTS
    )
    mosaics: Literal["counselling", "retest", "not_suitable"] = Field(
        default="counselling", title="Mosaic embryos", json_schema_extra=_VERDICTS
    )
    untested_ploidy: Literal["suitable", "counselling", "retest"] = Field(
        default="counselling", title="Embryos with no chromosome test", json_schema_extra=_VERDICTS
    )
    shows_sex: bool = Field(
        default=False,
        title="Show embryos' sex",
        description="Many countries forbid this. A report also needs the couple's consent.",
    )
    logo: str = Field(default="", json_schema_extra={"hidden": True})
