"""``format-1-cohorts.embryo`` is two simulated cases as release 1.0.0 saved them, with a cohort gathered from both
and a fit that names someone of the first. That case was renamed afterwards. Never write it again."""

import random
import shutil
from pathlib import Path

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups
from embryogui.project.store import Project
from embryogui.project.upkeep import erase_case
from embryogui_plugins.pedigree import library
from embryogui_plugins.pedigree.inputs import COHORTS, FITS, MODELS
from embryogui_plugins.pedigree.method.simulation import STUDY, simulate
from support import make_case, save


@pytest.fixture
def project(tmp_path):
    with Project.open(
        Path(shutil.copy(Path(__file__).with_name("format-1-cohorts.embryo"), tmp_path))
    ) as opened:
        yield opened


def traces(project, case):
    words = ["findable", case.id, *(person.id for person in case.family.people)]
    files = [project.path, *backups.existing(project.path)]
    return {
        (file.name, word) for file in files for word in words if word.encode() in file.read_bytes().lower()
    }


def test_a_case_goes_from_what_release_1_gathered_also_in_a_backup_of_format_1(project):
    case = project.case(project.id_of("Findable-renamed"))
    backups.make(project.database, None)
    assert len({file for file, _ in traces(project, case)}) == 3
    assert erase_case(project, case.id, Progress()) == []
    assert not traces(project, case)
    for path in (project.path, *backups.existing(project.path)):
        with Project.open(path, read_only=True) as each:
            (cohort,) = each.documents(COHORTS)
            assert cohort.summary["families"] == ["Stays-2"]
            (family,) = library.load_families(cohort, ["Stays-2"]).values()
            assert each.case(each.id_of("Stays-2")).mother in {person.id for person in family.people}
            assert (len(each.documents(FITS)), len(each.documents(MODELS))) == (0, 1)
    erase_case(project, project.id_of("Stays-2"), Progress())
    assert not project.documents(COHORTS)


def test_a_case_goes_from_new_cohorts_the_fits_that_name_it_and_the_history(project):
    cases = [project.case(project.id_of(code)) for code in ("Findable-renamed", "Stays-2")]
    gathered = library.cohort_of_cases(map(CaseView, cases), "Test condition")
    name = library.save_cohort(project, "Gathered", gathered)
    library.save_cohort(project, "Other", library.Cohort(families=simulate(30, -0.6, seed=1).families("S1")))
    documents = {each.key: each for each in project.documents(COHORTS)}
    others = (documents["Other"], documents["Other"].summary["families"])
    for title, chosen in (("Names them", list(gathered.families)), ("Does not", ["Stays-2"])):
        cohort = library.load_chosen([(documents[name], chosen), others])
        library.save_fit(project, title, *library.fit_cohort(cohort, STUDY, (), Progress()))
    project.put("other.plugin", "For Findable-renamed", b"")
    project.delete("other.plugin", "For Findable-renamed")
    backups.make(project.database, None)
    assert erase_case(project, cases[0].id, Progress()) == []
    assert not traces(project, cases[0])
    assert [fit.key for fit in project.documents(FITS)] == ["Does not"]
    with pytest.raises(InputError, match="erased while"):
        library.save_cohort(project, "Too late", gathered)


def test_a_document_that_mentions_the_case_without_saying_so_is_named(project):
    project.put("other.plugin", "Tally", b"Stays-2: 3 embryos")
    project.put("other.plugin", "Another's", b"Stays-21: 3 embryos")
    (problem,) = erase_case(project, project.id_of("Stays-2"), Progress())
    assert "“Tally”" in problem and "Another" not in problem


def test_no_byte_of_a_case_stays_in_a_project_whose_pages_have_been_rearranged(workspace):
    project, chance = workspace.project, random.Random(1)
    cases = [make_case(f"Case-{number:03}-x", patient=f"Patient-{number:03}-x") for number in range(300)]
    cases = [case.replace(id=f"{chance.getrandbits(48):012x}") for case in cases]
    with project.database.transaction():
        for case in chance.choices(cases, k=1500):
            save(project, case.replace(requester="Dr " * chance.randrange(200)))
    project.database.rows("PRAGMA synchronous = OFF")
    for case in [case for case in cases if project.id_of(case.code)]:
        erase_case(project, case.id, Progress())
        content = project.path.read_bytes()
        assert not [word for word in (case.code, case.couple[0].name, case.id) if word.encode() in content]
