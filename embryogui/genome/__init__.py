"""What is known of the genome: builds, genes, bands and genetic maps."""

from embryogui.genome.alleles import REPEAT_REACH, Change, Context, same, shortest, simple_parts
from embryogui.genome.bands import band_at, band_span, chromosome_bands, on_other_build
from embryogui.genome.bins import content_of
from embryogui.genome.builds import (
    BUILDS,
    CENTROMERES,
    CHROMOSOME_NUMBERS,
    LENGTHS,
    MB,
    PSEUDOAUTOSOMAL,
    Region,
    X,
    Y,
    agreed_build,
    build_from_lengths,
    build_from_text,
    chromosome_number,
    inherited_together,
    is_pseudoautosomal,
)
from embryogui.genome.edits import Edit, Spelling, spell
from embryogui.genome.genes import find_gene, genes_in, placement
from embryogui.genome.maps import centimorgans
from embryogui.genome.naming import (
    assumed_transcript,
    completed,
    named_places,
    refuse_untestable,
    typed_variant,
)
from embryogui.genome.placing import Placed

__all__ = [
    "BUILDS",
    "CENTROMERES",
    "CHROMOSOME_NUMBERS",
    "LENGTHS",
    "MB",
    "PSEUDOAUTOSOMAL",
    "REPEAT_REACH",
    "Change",
    "Context",
    "Edit",
    "Placed",
    "Region",
    "Spelling",
    "X",
    "Y",
    "agreed_build",
    "assumed_transcript",
    "band_at",
    "band_span",
    "build_from_lengths",
    "build_from_text",
    "centimorgans",
    "chromosome_bands",
    "chromosome_number",
    "completed",
    "content_of",
    "find_gene",
    "genes_in",
    "inherited_together",
    "is_pseudoautosomal",
    "named_places",
    "on_other_build",
    "placement",
    "refuse_untestable",
    "same",
    "shortest",
    "simple_parts",
    "spell",
    "typed_variant",
]
