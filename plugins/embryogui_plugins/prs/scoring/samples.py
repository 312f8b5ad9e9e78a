"""Which of each tube's samples scoring reads, and why it leaves the others."""

from __future__ import annotations

from dataclasses import dataclass, field

from embryogui.case import Message, Sample, Tube
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs


@dataclass
class Chosen:
    """By tube: the samples that give a person's own score, and those that give the family's haplotypes.

    ``unused`` has the rest by sample, each with its reason.
    """

    for_calls: dict[str, list[Sample]] = field(default_factory=dict)
    for_haplotypes: dict[str, list[Sample]] = field(default_factory=dict)
    unused: dict[str, Message] = field(default_factory=dict)


def choose_samples(inputs: Inputs) -> Chosen:
    kinds = {file.id: file.kind for file in inputs.files}
    embryos = any(subject.role == "embryo" for subject in inputs.subjects)
    chosen = Chosen()
    for tube in (tube for subject in inputs.subjects for tube in subject.tubes):
        called = [sample for sample in tube.samples if kinds[sample.file] != "alignments"]
        # PLINK files are read apart from every other kind.
        joinable = [sample for sample in called if kinds[sample.file] != "plink" or len(kinds) == 1]
        reads = [sample for sample in tube.samples if kinds[sample.file] == "alignments"]
        calls = [] if tube.role in ("embryo", "sperm") else called
        # Those who may share nothing with a parent would add little phase, at several times the cost.
        distant = tube.role.endswith(("uncle", "cousin", "relative"))
        haplotypes = (joinable or reads) if embryos and not distant else []
        chosen.for_calls[tube.id] = calls
        chosen.for_haplotypes[tube.id] = haplotypes
        for sample in tube.samples:
            if sample not in calls and sample not in haplotypes:
                chosen.unused[sample.id] = _reason(tube, kinds[sample.file], bool(called), embryos)
    return chosen


def _reason(tube: Tube, kind: str, has_calls: bool, embryos: bool) -> Message:
    if tube.role == "sperm" and not embryos:
        return messages.ONLY_FOR_EMBRYOS()
    if kind == "plink":
        return messages.PLINK_ALONE()
    return messages.CALLS_INSTEAD() if has_calls else messages.NEEDS_CALLS()
