"""One result for an embryo from all that was measured. A disagreement is never won by the newer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

from embryogui.case import Message, Named, having
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.parameters import SAME_CHANGE_BASES
from embryogui_plugins.aneuploidy.results import NO_RESULT, EmbryoResult, Karyotype, Measurement

_SEVERITY = ("euploid", "mosaic", "aneuploid")


def embryo_result(embryo: str, measurements: Sequence[Measurement], names: Mapping[str, str]) -> EmbryoResult:
    """``names`` are those of the biopsies and the files, by id."""
    standing = [each for each in measurements if not each.set_aside]
    assessed = [each for each in standing if each.assessed]
    set_aside = any(each.set_aside and each.assessed for each in measurements)
    if assessed:
        karyotype, said = _combined(assessed, names)
    elif set_aside:
        karyotype, said = NO_RESULT, [messages.ACCEPTED_WITHOUT_DATA()]
    else:
        karyotype, said = NO_RESULT, [message for each in standing for message in each.messages]
    if set_aside:
        said.append(messages.BIOPSY_ACCEPTED())
    said = _for_withheld_call(said) if having("stop", said) else said
    once = [message for place, message in enumerate(said) if message not in said[:place]]
    return EmbryoResult(
        id=embryo, karyotype=karyotype, measurements=tuple(measurements), messages=tuple(once)
    )


def _combined(assessed: Sequence[Measurement], names: Mapping[str, str]) -> tuple[Karyotype, list[Message]]:
    called = [each for each in assessed if each.called]
    said = [message for each in assessed for message in each.messages]
    if not called:
        return NO_RESULT.replace(events=[e for each in assessed for e in each.karyotype.events]), said
    karyotype = _merged([each.karyotype for each in called])
    stops, said = having("stop", said), [message for message in said if message.consequence != "stop"]
    conflicts = _conflicts(called, names)
    if karyotype.status != "aneuploid" or conflicts:
        # A mere failure says nothing against another's call, but what a sample with no result saw does.
        conflicts += [stop for stop in stops if not messages.is_failure(stop)]
    if conflicts:
        # Every event is kept: linkage must not call a locus that one measurement doubts.
        return karyotype.replace(status="no_result"), conflicts + said
    if len(called) > 1:
        said.append(messages.RESULTS_AGREE(count=len(called), status=karyotype.status))
    if len(called) < len(assessed):
        said.append(messages.OTHER_DATA_FAILED())
    return karyotype, said


def _merged(karyotypes: Sequence[Karyotype]) -> Karyotype:
    """The worst of them, with the events of all."""
    if len(karyotypes) == 1:
        return karyotypes[0]
    ranked = sorted(karyotypes, key=lambda each: (_SEVERITY.index(each.status), each.sets != 2))
    events = {
        (event.chrom, event.gain, event.whole_chromosome, event.start // SAME_CHANGE_BASES): event
        for each in ranked
        for event in each.events
    }
    sexes = {each.sex for each in ranked} - {"unknown"}
    return ranked[-1].replace(
        events=Karyotype.of(list(events.values())).events, sex=sexes.pop() if len(sexes) == 1 else "unknown"
    )


def _conflicts(called: Sequence[Measurement], names: Mapping[str, str]) -> list[Message]:
    def origin(measured: Measurement) -> Named | str:
        if measured.method == "outside":
            return "an outside result"
        return Named(id=measured.files[0], name=names[measured.files[0]])

    stops = []
    # An outside result comes second, as its words cannot open a sentence.
    for first, second in combinations(sorted(called, key=lambda each: each.method == "outside"), 2):
        one, other = first.karyotype, second.karyotype
        two_sexes = {one.sex, other.sex} == {"male", "female"}
        if first.biopsy == second.biopsy:
            tube = Named(id=first.biopsy, name=names[first.biopsy])
            if two_sexes or _share_no_change(one, other):
                stops.append(messages.DIFFERENT_DNA(first=origin(first), second=origin(second), tube=tube))
            elif one.status != other.status:
                stops.append(messages.RESULTS_DISAGREE(first=origin(first), second=origin(second), tube=tube))
        elif two_sexes and {one.status, other.status} != {"aneuploid"}:
            stops.append(messages.BIOPSIES_OF_TWO_EMBRYOS())
        elif one.status != other.status:
            stops.append(messages.BIOPSIES_DISAGREE())
    return stops


def _share_no_change(one: Karyotype, other: Karyotype) -> bool:
    """Both name their changes, and none is in both. Depth alone cannot be held against a whole set."""
    first, second = ({(event.chrom, event.gain) for event in each.events} for each in (one, other))
    return one.sets == other.sets == 2 and bool(first and second) and not first & second


def _for_withheld_call(said: Sequence[Message]) -> list[Message]:
    """The stops, then the rest. Where the reason stays in the laboratory so does the rest, which would hint at it."""
    # What is said of a whole run qualifies a call, and there is none.
    said = sorted((each for each in said if not each.shared), key=lambda each: each.consequence != "stop")
    if not any("parentage" in stop.consent for stop in having("stop", said)):
        return said
    return [each.replace(consent=tuple(dict.fromkeys((*each.consent, "parentage")))) for each in said]
