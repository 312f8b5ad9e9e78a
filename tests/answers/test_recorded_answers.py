"""Each analysis's answers on simulated cases, recorded for its ``revision``.

A stored result stays current until its analysis's revision is raised, so an answer must never change without that.
After raising one, record its answers with ``EMBRYOGUI_RECORD=1 pytest tests/answers``. That never replaces the
answers of a revision that is already recorded.
"""

import datetime
import json
import os
from pathlib import Path

import pytest

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.analysis.sample_sheet import case_from_sheet
from embryogui.case.conditions import Condition
from embryogui.case.people import Person
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.risk import presets
from embryogui_plugins.exclusion.examples import demo_case as exclusion_case
from embryogui_plugins.hla.examples import demo_case as hla_case
from embryogui_plugins.pedigree.chart import Settings as PedigreeSettings
from embryogui_plugins.pedigree.library import save_fit
from embryogui_plugins.pedigree.method import simulation as cohorts
from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pes.settings import Settings as ScreeningSettings
from embryogui_plugins.prs.examples import family_around
from embryogui_plugins.prs.inputs import Settings as ScoreSettings
from embryogui_plugins.prs.scores.shipped import ovarian_score
from embryogui_plugins.rearrangement.examples import demo_case as translocation_case

ANALYSES = (
    "linkage",
    "exclusion",
    "hla",
    "aneuploidy",
    "rearrangement",
    "pedigree",
    "euploidy",
    "prs",
    "pes",
)
X_REGION = (Region("X", 68_000_000, 71_000_000),)
DESIGNS = {
    "dominant": Design(embryos=7, troubles={2: "swap", 3: "crossover", 5: "trisomy"}),
    "recessive": Design(
        "AR", ("father", "mother"), child=None, embryos=7, troubles={1: "contamination", 4: "failed"}
    ),
    "x-linked": Design("XLR", ("mother",), X_REGION, child=None, grandparent=True, polar_bodies=True),
}
BIOPSIES = [
    Biopsy("E1", True),
    Biopsy("E2", changes=[Change("21", 3)]),
    Biopsy("E3", changes=[Change("7", 2.45)]),
    Biopsy("E4", True, [Change("5", 1, 0, 24_000_000)]),
    Biopsy("E5", reads=5000),
    Biopsy("E6", changes=[Change("X", 1)]),
]
# What each finding says, as opposed to how it is worded.
FIELDS = {
    "carrier": {"status", "paternal", "maternal", "sex", "flags", "sample_failed"},
    "rearrangement": {"status", "x_autosome", "disomy_untested"},
    "exclusion": {"risk"},
    "hla": {"comparison": {"copies"}},
    "genotype": {"copies"},
    "ploidy": {"status", "events", "sets", "sex", "sex_chromosomes_abnormal"},
    "euploid_chance": {"probability", "interval"},
    "score": {"z", "z_sd", "percentile", "risk"},
}


def simulated_case(folder, family, registry, counts=None, conditions=()):
    folder.mkdir()
    family.write_vcf(folder / "family.vcf.gz")
    family.write_sheet(folder / "sheet.csv")
    if counts:
        counts.write(folder / "counts.tsv")
    paths = [folder / "family.vcf.gz", folder / "counts.tsv"]
    files = [with_checksum(identify(path, registry)) for path in paths if path.exists()]
    case = case_from_sheet(files, folder / "sheet.csv", family.design.build, conditions)
    case = case.with_person(case.family.person(case.mother).replace(birth_date=datetime.date(1988, 3, 14)))
    case = case.with_cycle(case.cycles[0].replace(retrieval_date=datetime.date(2026, 5, 4)))
    for embryo, grade in zip(case.embryos, ("4AA", "3BC", "4AB", "4BB", "5BA", "3BB", "5AA"), strict=False):
        case = case.with_embryo(embryo.replace(grade=grade))
    return case.replace(code=folder.name)


