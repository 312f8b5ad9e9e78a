import pytest

from embryogui.analysis.registry import Registry
from embryogui.clinic.workspace import Workspace
from embryogui.project.clinic import Clinic
from embryogui.project.store import Project
from support import PLUGINS


@pytest.fixture
def workspace(tmp_path):
    with Project.create(tmp_path / "lab.embryo", None) as project:
        project.save_clinic(Clinic(name="Test laboratory", residual_risk=0.5))
        yield Workspace(project, Registry(PLUGINS))
