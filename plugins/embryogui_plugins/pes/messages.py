"""What the couple's consent kept out of a calculation. Research gives no grounds, so all are remarks."""

from embryogui.case import MessageKind

# By the consent class whose facts were left out. Each is said whatever those facts are, and so tells nothing.
LEFT_OUT = {
    "ploidy": MessageKind(
        "ploidy_left_out",
        "Chromosomes not used",
        "As the consent asks, the number of embryos takes no account of chromosome results, so it may be too high.",
        "remark",
    ),
    "relatives": MessageKind(
        "relatives_left_out",
        "Relatives not used",
        "As the consent asks, nothing about relatives or donors is used. An affected relative would raise these risks.",
        "remark",
    ),
}
WITHOUT_VARIANT = MessageKind(
    "without_variant",
    "Without the variant",
    "The gain from screening is for embryos without the {genes} variant. Its history leaves out whoever may have that "
    "variant, so its risks can be lower than the embryos' own, which weigh them too.",
    "remark",
)
NOT_DISCLOSED = MessageKind(
    "not_disclosed",
    "Withheld",
    "This calculation may rest on facts that the consent withholds, so it is left out. Run it again.",
    "remark",
)
