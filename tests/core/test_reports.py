import io

import apsw
import pytest
from pypdf import PdfReader

from embryogui.case.embryos import Embryo
from embryogui.errors import InputError
from embryogui.laboratory.reports.exports import export_reports
from embryogui.laboratory.signatures import signing
from embryogui.progress import Progress
from embryogui.project.signed_reports import issued_pdf
from support import add_signers, alerts, analysed, dictate, make_case, pdf_of, save, seen

AWKWARD = '=Zoë "O\'Neil" <b>#read("x")</b> *a* $x$ \\ 张伟'


def review(workspace, case, amendment="", password="first password"):
    signing.review(workspace, [seen(workspace, case, amendment)], "Signer A", password, Progress())


def authorise(workspace, case, name="Signer B", password="second password"):
    signing.authorise(workspace, [seen(workspace, case)], name, password, Progress())


@pytest.fixture
def case(workspace):
    add_signers(workspace.project)
    return analysed(workspace, dictate(make_case(), "carriers", "unaffected", "carrier", "affected"))


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("us-letter", 612)])
def test_every_page_has_the_identifiers_as_plain_text(workspace, paper, width):
    workspace.project.save_settings(workspace.project.settings.replace(paper=paper))
    pdf = pdf_of(workspace, analysed(workspace, dictate(make_case(patient=AWKWARD), "carriers", "affected")))
    assert b"pdfaid:part>2<" in pdf
    pages = PdfReader(io.BytesIO(pdf)).pages
    assert round(pages[0].mediabox.width) == width
    for number, page in enumerate(pages, 1):
        text = "".join(page.extract_text().split())
        for expected in ("Case A-1", AWKWARD, f"Page {number} of {len(pages)}", "Draft", "Collected"):
            assert "".join(expected.split()) in text
    assert all(words in pages[0].extract_text() for words in ("Not suitable", "0.5%", "Prenatal"))


def test_a_sign_that_no_font_has_names_its_field(workspace):
    with pytest.raises(InputError, match=r"No font here can print .* in “Patient: Name"):
        pdf_of(workspace, analysed(workspace, make_case(patient="Name \U000e1234")))


def test_two_different_people_sign_each_with_their_own_password(workspace, case, pdf_text):
    with pytest.raises(InputError, match="reviewer must sign"):
        authorise(workspace, case)
    with pytest.raises(InputError, match="not the password of Signer A"):
        review(workspace, case, password="second password")
    review(workspace, case)
    assert "Draft" in pdf_text(pdf_of(workspace, case))
    with pytest.raises(InputError, match="different person"):
        authorise(workspace, case, "signer a", "first password")
    authorise(workspace, case)
    text = pdf_text(pdf_of(workspace, case))
    assert all(words in text for words in ("Signed, version 1", "Signer A, Scientist", "Signer B, Director"))
    assert "draft" not in text.lower()
    with pytest.raises(apsw.ConstraintError):
        workspace.project.database.rows("UPDATE reports SET pdf = x'00'")


def test_nothing_is_signed_over_a_stale_result_or_an_unseen_change(workspace, case):
    review(workspace, case)
    save(workspace.project, stale := dictate(case, "carriers", "affected"))
    with pytest.raises(InputError, match="Out of date: Carriers"):
        authorise(workspace, stale)
    analysed(workspace, stale)
    with pytest.raises(InputError, match="reviewer must sign"):
        authorise(workspace, stale)
    with pytest.raises(InputError, match="changed since it was opened"):
        review(workspace, case)


def test_a_changed_call_raises_an_alert_and_an_amendment_keeps_the_old_version(workspace, case, pdf_text):
    project = workspace.project
    review(workspace, case)
    authorise(workspace, case)
    first = pdf_of(workspace, case)
    case = analysed(workspace, case.with_embryo(case.embryos[0].replace(fate="transferred", storage="")))
    assert pdf_of(workspace, case) == first
    case = analysed(workspace, case.with_embryo(Embryo(name="E4")))
    assert alerts(workspace, case) == []
    case = analysed(workspace, dictate(case, "carriers", "affected", "carrier", "affected", "unaffected"))
    assert alerts(workspace, case) == [
        "E1, verdict: issued as suitable after counselling, now not suitable.",
        "E1, Test condition: issued as unaffected, now affected.",
    ]
    with pytest.raises(InputError, match="reason for the amendment"):
        review(workspace, case)
    review(workspace, case, "A tube was mislabelled")
    authorise(workspace, case)
    assert "Replaces version 1. A tube was mislabelled" in pdf_text(pdf_of(workspace, case))
    assert issued_pdf(project, case.id, 1) == first
    assert alerts(workspace, case) == []


def test_sections_can_be_left_out(workspace, case, pdf_text):
    assert "Evidence of carriers" in pdf_text(pdf_of(workspace, case))
    text = pdf_text(pdf_of(workspace, analysed(workspace, case.replace(left_out=["carriers", "appendix"]))))
    assert "Your results" in text
    assert not any(words in text for words in ("Evidence of carriers", "Inputs, settings and versions"))


def test_many_cases_export_into_one_folder_whatever_their_ids(workspace, tmp_path, pdf_text):
    cases = [analysed(workspace, make_case(code)) for code in ("../a", "..?a", "b")]
    paths = export_reports(workspace, [case.id for case in cases], tmp_path / "out", Progress())
    assert set(paths) == set((tmp_path / "out").iterdir())
    assert all(f"Case {case.code}" in pdf_text(path) for case, path in zip(cases, paths, strict=True))


def test_the_command_line_reads_an_open_project_and_explains_bad_input(workspace, case, cli, tmp_path):
    path = workspace.project.path
    assert [each["id"] for each in cli("cases", path, "--json").json["cases"]] == ["A-1"]
    for words, message in {
        ("report", path, "--case", "B", "--out", tmp_path / "x.pdf"): "has no case “B”",
        ("report", path, "--case", "A-1", "--out", tmp_path / "none" / "x.pdf"): "cannot be written",
        ("cases", tmp_path / "absent.embryo"): "cannot be opened",
        ("cases",): "required",
        ("frobnicate",): "not a command",
    }.items():
        ran = cli(*words)
        assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
        assert message in ran.err
