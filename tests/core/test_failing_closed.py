"""Random work on a case with the real analyses, on simulated files whose truth is known.

Files of two cycles share their sample names, and the answers to “which tube?” are random, so they are often wrong.
"""

import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from embryogui.analysis.hooks import hookimpl
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.cycles import name_in_case, next_cycle
from embryogui.case.embryos import Embryo
from embryogui.case.namesakes import possible_twins
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.errors import InputError
from embryogui.inheritance import Design, simulate_family
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui_plugins import aneuploidy, linkage
from support import plugin, save

NAMES = ("E1", "E2", "E3", "E4")
PLUGINS = {"linkage": linkage, "aneuploidy": aneuploidy}
COUNTS = {
    "euploid": {},
    "trisomy": {"changes": [Change("18", 3)]},
    "failed": {"reads": 3000},
}
RUNS = (
    ("euploid", "euploid", "euploid", "trisomy"),
    ("euploid", "trisomy", "failed", "euploid"),
    ("failed", "euploid", "euploid", "euploid"),
)


@pytest.fixture(scope="module")
def laboratory(tmp_path_factory):
    """``truth`` goes by file and sample name."""
    folder, registry = tmp_path_factory.mktemp("files"), Registry(PLUGINS)
    family = simulate_family(Design(embryos=8, spacing=1200, depth=4), 6)
    truth, files = {}, []
    for name, rows in {"family": range(3), "cycle1": range(3, 7), "cycle2": range(7, 11)}.items():
        tubes = [family.tubes[row] for row in rows]
        part = replace(family, tubes=tubes, genotypes=family.genotypes.samples(list(rows)))
        part.write_vcf(path := folder / f"{name}.vcf", None if name == "family" else NAMES)
        files.append(file := with_checksum(identify(path)))
        for sample, tube in zip(file.samples, tubes, strict=True):
            truth[file.id, sample] = "affected" if tube.carries.get("father") else "unaffected"
    for seed, run in enumerate(RUNS):
        biopsies = [Biopsy(name, **COUNTS[each]) for name, each in zip(NAMES, run, strict=True)]
        others = [Biopsy(f"Other {number}") for number in range(4)]
        simulate_run(biopsies + others, seed, kit=1).write(path := folder / f"run{seed}.tsv")
        files.append(file := with_checksum(identify(path, registry)))
        truth |= {(file.id, name): each for name, each in zip(NAMES, run, strict=True)}
    adults = [
        Assignment(
            files[0],
            tube.name,
            tube.role,
            paternal=tube.stated.get("father") if tube.role == "child" else None,
        )
        for tube in family.tubes[:3]
    ]
    condition = Condition(inheritance="AD", variants=family.variants)
    return SimpleNamespace(files=files[1:], truth=truth, adults=adults, condition=condition)


def add_file(case, rng, laboratory):
    if not (left := [file for file in laboratory.files if file not in case.files]):
        return case
    file, rows = rng.choice(left), []
    cycle = rng.choice([*case.cycles * 4, next_cycle(case)])
    case = case.with_cycle(cycle)
    for name in NAMES:
        row = Assignment(file, name, "embryo", name_in_case(case, cycle, name), cycle=cycle.id)
        if twins := possible_twins(case, row, []):
            row = replace(
                row, **rng.choice([{"same_tube": rng.choice(twins)}] * 3 + [{"rebiopsy": True}] * 2)
            )
        rows.append(row)
    return assign(case, rows)


def remove_file(case, rng, laboratory):
    removable = [file for file in case.files if file in laboratory.files]
    return case.without_file(rng.choice(removable).id) if removable else case


def choose_biopsies(case, rng, laboratory):
    for embryo in case.embryos:
        chosen = rng.choice([None, *(biopsy.id for biopsy in embryo.biopsies)])
        case = case.with_embryo(embryo.replace(accepted_biopsy=chosen, resolution="Chosen at random"))
    return case


def exchange_names(case, rng, laboratory):
    names = [embryo.name for embryo in case.embryos]
    rng.shuffle(names)
    renamed = {embryo.id: embryo.replace(name=name) for embryo, name in zip(case.embryos, names, strict=True)}
    return case.replace(
        cycles=[each.replace(embryos=[renamed[e.id] for e in each.embryos]) for each in case.cycles]
    )


def add_embryo(case, rng, laboratory):
    return case.with_embryo(Embryo(name=f"N{len(case.embryos)}"))


EDITS = [add_file] * 4 + [choose_biopsies] * 2 + [remove_file, exchange_names, add_embryo]


def installation(rng):
    """Mostly a sound one, and now and then one in which a plugin is broken in some way."""
    if rng.random() < 0.7:
        return Registry(PLUGINS), None
    name = rng.choice(sorted(PLUGINS))
    (analysis,) = PLUGINS[name].analyses()
    fault = rng.choice(("gather", "run", "load", "missing"))
    setattr(analysis, fault, lambda *_: 1 / 0)
    broken = SimpleNamespace(analyses=hookimpl(lambda: 1 / 0)) if fault == "load" else plugin(analysis)
    plugins = PLUGINS | {name: broken}
    if fault == "missing":
        del plugins[name]
    return Registry(plugins), (name, fault)


def check(workspace, case, truth, broken, seen):
    verdicts = workspace.verdicts(case)
    uses = {use.sample.id: use for use in verdicts.account.samples}
    assert len(uses) == len(verdicts.account.samples) == len(case.samples)
    assert all(bool(use.used_by or use.awaiting) != bool(use.reason) for use in uses.values())
    unassigned = sum(len(file.samples) for file in case.files) - len(case.samples)
    assert sum(message.arguments["count"] for message in verdicts.account.other_samples) == unassigned
    for embryo in case.embryos:
        found = verdicts.of(embryo)
        own = [sample for sample in case.samples if sample.subject == embryo.id]
        accepted = [sample for sample in own if embryo.accepted_biopsy in (None, sample.biopsy)]
        assert all(uses[sample.id].reason for sample in own if sample not in accepted)
        seen[found.verdict] += 1
        if not found.transferable:
            continue
        truths = {truth[sample.file, sample.name] for sample in accepted}
        assert "unaffected" in truths
        assert not truths & {"affected", "trisomy"}
        assert "euploid" in truths or (found.verdict == "counselling" and "failed" not in truths)
        needed = {"linkage", "aneuploidy"} if "euploid" in truths else {"linkage"}
        assert all(verdicts.standings[name].state == "current" for name in needed)
        assert not (broken and broken[0] in needed and broken[1] != "run")


@pytest.mark.parametrize("seed", range(4))
def test_no_embryo_is_suitable_without_a_current_sound_result_of_its_own_accepted_tube(
    workspace, laboratory, seed
):
    rng, seen = random.Random(seed), Counter()
    case = Case.for_couple("Random").replace(build="GRCh37").with_condition(laboratory.condition)
    case = assign(case, laboratory.adults)
    for _ in range(30):
        registry, broken = installation(rng)
        workspace = Workspace(workspace.project, registry)
        try:
            edited = rng.choice(EDITS)(case, rng, laboratory)
            save(workspace.project, edited)
        except InputError:
            continue
        case = edited
        check(workspace, case, laboratory.truth, broken, seen)
        if rng.random() < 0.7:
            workspace.run_all(case.id, Progress())
            check(workspace, case, laboratory.truth, broken, seen)
    assert seen["suitable"] + seen["counselling"] >= 3, seen
    assert all(seen[verdict] for verdict in ("pending", "retest", "not_suitable")), seen
