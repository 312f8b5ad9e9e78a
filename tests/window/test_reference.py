"""The laboratory's reference genome, and the results that rest on it."""

from types import SimpleNamespace
from typing import Annotated

import pytest

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.analysis.hooks import hookimpl
from embryogui.case import CHROMOSOMES, Case, DataFile
from embryogui.errors import InputError
from embryogui.genome import LENGTHS
from embryogui.progress import Progress
from embryogui.values import ONLY_SHOWN, Value


class Inputs(Value):
    reference: Annotated[DataFile | None, ONLY_SHOWN]


class Uses(Analysis[Inputs, Value]):
    name = title = "uses"
    inputs_type, result_type = Inputs, Value

    def gather(self, view):
        return Inputs(reference=view.reference())

    def run(self, inputs, progress):
        return Value()

    def report(self, inputs, result, disclosure):
        return []


class Ignores(Uses):
    name = title = "ignores"

    def used_reference(self, inputs, result):
        return False


@pytest.fixture
def station(workstation, monkeypatch):
    for build, length in (("GRCh37", 7), ("GRCh38", 8)):
        monkeypatch.setitem(LENGTHS, build, dict.fromkeys(CHROMOSOMES, length))
    plugin = SimpleNamespace(analyses=hookimpl(lambda: [Uses(), Ignores()]))
    return workstation.start(Case.for_couple("C1").replace(build="GRCh37"), {"genomes": plugin})


def genome(path, bases, chromosomes=CHROMOSOMES):
    path.write_text("".join(f">chr{chrom}\n{bases}\n" for chrom in chromosomes))
    return path


def open_settings(station):
    station.menu("Settings and policy")
    station.dialog.pages.setCurrentIndex(2)


def choose(station, path):
    open_settings(station)
    station.choose(path)
    station.click("Choose a reference FASTA…")
    station.click("Save")


def states(station):
    return {name: standing.state for name, standing in station.state.standings.items()}


def test_only_a_result_that_used_the_genome_goes_out_of_date_with_it(station, tmp_path):
    choose(station, genome(tmp_path / "a.fa", "ACGTACG"))
    station.state.run_all()
    station.settle()
    assert [file.name for file in station.state.standings["uses"].record.files] == ["a.fa"]
    choose(station, genome(tmp_path / "38.fa", "ACGTACGT"))
    choose(station, genome(tmp_path / "moved.fa", "ACGTACG"))
    assert states(station) == {"uses": "current", "ignores": "current"}
    choose(station, genome(tmp_path / "b.fa", "TTTTTTT"))
    assert states(station) == {"uses": "out_of_date", "ignores": "current"}
    assert {file.name for file in station.state.settings.references} == {"38.fa", "b.fa"}
    genome(tmp_path / "b.fa", "CCCCCCC\n")
    with pytest.raises(InputError, match=r"b\.fa has changed.*Settings and policy"):
        station.state.workspace.run(station.case.id, "uses", Progress())


def test_part_of_a_genome_is_refused(station, tmp_path):
    open_settings(station)
    station.choose(genome(tmp_path / "a.fa", "ACGTACG", ["1", "2"]))
    station.click("Choose a reference FASTA…")
    assert "chromosome 3 is missing" in station.texts(station.dialog)
    station.click("Save")
    assert not station.state.settings.references


def test_a_path_with_no_checksum_is_offered_and_not_used(station, tmp_path):
    offered = DataFile(path=str(genome(tmp_path / "a.fa", "ACGTACG")), kind="fasta")
    assert CaseView(Case.for_couple("C2"), references=[offered]).reference() is None
    station.state.project.save_settings(station.state.settings.replace(references=[offered]))
    station.state.reload()
    open_settings(station)
    station.click("Check and use")
    station.click("Save")
    assert station.state.settings.references == (station.state.view.reference(),)
