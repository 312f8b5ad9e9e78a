"""The clinical report, the patients' page and the annex."""

import io
import re

import pytest
from pypdf import PdfReader

import support
from embryogui.analysis.registry import Registry
from embryogui.case.couple import with_couple
from embryogui.case.disclosure import Consent
from embryogui.case.findings import CopyNumberEvent
from embryogui.case.people import Person
from embryogui.case.phrases import Phrase
from embryogui.errors import InputError
from embryogui.laboratory.demo import make_demo
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.reports.exports import export_reports
from embryogui.laboratory.reports.patients_wording import check_wording, english
from embryogui.progress import Progress
from embryogui.report.blocks import Bullets, Facts, Heading, Paragraph, Table
from embryogui.report.document import Report, to_pdfs
from embryogui.report.text import as_text
from support import Ploidy, add_signers, analysed, both, dictate, make_case, pdf_of, sign


def patients_page(workspace, case):
    return CaseReport(workspace, analysed(workspace, case.replace(left_out=["annex"])), Progress()).attached


def table_of(blocks):
    (table,) = [block for block in blocks if isinstance(block, Table)]
    return [list(table.columns), *([cell.text for cell in row] for row in table.rows)]


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def with_wordings(workspace, **wordings):
    workspace.project.save_settings(workspace.project.settings.replace(wordings=wordings))


def test_the_patients_are_told_what_each_embryo_has_and_why_counselling_is_needed(workspace):
    page = patients_page(
        workspace, both(["unaffected", "carrier", "affected"], ["mosaic", "euploid", "aneuploid"])
    )
    assert table_of(page) == [
        ["Embryo", "For transfer", "Test condition", "Chromosomes", "Suggested order"],
        ["E1", "Suitable after counselling", "Unaffected", "Mosaic", "2"],
        ["E2", "Suitable", "Carrier", "Euploid", "1"],
        ["E3", "Not suitable", "Affected", "Aneuploid", "–"],
    ]
    meanings, counselling = [dict(block.items) for block in page if isinstance(block, Facts)]
    assert set(meanings) == {cell for row in table_of(page)[1:] for cell in row[1:-1]}
    assert list(counselling) == ["E1"]
    assert "Mosaic embryos have led to healthy births" in counselling["E1"]
    assert not re.search("couple|both of you|your partner", as_text(page))


@pytest.mark.parametrize("consented", [True, False])
def test_the_patients_are_told_which_chromosomes_but_not_the_sex(workspace, monkeypatch, consented):
    def event(chrom, level=None):
        return CopyNumberEvent(chrom=chrom, start=0, end=9, copy_number=3, mosaic_level=level)

    events = [(event("21"), event("7", 0.4), event("Y")), (event("7", 0.4),), (event("5"),)]
    plain = Ploidy.findings
    monkeypatch.setattr(
        Ploidy,
        "findings",
        lambda *given: [each.replace(events=own) for each, own in zip(plain(*given), events, strict=True)],
    )
    case = both(["unaffected"] * 3, ["aneuploid", "mosaic", "no_result"])
    page = patients_page(workspace, case.replace(consent=Consent(ploidy=consented)))
    (table,) = [block for block in page if isinstance(block, Table)]
    told = ["Chromosome 21; A sex chromosome", "Chromosome 7", ""] if consented else [""] * 3
    assert ["".join(cell.detail for cell in row) for row in table.rows] == told


@pytest.mark.parametrize("consented", [True, False])
def test_the_printed_policy_does_not_decode_a_withheld_chromosome_result(workspace, consented):
    case = both(["unaffected"] * 2, ["mosaic", "aneuploid"]).replace(consent=Consent(ploidy=consented))
    text = as_text(CaseReport(workspace, analysed(workspace, case), Progress()).clinical)
    assert bool(re.search("(?i)mosaic|aneuploid|segment", text)) == consented


def test_an_embryo_whose_name_is_a_number_is_called_an_embryo(workspace):
    case = both(["unaffected"] * 2, ["mosaic", "euploid"])
    for number, embryo in enumerate(case.embryos, 1):
        case = case.with_embryo(embryo.replace(name=str(number)))
    report = CaseReport(workspace, analysed(workspace, case), Progress())
    assert "Embryo 2, then embryo 1." in as_text(report.clinical)
    for part in (report.clinical, report.attached):
        assert any("Embryo 1" in title for b in part if isinstance(b, Facts) for title, _ in b.items)


