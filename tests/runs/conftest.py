import importlib
from pathlib import Path

import pytest

from embryogui.analysis.input_files import record_files
from embryogui.analysis.registry import Registry
from embryogui.analysis.runs import RunDetails
from embryogui.case.findings import PloidyFinding
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.laboratory.runs.checking import Request
from embryogui.laboratory.runs.importing import Plan
from embryogui.laboratory.runs.sheet import Sheet
from embryogui.laboratory.runs.upkeep import analyse_run
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project

THREE_COUPLES = """sample,case,patient,embryo,role,expected,tube
alder1,A-100,Zoë Alder,E1,,,TA1
alder2,A-100,Zoë Alder,E2,,,TA2
birch1,B-200,Bea Birch,E1,,,TB1
birch2,B-200,Bea Birch,E2,,,TB2
cedar1,C-300,Cy Cedar,E1,,,TC1
NTC,,,,negative_control,,
POS,,,,positive_control,+21,
"""


class Lab:
    """A project, and a run of three couples in which alder2 has trisomy 13 and birch1 a mosaic gain of 7."""

    sheet = THREE_COUPLES

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        names = ("aneuploidy", "rearrangement")
        plugins = {name: importlib.import_module(f"embryogui_plugins.{name}") for name in names}
        self.project = Project.create(folder / "lab.embryo", None)
        self.workspace = Workspace(self.project, Registry(plugins))

    def table(self, biopsies=None, name="run.tsv", seed=3, blank=500):
        biopsies = biopsies or [
            Biopsy("alder1", True),
            Biopsy("alder2", changes=[Change("13", 3)]),
            Biopsy("birch1", changes=[Change("7", 2.35)]),
            Biopsy("birch2"),
            Biopsy("cedar1", True),
            Biopsy("NTC", reads=blank),
            Biopsy("POS", True, [Change("21", 3)]),
        ]
        simulate_run(biopsies, seed).write(self.folder / name)
        return self.folder / name

    def plan(self, sheet=THREE_COUPLES, paths=None, code="R1", replacing=None):
        (self.folder / "sheet.csv").write_text(sheet, encoding="utf-8")
        paths = paths or self.table()
        files, _ = record_files(
            [paths] if isinstance(paths, Path) else paths, self.workspace.registry, (), Progress()
        )
        request = Request(RunDetails(code=code), files, Sheet.read(self.folder / "sheet.csv"), replacing)
        return Plan(self.workspace, request)

    def add(self, *arguments, analyse=True, **options):
        run = self.plan(*arguments, **options).carry_out(Progress())
        if analyse:
            assert analyse_run(self.workspace, run.id, Progress()) == []
        return run

    def case(self, code):
        return self.project.case(self.project.id_of(code))

    def edit(self, code, change):
        before = self.case(code)
        self.project.save_case(change(before), "Edited", before)

    def rerun(self, code):
        assert self.workspace.run_all(self.case(code).id, Progress()) == {}

    def calls(self, code):
        case = self.case(code)
        return {
            case.name_of(each.subject): each.status for each in self.workspace.view(case).found(PloidyFinding)
        }

    def stored(self, code):
        """Each embryo's measurements as they are stored, by its name."""
        case = self.case(code)
        _, result = self.workspace.load(case.id, "aneuploidy")
        return {case.name_of(e.id): [m.model_dump_json() for m in e.measurements] for e in result.embryos}

    def everything(self):
        tables = self.project.database.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")
        return {name: self.project.database.rows(f"SELECT * FROM {name}") for (name,) in tables}


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path / "lab")
    yield made
    made.project.close()


@pytest.fixture
def other_lab(tmp_path):
    made = Lab(tmp_path / "other")
    yield made
    made.project.close()


@pytest.fixture
def times_called(monkeypatch):
    """It grows by one each time that counts are called."""
    from embryogui_plugins.aneuploidy.method import batches

    called, call_run = [], batches.call_run

    def counting(counts, *arguments, **options):
        called.append(counts.samples)
        return call_run(counts, *arguments, **options)

    monkeypatch.setattr(batches, "call_run", counting)
    return called
