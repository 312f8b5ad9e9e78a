"""``embryogui rearrangement``."""

import json

import pytest

KARYOTYPE = "mother=46,XX,t(4;8)(p15.2;q24.13)"


@pytest.mark.parametrize("name", ["translocation-large", "translocation-small"])
@pytest.mark.twin("test_the_sheet_states_a_relative_and_the_pdf_needs_consent")
def test_the_reference_families(cli, shared, monkeypatch, name):
    monkeypatch.chdir(folder := shared / "indications" / name)
    truth = json.loads((folder / "truth.json").read_text())
    found = cli(*truth["command"], "--json").json
    calls = {
        k: e["segregation"] if e["status"] == "unbalanced" else e["status"]
        for k, e in found["embryos"].items()
    }
    assert calls == truth["embryos"]
    for point, true in zip(found["breakpoints"], truth["breakpoints"], strict=True):
        assert point["interval"][0] <= int(true.split(":")[1]) <= point["interval"][1]


def test_the_sheet_states_a_relative_and_the_pdf_needs_consent(cli, family, tmp_path, pdf_text):
    genotypes, counts = (file.path for file in family(["4 + 8", "der(4) + der(8)"], relative="child").files)
    rows = "sample,role,maternal_variant\nfather,father,\nmother,mother,\nrelative,child,yes\nE1,embryo,\nE2,embryo,"
    (sheet := tmp_path / "sheet.csv").write_text(rows)
    words = "rearrangement", "--karyotype", KARYOTYPE, "--counts", counts, "--build", "GRCh37", "--json"
    assert [each["status"] for each in cli(*words).json["embryos"].values()] == ["balanced"] * 2

    words += "--genotypes", genotypes, "--samples", sheet, "--report", tmp_path / "out.pdf"
    ran = cli(*words)
    assert [each["status"] for each in ran.json["embryos"].values()] == ["normal", "carrier"]
    assert "no condition" not in ran.out
    assert "Balanced: " not in pdf_text(tmp_path / "out.pdf")
    cli(*words, "--report-carriers")
    assert "Balanced: carrier" in pdf_text(tmp_path / "out.pdf")


def test_the_outlook_and_bad_input(cli):
    assert "every unbalanced product can be seen" in cli("rearrangement", "--karyotype", KARYOTYPE).out
    for words, error in (
        (["--karyotype", "46,XX"], "whose karyotype"),
        (["--karyotype", "mother=46,XX,del(5)(p14)"], "deletion"),
        (["--karyotype", KARYOTYPE, "--counts", "absent.tsv"], "absent.tsv"),
    ):
        ran = cli("rearrangement", *words)
        assert (ran.code, error in ran.err) == (2, True), ran.err