def test_an_amendment_does_not_offer_an_embryo_that_was_transferred_since(workspace):
    def order():
        report = CaseReport(workspace, case, Progress())
        return report.issue and report.issue.version, [cell.text for cell in report.overview.ranks()]

    add_signers(workspace.project)
    case = analysed(
        workspace, support.recorded(both(["unaffected"] * 3, ["euploid", "euploid", "no_result"]))
    )
    sign(workspace, case)
    case = analysed(workspace, case.with_embryo(case.embryos[0].replace(fate="transferred")))
    assert order() == (1, ["1", "2", "–"])
    case = analysed(workspace, dictate(case, "ploidy", "euploid", "euploid", "euploid"))
    assert order() == (None, ["Transferred", "1", "2"])
    sign(workspace, case, "A rebiopsy")
    case = analysed(workspace, case.with_embryo(case.embryos[1].replace(fate="transferred")))
    assert order() == (2, ["Transferred", "1", "2"])


def test_the_patients_page_keeps_to_their_consent(workspace):
    case = both(["unaffected", "carrier"], ["mosaic", "euploid"])
    page = patients_page(workspace, case.replace(consent=Consent(carrier_status=False, ploidy=False)))
    assert [row[2] for row in table_of(page)] == ["Test condition", "Not affected", "Not affected"]
    assert not re.search("carrier|mosaic|euploid|unaffected", as_text(page), re.IGNORECASE)


def test_a_call_that_is_withheld_or_in_doubt_is_not_told_as_a_result(workspace):
    page = patients_page(workspace, both(["swapped", "unaffected+doubt"], ["euploid+stop", "euploid"]))
    assert [row[2:] for row in table_of(page)[1:]] == [["No result", "No result"], ["In doubt", "Euploid"]]


def test_a_language_falls_back_on_the_laboratorys_english_and_then_on_the_programs(workspace):
    with_wordings(
        workspace,
        English={"carrier": Phrase(words="Healthy carrier"), "unaffected": Phrase(words="Clear")},
        Español={
            "unaffected": Phrase(words="No afectado"),
            "error_rate": Phrase(explanation="1 de cada {number}."),
        },
    )
    case = dictate(make_case(), "carriers", "unaffected", "carrier", "affected")
    page = patients_page(workspace, case.replace(language="Español"))
    assert [row[2] for row in table_of(page)[1:]] == ["No afectado", "Healthy carrier", "Affected"]
    assert "1 de cada 200." in as_text(page)


@pytest.mark.parametrize(
    ("own", "refusal"),
    [
        ({"error_rate": Phrase(explanation="Rarely.")}, r"must have \{number\}"),
        ({"carrier": Phrase(explanation="{name} is one.")}, "nothing in braces"),
        ({"unaffected": Phrase(words="affected")}, "stands for both “Unaffected” and “Affected”"),
        ({"unaffected": Phrase(words="Affected.")}, "stands for both"),
        ({"unaffected": Phrase(words="Affected"), "affected": Phrase(words="Unaffected")}, "stands for both"),
        ({"unaffected": Phrase(explanation=english(Registry())["affected"].explanation)}, "stands for both"),
    ],
)
def test_wording_that_would_mislead_is_refused(own, refusal):
    original = english(Registry())
    check_wording("English", {}, original)
    with pytest.raises(InputError, match=refusal):
        check_wording("English", own, original)


def test_results_that_never_share_a_page_may_share_their_words():
    own = dict.fromkeys(["unaffected", "not_affected"], Phrase(words="No afectado"))
    check_wording("Español", own, english(Registry()))
    with pytest.raises(InputError, match="stands for both"):
        check_wording("Español", own | {"carrier": Phrase(words="No afectado")}, english(Registry()))


@pytest.mark.parametrize("consented", [True, False])
def test_silence_on_carriers_and_chromosomes_cannot_be_read_as_a_normal_result(workspace, consented):
    case = dictate(make_case(embryos=1, inheritance="XLR"), "carriers", "carrier")
    case = analysed(workspace, case.replace(consent=Consent(carrier_status=consented, ploidy=consented)))
    report = CaseReport(workspace, case, Progress())
    clinical, page = as_text(report.clinical), as_text(report.attached)
    assert (
        "carrier of an X-linked condition." in clinical or "carrier of an X-linked condition;" in clinical
    ) == consented
    assert ("It plays no part in suitability" in clinical) != consented
    assert ("Suitability still follows it" in clinical) != consented
    assert page.count("As you wished") == (0 if consented else 2)


def test_an_embryo_that_is_gone_shows_its_fate_in_place_of_its_order(workspace):
    case = both(["unaffected"] * 2, ["euploid"] * 2)
    case = case.with_embryo(case.embryos[0].replace(fate="discarded"))
    assert [row[-1] for row in table_of(patients_page(workspace, case))] == [
        "Suggested order",
        "Discarded",
        "1",
    ]