def cases(folder, project, registry):
    model = save_fit(project, "Model", fit(cohorts.simulate(120, -0.6, seed=2).families("S1"), cohorts.STUDY))
    for seed, (name, design) in enumerate(DESIGNS.items(), 1):
        family = simulate_family(design, seed)
        condition = Condition(inheritance=design.inheritance, variants=family.variants)
        counts = simulate_run(BIOPSIES, seed) if name != "x-linked" else None
        case = simulated_case(folder / name, family, registry, counts, [condition])
        if name == "dominant":
            sibling = Person(name="Sibling", father=case.father, mother=case.mother, age=50, affected=False)
            settings = PedigreeSettings(models={condition.id: model})
            case = case.with_person(sibling).with_settings("pedigree", settings)
        yield case.replace(research=("euploidy",))
    family, _ = family_around(ovarian_score("GRCh38"), 4, 5)
    case = simulated_case(folder / "polygenic", family, registry)
    ancestry = dict.fromkeys((case.father, case.mother), "European")
    screening = ScreeningSettings(disease=presets()["Breast cancer"], family_history="mother=A")
    case = case.with_settings("prs", ScoreSettings(ancestry=ancestry)).with_settings("pes", screening)
    yield case.replace(research=("prs", "pes", "euploidy"))


def answer(workspace, case, name):
    _, result = workspace.load(case.id, name)
    if name == "pedigree":
        return {case.name_of(person): chances for person, chances in result.posteriors.items()}
    if name == "pes":
        return result.model_dump(include={"gain", "by_strategy"})
    found = {}
    for finding in workspace.project.records(case.id)[name].findings:
        found[case.name_of(finding.subject)] = finding.model_dump(include=FIELDS[finding.kind])
    return found


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder, registry = tmp_path_factory.mktemp("answers"), Registry()
    found = {name: {} for name in ANALYSES}
    with Project.create(folder / "answers.embryo", None) as project:
        workspace = Workspace(project, registry)
        for case in cases(folder, project, registry):
            project.save_case(case, "Created the case")
            assert workspace.run_all(case.id, Progress()) == {}
            for name in project.records(case.id):
                found[name][case.code] = answer(workspace, case, name)
        for name, made in (
            ("rearrangement", translocation_case),
            ("exclusion", exclusion_case),
            ("hla", hla_case),
        ):
            case = made(folder)
            project.save_case(case.replace(files=list(map(with_checksum, case.files))), "Created the case")
            assert workspace.run_all(case.id, Progress()) == {}
            found[name][case.code] = answer(workspace, case, name)
    return json.loads(json.dumps(found))


def flattened(value, place=""):
    if isinstance(value, list):
        value = {"count": len(value), **dict(enumerate(value))}
    if not isinstance(value, dict):
        return {place: value}
    return {k: v for name, item in value.items() for k, v in flattened(item, f"{place}/{name}").items()}


def nearly(value):
    """Libraries and processors round differently."""
    return pytest.approx(value, rel=0.01, abs=1e-9) if isinstance(value, float) else value


def test_answers_change_only_with_the_revision(answers):
    analyses = Registry().analyses
    assert set(analyses) == set(ANALYSES), "Record the answers of every built-in analysis."
    for name, analysis in analyses.items():
        path = Path(__file__).with_name(f"{name}-{analysis.revision}.json")
        found = flattened(answers[name])
        if os.environ.get("EMBRYOGUI_RECORD") and not path.exists():
            for earlier in path.parent.glob(f"{name}-*.json"):
                earlier.unlink()
            path.write_text(json.dumps(found, indent=0) + "\n", encoding="utf-8")
        assert path.exists(), f"Record revision {analysis.revision} of {name}, as this file's top says."
        recorded = json.loads(path.read_text(encoding="utf-8"))
        assert len(recorded) > 5
        assert found == {place: nearly(value) for place, value in recorded.items()}, (
            f"Raise {name}'s revision."
        )
