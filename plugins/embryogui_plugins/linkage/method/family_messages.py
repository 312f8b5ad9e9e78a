"""What must be said of the whole family: of its gene, its parents' and relatives' tubes, and its phase."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from embryogui.case import PARENTS, ROLE_NAMES, ZYGOSITIES, Build, Condition, Message, Named, Parent, zygosity
from embryogui.genome import find_gene, genes_in, placement
from embryogui.haplotyping.flags import flag_of
from embryogui.haplotyping.groups import Group
from embryogui.haplotyping.loading import span_of
from embryogui.haplotyping.merging import grandparents_group
from embryogui.haplotyping.messages import NO_CHILD_FITS, set_aside
from embryogui.haplotyping.parameters import CLEARED
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import KIN, Status, shared_haplotype
from embryogui_plugins.linkage import messages, parameters
from embryogui_plugins.linkage.inputs import Inputs, stated_of
from embryogui_plugins.linkage.method.embryo_calls import crossovers_near
from embryogui_plugins.linkage.method.long_reads import long_read_messages
from embryogui_plugins.linkage.method.relatives import uninformative
from embryogui_plugins.linkage.method.variant_sites import SolvedSite

Sites = Mapping[Parent, SolvedSite]
Groups = Mapping[str, Group]


def gene_messages(condition: Condition, build: Build) -> Iterator[Message]:
    """The text for the gene may name several, or more than genes: “HBA1/HBA2”, “CFTR (NM_000492.4)”."""
    symbols = re.findall(r"[\w-]+", condition.gene)
    genes = [gene for symbol in symbols if (gene := find_gene(symbol, build))]
    for variant in condition.variants:
        chrom, position = variant.chrom, variant.position
        places = {placement(gene.name, chrom, variant.nearest_to(gene.start), build): gene for gene in genes}
        if not genes:
            found = (
                " and ".join(gene.name for gene in genes_in(chrom, position, variant.last, build))
                or "no gene"
            )
            if symbols:
                yield messages.GENE_UNCHECKED(gene=condition.gene, variant=variant.label, found=found)
            else:
                yield messages.GENE_NOT_STATED(variant=variant.label, found=found)
        elif "inside" not in places:
            gene = places.get("outside", genes[0])
            kind = messages.OUTSIDE_GENE if "outside" in places else messages.FAR_FROM_GENE
            where = f"{gene.chrom}:{gene.start:,}–{gene.end:,} in {build}"
            yield kind(variant=variant.label, gene=gene.name, where=where)


def family_messages(
    condition: Condition, inputs: Inputs, region: FittedRegion, sites: Sites, groups: Groups
) -> Iterator[Message]:
    """For a family whose parents' tubes passed. Call it before the embryos' calls change the groups."""
    yield from _relatives(region, groups, inputs)
    yield from _statuses(condition, inputs, region, sites, groups)
    yield from uninformative(region, {parent: site.locus for parent, site in sites.items()}, groups)
    yield from _confirmations(condition, inputs, sites)
    for site in sites.values():
        yield from _site(condition, region, site)
        yield from _phase(region, site, groups)
        yield from long_read_messages(region, site.variant.parent, site.locus)
        yield from _references_that_cross_twice(region, site, groups)
    first, last = span_of(condition)
    reach = max(first - region.window.start, region.window.end - last) / 1e6
    if reach > inputs.settings.window_mb + 0.05:
        yield messages.WINDOW_WIDENED(mb=reach)
    if region.bad_blocks:
        yield messages.BAD_BLOCKS(kb=sum(end - start + 1 for start, end in region.bad_blocks) / 1000)
    if region.model.x_chromosome and not condition.x_linked:
        yield messages.ENTERED_AS_AUTOSOMAL()
    both_sampled = set(PARENTS) <= {tube.role for tube in region.tubes}
    if both_sampled and (span := shared_haplotype(region.model, min(region.sites.values()))):
        start, end = (region.positions[list(span)] / 1e6).tolist()
        yield messages.SHARED_HAPLOTYPE(first=start, last=end)


def sex_messages(condition: Condition, inputs: Inputs, region: FittedRegion) -> Iterator[Message]:
    """It is said whatever the calls are, so that it tells nothing of them."""
    recessive = region.model.x_chromosome and condition.inheritance in ("XLR", "AR")
    unsexed = {embryo.id for embryo in inputs.embryos if not embryo.chromosomes.sexes}
    unchecked = any(
        tube.role == "embryo" and tube.subject in unsexed and assessment.sex_rests_on_x
        for tube, assessment in zip(region.tubes, region.assessments, strict=True)
    )
    if recessive and condition.variant_of("mother") and unchecked:
        yield messages.X_ALONE()


def _person(inputs: Inputs, person: str) -> Named:
    name = ROLE_NAMES[inputs.grandparents[person]] if person in inputs.grandparents else inputs.names[person]
    return Named(id=person, name=name, relative=True)


def _relatives(region: FittedRegion, groups: Groups, inputs: Inputs) -> Iterator[Message]:
    offspring = []
    for tube, assessment in zip(region.tubes, region.assessments, strict=True):
        if not tube.of_embryo and (flag := flag_of(assessment, tube)):
            yield set_aside(flag, shared=True)
        if tube.role in ("child", "embryo") and assessment.trouble != "failed_amplification":
            offspring.append(assessment.best)
    for parent in PARENTS:
        if offspring and all(best.is_not_child_of(parent) for best in offspring):
            yield NO_CHILD_FITS(parent=parent)
    embryos = {embryo.id for embryo in inputs.embryos}
    for name, group in groups.items():
        if name not in embryos:
            yield from (flag.replace(consequence="remark", shared=True) for flag in group.flags)


def _statuses(
    condition: Condition, inputs: Inputs, region: FittedRegion, sites: Sites, groups: Groups
) -> Iterator[Message]:
    """The stated statuses that are opposed, and those that play no part."""
    counted: set[tuple[str, Parent]] = set()
    cells = [region.tubes[number] for group in groups.values() for number in group.members]
    cells = [tube for tube in cells if not tube.of_relative]
    for parent, site in sites.items():
        for person in site.opposed:
            yield messages.STATUS_OPPOSED(who=_person(inputs, person))
            counted.add((person, parent))
        counted |= {(status.who, parent) for status in site.locus.statuses if parent in status.carries}
        counted |= {(tube.status_in(condition).subject, parent) for tube in cells}
    tubes = {tube.status_in(condition).subject: tube for tube in inputs.tubes}
    for subject in (status.subject for status in condition.statuses):
        if subject in PARENTS:
            yield messages.PARENT_STATUS_DISAGREES(parent=subject)
            continue
        stated = stated_of(condition, subject)
        idle = [parent for parent in stated if (subject, parent) not in counted]
        if condition.shares_variant and any((subject, parent) in counted for parent in PARENTS):
            if len(stated) == 1 and subject in tubes and tubes[subject].role == "child":
                yield messages.ZYGOSITY_UNKNOWN(who=tubes[subject].named)
            continue
        # A sheet often has "no" under a parent who has no variant, beside the status that counts.
        if len(idle) == len(stated) or any(stated[parent] for parent in idle):
            who = tubes[subject].named if subject in tubes else _person(inputs, subject)
            yield messages.STATUS_UNUSED(who=who)


def _rests_on_statuses(site: SolvedSite, group: str) -> bool:
    parent, locus = site.variant.parent, site.locus
    doubt = locus.phase(parent)[1]
    return locus.doubt_without_statuses(parent, group) > max(
        parameters.RESTS_ON, parameters.RESTS_RATIO * doubt
    )


def _confirmations(condition: Condition, inputs: Inputs, sites: Sites) -> Iterator[Message]:
    """One for each person, with all of their statuses on which a phase rests."""
    claims: dict[str, list[str]] = {}
    for parent in PARENTS:
        if (site := sites.get(parent)) is None:
            continue
        for status in (each for each in site.locus.statuses if not each.read):
            believed = parent in status.carries and status.who not in site.locus.opposed
            # A heterozygous child settles neither parent's phase, yet shows which embryos are carriers.
            unsettled = site.locus.phase(parent)[1] > parameters.RESTS_ON
            ties_both = condition.shares_variant and unsettled and status.elsewhere is None
            if believed and (ties_both or _rests_on_statuses(site, status.group)):
                claims.setdefault(status.who, []).append(_claim(condition, status, parent))
    for person, stated in claims.items():
        yield messages.PHASE_FROM_STATUS(
            who=_person(inputs, person), status=" and ".join(dict.fromkeys(stated))
        )


def _claim(condition: Condition, status: Status, parent: Parent) -> str:
    if condition.shares_variant and status.grandmother is None and status.elsewhere is None:
        return f"to be {ZYGOSITIES[zygosity(*map(status.carries.get, PARENTS))].lower()}"
    verb = "to carry" if status.carries[parent] else "not to carry"
    return f"{verb} the {parent}'s variant"


def _site(condition: Condition, region: FittedRegion, site: SolvedSite) -> Iterator[Message]:
    parent = site.variant.parent
    if region.model.x_chromosome and parent == "father":
        yield messages.EVERY_DAUGHTER().replace(consent=("medical_sex" if condition.x_linked else "sex",))
        return
    if parent in site.locus.site.on_both:
        yield messages.EVERY_COPY(parent=parent)
        return
    if site.variant.origin != site.origin == "mosaic":
        yield messages.MOSAIC_BY_READS(parent=parent)
    elif site.origin == "unknown" and site.variant.origin == "inherited":
        yield messages.PERHAPS_MOSAIC(parent=parent)
    if site.inside_unused:
        yield messages.EXTENT_OPPOSED(parent=parent, variant=site.variant.label)
    if site.variant.ref and not any(site.shows_variant(member.row) for member in region.model.members):
        yield messages.VARIANT_UNSEEN(variant=site.variant.label)
    for number, tube in enumerate(region.tubes):
        if (tube.role == "child" or tube.role in KIN) and number not in region.model.silent:
            for where in crossovers_near(region, number, parent):
                yield messages.REFERENCE_CROSSOVER(tube=tube.named, parent=parent, where=where)


def _phase(region: FittedRegion, site: SolvedSite, groups: Groups) -> Iterator[Message]:
    parent, locus = site.variant.parent, site.locus
    for name in locus.sources(parent):
        if locus.phase(parent, without=name)[1] <= parameters.RESTS_ON:
            continue
        members = groups[name].members
        read = any(status.read for status in locus.statuses if status.group == name)
        if read or not _rests_on_statuses(site, name):
            if locus.phase(parent)[1] < CLEARED:
                yield messages.PHASE_FROM_ONE(parent=parent, tube=region.tubes[members[0]].named)
        elif name == grandparents_group(parent):
            stated = any(status.carries.get(parent) for status in locus.statuses if status.group == name)
            if not stated and not any(site.shows_variant(region.model.members[n].row) for n in members):
                yield messages.PHASE_BY_EXCLUSION(parent=parent)


def _references_that_cross_twice(region: FittedRegion, site: SolvedSite, groups: Groups) -> Iterator[Message]:
    """Unless more of the samples that show the phase are free of that."""
    parent, locus = site.variant.parent, site.locus
    references = dict.fromkeys([*locus.sources(parent), *(status.group for status in locus.statuses)])
    members = [groups[name].members[0] for name in references]
    crossing = [number for number in members if region.crosses_twice(number, parent)]
    if 2 * len(crossing) >= len(members):
        for number in crossing:
            yield messages.REFERENCE_CROSSES_TWICE(tube=region.tubes[number].named, parent=parent)