@pytest.mark.parametrize(
    ("eggs", "sperm", "named"),
    [
        ("donor", "partner", "Egg donor: "),
        ("partner", "donor", "Mother (Simulated partner): "),
        ("patient", "partner", "Mother: "),
    ],
)
def test_a_variant_is_printed_as_that_of_whoever_gave_the_eggs(workspace, eggs, sperm, named):
    case = dictate(make_case(embryos=1), "carriers", "carrier")
    case = with_couple(case, case.couple[0], Person(name="Simulated partner"), eggs, sperm)
    assert named in as_text(CaseReport(workspace, analysed(workspace, case), Progress()).clinical)


def test_the_patients_page_says_by_itself_that_it_is_a_draft_or_replaces_another(workspace):
    def notices(case):
        report = CaseReport(workspace, case, Progress())
        text = as_text(report.printed(report.issue).blocks)
        return ["This is a draft" in text, "This page replaces" in text]

    add_signers(workspace.project)
    case = analysed(workspace, dictate(make_case(embryos=1), "carriers", "unaffected"))
    assert notices(case) == [True, False]
    sign(workspace, case)
    assert notices(case) == [False, False]
    case = analysed(workspace, dictate(case, "carriers", "affected"))
    sign(workspace, case, "New data")
    assert notices(case) == [False, True]


def test_the_method_stays_in_the_clinical_report_when_the_annex_is_left_out(workspace, monkeypatch):
    section = [
        Paragraph(text="Evidence"),
        Heading(text="Limits", clinical=True),
        Bullets(items=["Few cells"]),
    ]
    monkeypatch.setattr(Ploidy, "report", lambda *_: section)
    case = both(["unaffected"] * 18, ["euploid"] * 18)
    pages = pages_of(pdf_of(workspace, analysed(workspace, case.replace(left_out=["annex"]))))
    clinical = [page for page in pages if re.search(r"Clinical report \d/\d", page)]
    assert len(pages) - 1 == len(clinical) <= 3
    assert "Ploidy: limits • Few cells" in clinical[-1]
    assert "Authorised by" in clinical[-1]
    assert "Evidence" not in " ".join(pages)


def test_signatures_never_stand_alone_on_a_page():
    ending = [
        Heading(text="Limits"),
        Paragraph(text="Few cells"),
        Facts(items=[("Signed", "A")], closing=True),
    ]
    reports = [Report(title="T", blocks=[Paragraph(text="Line")] * lines + ending) for lines in range(38, 50)]
    printed = [pages_of(pdf) for pdf in to_pdfs(reports, Progress())]
    assert {len(pages) for pages in printed} == {1, 2}
    assert all("Limits Few cells Signed A" in pages[-1] for pages in printed)


def test_drafts_and_signed_reports_are_named_apart_even_under_a_long_id(workspace, tmp_path):
    add_signers(workspace.project)
    case = analysed(workspace, dictate(make_case("A" * 99, 1), "carriers", "affected"))
    (draft,) = export_reports(workspace, [case.id], tmp_path, Progress())
    sign(workspace, case)
    (signed,) = export_reports(workspace, [case.id], tmp_path, Progress())
    assert draft.name.endswith("A DRAFT.pdf")
    assert signed.name.endswith("A signed version 1.pdf")


def test_a_language_is_added_worded_and_chosen_in_the_window(workstation):
    workstation.start(
        dictate(make_case(), "carriers", "carrier", "carrier", "affected"), {"support": support}
    )
    workstation.menu("Run all")
    page = workstation.tab("Report")
    workstation.click("Wording…")
    dialog = workstation.dialog
    workstation.click("Add a language…")
    workstation.fill("Deutsch")
    workstation.click("Add")
    workstation.type(dialog.words["carrier"], "Affected")
    workstation.click("Save")
    assert "stands for both" in dialog.problem.text()
    workstation.type(dialog.words["carrier"], "Anlageträger")
    workstation.click("Save")
    workstation.pick(page.language, "Deutsch")
    workstation.settle()
    assert workstation.case.language == "Deutsch"
    assert as_text(page.preview.printed.blocks).count("Anlageträger") == 3


def test_every_case_of_the_demo_runs_and_has_a_clinical_report_of_at_most_three_pages(tmp_path):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    with workspace.project as project:
        reports = []
        for listed in project.cases():
            assert workspace.run_all(listed.id, Progress()) == {}
            case = project.case(listed.id).replace(left_out=["annex", "couple summary"])
            reports.append(CaseReport(workspace, case, Progress()))
    assert len(reports) >= 4
    for report in reports:
        headings = [block.text for block in report.clinical if isinstance(block, Heading)]
        assert "Method and limits" in headings
    assert {len(pages_of(pdf)) for pdf in to_pdfs([each.printed() for each in reports], Progress())} <= {2, 3}
