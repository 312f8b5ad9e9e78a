"""Format 1 to 2: the pedigree's stored inputs and result."""

from typing import Any


def upgrade_pedigree(inputs: dict[str, Any], result: dict[str, Any], case: dict[str, Any]) -> None:
    # Each person holds their own dragged position.
    inputs["chart"].pop("shifts", None)
    reason = result.pop("withheld", "")
    if reason:
        message = {
            "name": "withheld_in_format_1",
            "title": "No chances",
            "template": "{reason}",
            "arguments": {"reason": reason},
            "consequence": "remark",
            # With a model, the reason was about relatives.
            "consent": ["relatives"] if result.get("model") else [],
        }
        result["messages"] = [message]
