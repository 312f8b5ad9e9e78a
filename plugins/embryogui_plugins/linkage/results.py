"""What linkage stores: all that its panel and report need."""

from __future__ import annotations

from pydantic import Field

from embryogui.arrays import Array
from embryogui.case import Build, Message, Parent, Sex, Variant
from embryogui.case.findings import CarrierStatus
from embryogui.haplotyping.str_table import StrHaplotypes
from embryogui.values import Value
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.method.status import Category, category


class ParentCall(Value):
    """``p`` is the chance of carrying this parent's variant, or None. ``markers`` counts the informative
    sites within 1 Mb on each flank."""

    p: float | None
    markers: tuple[int, int] = (0, 0)

    @property
    def category(self) -> Category:
        return category(self.p)

    @property
    def error(self) -> float | None:
        """The chance that the likelier answer is wrong."""
        return None if self.p is None else min(self.p, 1 - self.p)


class EmbryoCall(Value):
    """``flags`` say what is wrong with the sample, and are empty for a sound one; ``notes`` say what limits
    the call. ``risk`` is the chance of being affected, and ``would_help`` what could settle an unresolved call."""

    embryo: str
    status: CarrierStatus
    calls: dict[Parent, ParentCall]
    risk: float | None = None
    would_help: str = ""
    sex: Sex = "unknown"
    flags: tuple[Message, ...] = ()
    notes: tuple[Message, ...] = ()

    @property
    def messages(self) -> tuple[Message, ...]:
        return (*self.flags, *self.notes)

    @property
    def withheld(self) -> bool:
        return self.risk is None and any(call.p is None for call in self.calls.values())


class SampleCheck(Value):
    """Rates are shares of sites; see the model's ``Quality``. ``dropout`` is None for a haploid sample, and
    ``false_alleles`` for one with STRs alone."""

    tube: str
    call_rate: float
    depth: float | None
    dropout: float | None
    false_alleles: float | None
    mendelian_errors: float | None
    flag: Message | None = None


class Phase(Value):
    """What is known of one parent's haplotypes. ``doubt`` is the chance that the variant is on the other
    one; ``sources`` are the tubes that say which, and ``long_reads`` whether the parent's phased file does too;
    ``advice`` is what would settle it."""

    parent: Parent
    doubt: float
    settled: bool
    markers: tuple[int, int]
    sources: tuple[str, ...]
    advice: str = ""
    long_reads: bool = False


class Track(Value):
    """One tube's copy from one parent. ``path`` is the chance, at each of the ``Evidence``'s sites, that it
    is the haplotype with the variant (or the first, where the parent has none). ``support`` is that chance
    from each of the ``sites`` alone. ``crossovers`` are spans in bp."""

    tube: str
    parent: Parent
    path: Array
    sites: Array
    support: Array
    crossovers: tuple[tuple[int, int], ...]


class Evidence(Value):
    """The sites at which a parent may be heterozygous. ``alleles`` is [2, site] in ASCII; reads and calls
    are [tube, site]; ``informative`` is [parent, site]. ``variant_reads`` is [tube, variant, REF or ALT].
    ``haplotype_alleles`` [parent, haplotype, site] is the chance of ALT, with the variant's haplotype first."""

    tubes: tuple[str, ...]
    positions: Array
    alleles: Array
    ref_reads: Array
    alt_reads: Array
    calls: Array
    informative: Array
    variant_reads: Array
    tracks: tuple[Track, ...]
    genes: tuple[tuple[str, int, int], ...]
    haplotype_alleles: Array | None = None


class Comparison(Value):
    without: str
    embryos: tuple[EmbryoCall, ...]


class ConditionResult(Value):
    """``notes`` concern the whole family. ``unused`` says, by the tube's id, why one played no part here.

    ``x_chromosome``: the locus is on X, outside the pseudoautosomal regions. ``bad_blocks`` are the spans in bp
    whose SNPs were set aside as those of duplicated sequence. Where a variant has a name, ``variants`` are the
    condition's with the alleles that the files gave them.

    The ``strs`` are among the evidence's sites too, with no alleles.
    """

    condition: str
    window: tuple[int, int]
    embryos: tuple[EmbryoCall, ...]
    phases: tuple[Phase, ...]
    samples: tuple[SampleCheck, ...]
    notes: tuple[Message, ...]
    evidence: Evidence
    comparisons: tuple[Comparison, ...] = ()
    unused: dict[str, Message] = Field(default_factory=dict)
    x_chromosome: bool = False
    bad_blocks: tuple[tuple[int, int], ...] = ()
    variants: tuple[Variant, ...] = ()
    strs: StrHaplotypes = StrHaplotypes()

    def is_phased(self, parent: Parent) -> bool:
        """Whether a picture may say which of this parent's haplotypes has the variant."""
        return any(phase.parent == parent and phase.doubt < parameters.SHOWN_PHASE for phase in self.phases)


class Result(Value):
    """``other_chromosomes`` counts those on which the samples' identity was checked too.

    ``unused`` says, by the sample's id, why one never reached the model. ``uncompared`` are the tubes whose files
    do not overlap.
    """

    build: Build
    conditions: tuple[ConditionResult, ...]
    other_chromosomes: int = 0
    unused: dict[str, Message] = Field(default_factory=dict)
    uncompared: tuple[str, ...] = ()
