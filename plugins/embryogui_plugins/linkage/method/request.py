"""Which of the inputs' samples linkage reads, and where."""

from __future__ import annotations

from embryogui.case import PARENTS, ROLE_NAMES, Message, Tube
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.haplotyping.loading import Request
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import Inputs


def passed_over(inputs: Inputs) -> dict[str, Message]:
    """The samples that are not read at all, by id."""
    excluded = {each.what for each in inputs.settings.excluded_samples}
    reasons = {}
    for tube in inputs.tubes:
        for sample in tube.samples:
            if sample.id in excluded:
                reasons[sample.id] = messages.UNUSED_EXCLUDED()
            elif tube.role == "relative":
                reasons[sample.id] = messages.UNUSED_RELATIVE()
    return reasons


def used_tubes(inputs: Inputs) -> tuple[Tube, ...]:
    """With only the samples to be read, in an order that the case's own does not change."""
    skipped = passed_over(inputs)
    tubes = []
    for tube in inputs.tubes:
        if samples := [sample for sample in tube.samples if sample.id not in skipped]:
            tubes.append(tube.replace(samples=samples))
    roles = list(ROLE_NAMES)
    return tuple(sorted(tubes, key=lambda tube: (roles.index(tube.role), tube.samples[0].name, tube.id)))


def request_of(inputs: Inputs) -> Request:
    build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
    tubes = used_tubes(inputs)
    if not any(tube.role in PARENTS for tube in tubes):
        raise InputError("Linkage needs the sample of at least one parent, and both are excluded.")
    settings = inputs.settings
    excluded = [site.what for site in settings.excluded_sites]
    return Request(
        build, inputs.conditions, inputs.files, tubes, inputs.reference, settings.window_mb, excluded
    )
