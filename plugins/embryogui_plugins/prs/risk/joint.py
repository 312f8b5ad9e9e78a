"""The one risk of each person and embryo, from their variant, their score and the family's history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from embryogui.case import Message
from embryogui.risk import liability_r2
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs, Subject
from embryogui_plugins.prs.results import Scored
from embryogui_plugins.prs.risk.family import Family, Member
from embryogui_plugins.prs.risk.groups import Groups
from embryogui_plugins.prs.risk.model import odds_ratio
from embryogui_plugins.prs.scores.score import ScoreInfo

if TYPE_CHECKING:
    from embryogui_plugins.prs.risk.history import Liability, Weighing


def with_risks(people: Sequence[Scored], info: ScoreInfo, inputs: Inputs) -> list[Scored]:
    """Each with the ratio and the curve of their own group, or the reason for having none."""
    family = inputs.families.get(info.id, Family())
    groups = Groups(info, inputs.rates, family.disease, inputs.settings.mortality)
    subjects = {subject.id: subject for subject in inputs.subjects}
    history = _History(family, groups, people, subjects)
    return [_with_risk(each, subjects[each.subject], family, groups, history) for each in people]


def _with_risk(found: Scored, subject: Subject, family: Family, groups: Groups, history: _History) -> Scored:
    """Someone with a variant gets its carriers' curve or none: the population's would soften the PGT-M result."""
    if found.z is None:
        return found
    variants = [each for each in subject.variants if each.gene in family.genes or not each.healthy]
    gene = variants[0].gene if variants else ""
    if not (found.per_sd or groups.has("") or groups.has(gene)):
        return found
    if groups.sex(gene) != "both" and subject.sex not in (groups.sex(gene), "unknown"):
        return found
    if unsure := [each.gene for each in variants if not each.sure]:
        return found.replace(reason=messages.RISK_AWAITS_RESULT(genes=" and ".join(unsure)))
    if len(variants) > 1 or (variants and (variants[0].no_working_copy or not groups.has(gene))):
        genes = " and ".join(dict.fromkeys(each.gene for each in variants))
        return found.replace(reason=messages.NO_RATES_WITH_VARIANT(genes=genes))
    ratio = groups.carriers_ratio(gene, found.population) if gene else found.per_sd
    if ratio is None and gene:
        return found.replace(reason=messages.EFFECT_WITH_VARIANT_UNKNOWN(gene=gene))
    if ratio is None:
        return found.replace(reason=messages.EFFECT_IN_ANCESTRY_UNKNOWN())
    found = found.replace(odds_ratio=odds_ratio(found.z, ratio), in_carriers=bool(gene))
    if not groups.has(gene):
        return found.replace(reason=messages.NO_RATES())
    liability = history.liability_of(found)
    if isinstance(liability, Message):
        return found.replace(reason=liability)
    return found.replace(curve=groups.curve(gene, ratio, found.z or 0, found.z_sd, liability))


class _History:
    """The family's history, weighed once for all who have the same effect sizes and the same relatives to go by."""

    def __init__(
        self, family: Family, groups: Groups, people: Sequence[Scored], subjects: Mapping[str, Subject]
    ) -> None:
        self._family, self._groups = family, groups
        self._weighings: dict[tuple[str, float | None, str], Weighing] = {}
        father, mother = family.parents
        embryos = sorted(each.subject for each in people if each.role == "embryo")
        self._members = {member.id: member for member in family.members}
        self._members |= {who: Member(id=who, father=father, mother=mother) for who in embryos}
        self._scores = {
            each.subject: (each.z, each.z_sd)
            for each in people
            if each.z is not None and (family.relatives or not subjects[each.subject].relative)
        }

    def liability_of(self, found: Scored) -> Liability | Message | None:
        """None where there is no history to count. A risk is from birth, so it leaves out one's own health."""
        family, own = self._family, self._members.get(found.subject)
        if family.unclear:
            return messages.UNCLEAR_DIAGNOSIS(diagnoses="”, “".join(family.unclear))
        if own and own.affected:
            return messages.HAS_THE_DISEASE()
        others = [each.affected for each in family.members if each is not own and each.affected is not None]
        if own is None or not others:
            return None
        disease, h2 = family.disease, family.heritability
        if disease is None or h2 is None:
            return messages.NO_HERITABILITY() if any(others) else None
        r2 = liability_r2(found.per_sd or 1, disease.prevalence)
        if r2 > h2:
            return messages.BEYOND_HERITABILITY()
        key = (found.population, found.per_sd, "" if own.affected is None else own.id)
        if key not in self._weighings:
            self._weighings[key] = self._weigh(found, own, (h2 - r2) / (1 - r2))
        return self._weighings[key].liability_of(own.id) or messages.HISTORY_DOES_NOT_FIT()

    def _weigh(self, found: Scored, own: Member, heritable: float) -> Weighing:
        from embryogui_plugins.prs.risk.history import Weighing

        groups, descents = self._groups, self._family.descents
        models = {"": groups.model("", found.per_sd or 1)}
        for gene in (descent.gene for descent in descents):
            models[gene] = groups.model(gene, groups.carriers_ratio(gene, found.population) or 1)
        members = self._members | {own.id: own.replace(affected=None)}
        return Weighing(list(members.values()), descents, self._scores, models, heritable)
