"""A named variant on the genome, whose bases may be unknown, and how a VCF would spell it.

A name puts an indel in a repeat at the transcript's 3' end, and a VCF puts it leftmost. So on the forward strand
the two may lie a repeat's length apart, and only the bases between them tell whether they are one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from embryogui.genome.alleles import REPEAT_REACH, Change, Context, same, shortest, trimmed
from embryogui.genome.hgvs import Kind

# bp. A longer deletion is followed by its extent, and anything else that long by its position.
_LONGEST_SPELLED = 100


@dataclass(frozen=True)
class Edit:
    """On the forward strand. An insertion lies between ``first`` and ``last``. See ``Name`` for the rest.

    It is ``leftmost`` where it was named on the reverse strand, and so lies where a VCF would put it.
    """

    chrom: str
    first: int
    last: int
    kind: Kind
    old: str = ""
    new: str = ""
    exact: bool = True
    leftmost: bool = field(default=False, compare=False)

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def label(self) -> str:
        where = f"{self.chrom}:{self.first:,}"
        if self.last > self.first:
            where += f"-{self.last:,}"
        if self.kind == "replace":
            return f"{where} {self.old}>{self.new}" if self.old else f"{where} delins{self.new}"
        return where if self.kind == "other" else f"{where} {self.kind}{self.old}{self.new}"

    @property
    def can_be_spelled(self) -> bool:
        return self.exact and self.length <= _LONGEST_SPELLED

    @property
    def stated(self) -> Change:
        """The reference's bases as far as the name gives them."""
        return Change(self.first, self.old, "")

    def change(self, context: Context) -> Change:
        """With N for each base that is not known."""
        bases = self.old or "".join(context.base(at) or "N" for at in range(self.first, self.last + 1))
        if self.kind == "ins":
            return Change(self.last, "", self.new)
        if self.kind == "dup":
            return Change(self.first, "", bases)
        return Change(self.first, bases, self.new)

    def spelled(self, context: Context) -> Change | None:
        """As a VCF could have it, if all the bases are known that this takes."""
        position, ref, alt = self.change(context)
        if not ref or not alt:
            position -= 1
            before = context.base(position) or "N"
            ref, alt = before + ref, before + alt
        return None if "N" in ref + alt else shortest(Change(position, ref, alt))

    def is_same(self, record: Change, context: Context) -> bool | None:
        """None where unknown bases decide. ``context`` must have learnt the record's REF and the stated bases."""
        change, record = self.change(context), trimmed(record)
        if (
            record.growth != change.growth
            or abs(record.position - change.position) > REPEAT_REACH + self.length
        ):
            return False
        if "N" not in change.alt:
            return same([record], [change], context)
        # A duplication of unknown bases: were the record that, its bases would be those of the whole repeat.
        if record.ref:
            return False
        for at in range(min(record.position, self.first), max(record.position, self.last + 1)):
            if context.base(at) not in (None, record.alt[(at - record.position) % self.length]):
                return False
        return None

    def overlaps(self, record: Change) -> bool:
        """Whether an indel lies on the very bases that are deleted or duplicated, and starts no further right."""
        record = trimmed(record)
        if self.kind == "dup" or self.leftmost:
            return self.kind in ("del", "dup") and record.position == self.first
        return self.kind == "del" and not record.alt and record.position <= self.first < record.stop


class Spelling(NamedTuple):
    """``sure``: the ``change`` is the variant. ``overlapping``: see ``spell``. ``possible``: it may be the variant,
    and must not be taken for it."""

    change: Change
    certainty: Literal["sure", "overlapping", "possible"]


def spell(
    edit: Edit, records: Sequence[Change], carried: Sequence[Change], context: Context
) -> Spelling | None:
    """``records`` are the alleles that the files list nearby, and ``carried`` those of the parent with the variant.

    One that cannot be proved the variant counts only where it is the parent's only candidate and overlaps the named
    bases. The parent's other copy is then the reference's there, so it cannot be the one with the variant.
    """
    for record in (*carried, *records):
        if edit.is_same(record, context):
            return Spelling(shortest(record), "sure")
    candidates = list(
        dict.fromkeys(shortest(each) for each in carried if edit.is_same(each, context) is None)
    )
    if len(candidates) == 1 and edit.overlaps(candidates[0]):
        return Spelling(candidates[0], "overlapping")
    if candidates:
        return Spelling(candidates[0], "possible")
    own = edit.spelled(context)
    return Spelling(own, "sure") if own else None
