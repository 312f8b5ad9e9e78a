import pytest

from embryogui.analysis.registry import Registry
from embryogui.laboratory.workspace import Workspace
from embryogui.project.settings import LaboratorySettings
from embryogui.project.store import Project
from support import PLUGINS


@pytest.fixture
def workspace(tmp_path):
    with Project.create(tmp_path / "lab.embryo", None) as project:
        project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=0.5))
        yield Workspace(project, Registry(PLUGINS))
