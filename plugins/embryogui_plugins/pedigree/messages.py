"""Why the pedigree gives no risks or chances. It gives no grounds, so all are remarks."""

from embryogui.case import MessageKind

MODEL_MISSING = MessageKind(
    "model_missing", "No model", "The model “{model}” is not in this project.", "remark"
)
NOT_DOMINANT = MessageKind(
    "not_autosomal_dominant",
    "No risks",
    "No risks by age are given: the model holds only for autosomal dominant conditions.",
    "remark",
)
NOT_INHERITED = MessageKind(
    "not_inherited",
    "No chances",
    "No chances are given for relatives: the variant is de novo or mosaic.",
    "remark",
    consent=("relatives",),
)
UNSOLVED = MessageKind(
    "unsolved", "No chances", "No chances are given for relatives. {reason}", "remark", consent=("relatives",)
)
