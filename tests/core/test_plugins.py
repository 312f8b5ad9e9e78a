import hashlib
import re
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from embryogui.analysis.contract import Check
from embryogui.analysis.hooks import Contents, Hooks, hookimpl
from embryogui.analysis.input_files import data_file, with_checksum
from embryogui.analysis.jobs import Jobs
from embryogui.analysis.registry import Registry
from embryogui.errors import InputError
from embryogui.laboratory.selfcheck import selfcheck
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from support import PLUGINS, dictate, make_case, save

GUIDE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
# The guide's first plugin as release 1.0.0 showed it. It must keep working unchanged.
RELEASED_EXAMPLE = "8fa04bb338bf59d7902773790ef951f6674ad46c57a0c870d82c729e5eafd9c6"
HOOKS = [name for name in vars(Hooks) if not name.startswith("_")]


def analysed(workspace, case):
    save(workspace.project, case)
    assert workspace.run_all(case.id, Progress()) == {}
    return case


def states(workspace, case):
    return {name: standing.state for name, standing in workspace.standings(case).items() if standing.record}


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_is_documented_and_used_by_a_built_in_plugin(hook):
    assert f"| `{hook}` |" in GUIDE
    registry = Registry()
    assert not registry.failures
    assert any(hasattr(sys.modules[f"embryogui_plugins.{name}"], hook) for name in registry.names)


def test_the_guides_plugin_installs_and_runs_beside_a_broken_one(tmp_path, monkeypatch, workspace):
    settings, code = (re.search(rf"```{kind}\n(.*?)```", GUIDE, re.DOTALL)[1] for kind in ("toml", "python"))
    assert len((settings + code).splitlines()) < 60
    assert hashlib.sha256(code.encode()).hexdigest() == RELEASED_EXAMPLE
    (tmp_path / "pyproject.toml").write_text(settings + 'entry-points.embryogui.broken = "no_such_module"\n')
    (tmp_path / "biopsy_day.py").write_text(code)
    install = ["install", "--no-index", "--no-build-isolation", "--no-deps", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, tmp_path], check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    workspace.registry = Registry()
    assert list(workspace.registry.failures) == ["broken"]
    case = make_case(embryos=1)
    embryo = case.embryos[0].replace(biopsies=[{"date": "2026-03-06"}])
    case = case.with_cycle(case.cycles[0].replace(retrieval_date="2026-03-01")).with_embryo(embryo)
    save(workspace.project, case)
    workspace.run(case.id, "biopsy_day", Progress())
    record = workspace.project.records(case.id)["biopsy_day"]
    assert [finding.text for finding in record.findings] == ["5"]
    assert "biopsy_day 1.0" in record.software


def test_the_guide_lists_the_modules_that_import_linter_lets_plugins_import():
    settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    (rules,) = (
        each["ignored_imports"]
        for each in settings["tool"]["importlinter"]["contracts"]
        if "ignored_imports" in each
    )
    core, shell = GUIDE.split("## What a plugin may import")[1].split("## Panels")

    def listed(text):
        return {
            name
            for cell in re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
            for name in re.findall("`(.*?)`", cell)
        }

    allowed = {rule.partition(" -> embryogui.")[2] for rule in rules}
    assert allowed == listed(core) | {f"shell.{name}" for name in listed(shell)}


def test_a_hook_that_raises_is_reported_and_the_rest_go_on():
    registry = Registry({"faulty": SimpleNamespace(analyses=hookimpl(lambda: 1 / 0)), **PLUGINS})
    assert list(registry.analyses) == ["ploidy", "carriers", "scores"]
    assert "ZeroDivisionError" in registry.failures["faulty"]


def test_selfcheck_fails_on_a_wrong_answer():
    wrong = SimpleNamespace(selfchecks=hookimpl(lambda: [Check("Sum", "Arithmetic", 2.0, float("nan"), 0.1)]))
    found = selfcheck(Registry({"wrong": wrong}), Progress()).json
    assert [check["name"] for check in found["checks"] if not check["passed"]] == ["Sum"]
    assert found["passed"] is False


def test_a_finding_that_arrives_later_puts_its_readers_out_of_date(workspace):
    case = analysed(workspace, dictate(make_case(), "carriers", "unaffected"))
    assert states(workspace, case.replace(notes="Irrelevant")) == {"carriers": "current"}
    case = dictate(case, "ploidy", "euploid")
    save(workspace.project, case)
    workspace.run(case.id, "ploidy", Progress())
    assert states(workspace, case) == {"ploidy": "current", "carriers": "out_of_date"}
    analysed(workspace, case)
    assert set(states(workspace, case).values()) == {"current"}
    assert set(states(workspace, dictate(case, "ploidy", "aneuploid")).values()) == {"out_of_date"}


def test_a_moved_file_keeps_its_results_and_a_changed_one_does_not(workspace, tmp_path):
    (path := tmp_path / "in.txt").write_text("reads")
    file = with_checksum(data_file(path, Contents("text", ())))
    case = analysed(workspace, dictate(make_case().with_file(file), "carriers", "unaffected"))
    path.rename(moved := tmp_path / "moved.txt")
    assert workspace.check_files(case, Progress()) == {file.id}
    assert states(workspace, case) == {"carriers": "current"}
    case = case.with_file(file.replace(path=str(moved)))
    assert states(workspace, case) == {"carriers": "current"}
    moved.write_text("other reads")
    workspace.check_files(case, Progress())
    assert states(workspace, case) == {"carriers": "out_of_date"}
    save(workspace.project, case)
    with pytest.raises(InputError, match="has changed since it was added"):
        workspace.run(case.id, "carriers", Progress())


def test_results_survive_their_plugins_absence(workspace):
    case = analysed(workspace, dictate(make_case(), "carriers", "unaffected"))
    without = Workspace(workspace.project, Registry({}))
    assert "not installed" in str(without.standings(case)["carriers"].obstacle)
    workspace.project.save_case(case.replace(notes="Edited meanwhile"), "Saved", case)
    assert states(workspace, case) == {"carriers": "current"}


def test_research_runs_only_when_asked_for(workspace):
    case = analysed(workspace, dictate(make_case(), "scores", "99"))
    assert states(workspace, case) == {}
    assert states(workspace, analysed(workspace, case.replace(research=["scores"]))) == {"scores": "current"}


def test_a_newer_job_silences_an_older_one_even_if_that_has_finished():
    jobs, heard = Jobs(), []
    jobs.submit("", lambda _: "old", heard.append, heard.append, key="same").future.result()
    jobs.submit("", lambda _: "new", heard.append, heard.append, key="same").future.result()
    jobs.collect()
    jobs.close()
    assert heard == ["new"]


def test_closing_cancels_and_joins_the_workers():
    jobs, started = Jobs(), threading.Event()

    def for_ever(progress):
        while True:
            started.set()
            progress.check()
            time.sleep(0.001)

    job = jobs.submit("Long", for_ever, pytest.fail, pytest.fail)
    started.wait()
    jobs.close()
    assert job.future.done()
