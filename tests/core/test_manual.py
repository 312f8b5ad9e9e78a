"""The manual's links hold, and its page of sources leaves nothing out."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = (ROOT / "docs" / "sources-and-licences.md").read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_shipped_table_has_its_source():
    folder = ROOT / "resources" / "embryogui_resources"
    tables = [path for path in folder.rglob("*") if path.suffix in (".tsv", ".gz", ".npz", ".json")]
    assert len(tables) > 10
    for table in tables:
        name = table.relative_to(folder)
        assert f"`{name.as_posix()}`" in SOURCES or f"`{name.parent}/`" in SOURCES, name


def test_every_dependency_has_its_licence():
    named = set(re.findall(r"[\w-]+", SOURCES.lower().replace("_", "-")))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert {re.match(r"[\w-]+", each)[0].lower() for each in project["dependencies"]} <= named
