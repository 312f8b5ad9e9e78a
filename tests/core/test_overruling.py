"""A person's call stands beside the program's, needs the authoriser where it is better, and lapses with new data."""

import pytest

from embryogui.analysis.input_files import with_checksum
from embryogui.case.assigning import Assignment, assign
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.verdict.transfers import check_transfer
from embryogui.progress import Progress
from embryogui.project.sharing.signers import add_signer, verified
from embryogui.report.text import as_text
from support import (
    add_signers,
    alerts,
    analysed,
    answered,
    both,
    dictate,
    obstacle,
    overruled,
    pdf_of,
    pgt_a,
    seen,
    sign,
    verdicts,
)


def printed(workspace, case):
    report = CaseReport(workspace, case.replace(left_out=["appendix"]), Progress())
    return " ".join(as_text([*report.clinical, *report.attached]).split())


def with_sample(case, folder, embryo):
    (path := folder / f"{embryo}.tsv").write_text(f"Simulated {embryo}")
    file = with_checksum(DataFile(path=str(path), kind="counts", samples=(embryo,)))
    return assign(case, [Assignment(file, embryo, "embryo")])


def test_the_programs_call_is_printed_beside_the_persons(workspace, pdf_text):
    case = analysed(workspace, pgt_a("aneuploid", "euploid"))
    case = overruled(workspace, case, 0, "ploidy", "low", "+21 (30%)")
    case = overruled(workspace, case, 1, "ploidy", "aneuploid", "-4")
    assert verdicts(workspace, case) == ["counselling", "not_suitable"]
    text = pdf_text(pdf_of(workspace, case))
    assert "The program's call: Aneuploid: +21. Overruled as “Mosaic: +21 (30%)” by Signer A" in text
    assert "Seen on the plot" in text
    assert "The calls here do not stand for E1, E2" in text


@pytest.mark.parametrize(
    "decide",
    [
        lambda workspace, case: overruled(workspace, case, 0, "ploidy", "euploid"),
        lambda workspace, case: answered(case, workspace.verdicts(case).doubts[0], accepted=False),
    ],
    ids=["overruling", "dismissing"],
)
def test_a_better_verdict_waits_for_both_signers(workspace, decide, request):
    add_signers(workspace.project)
    start = "aneuploid" if "overruling" in request.node.name else "euploid+doubt"
    case = analysed(workspace, decide(workspace, analysed(workspace, pgt_a(start, "euploid"))))
    embryo = case.embryos[0]
    assert verdicts(workspace, case) == ["review", "suitable"]
    with pytest.raises(InputError, match="once the authoriser agrees"):
        check_transfer(embryo, embryo.replace(fate="transferred"), workspace.verdicts(case).of(embryo))
    signing.review(workspace, [seen(workspace, case)], "Signer A", "first password", Progress())
    assert verdicts(workspace, case) == ["review", "suitable"]
    with pytest.raises(InputError, match=r"tick it.*Signer A overruled.*for E1"):
        signing.authorise(
            workspace, [seen(workspace, case, ticking=False)], "Signer B", "second password", Progress()
        )
    signing.authorise(workspace, [seen(workspace, case)], "Signer B", "second password", Progress())
    assert (verdicts(workspace, case), alerts(workspace, case)) == (["suitable", "suitable"], [])


def test_a_chosen_biopsy_waits_too_but_a_worse_verdict_does_not(workspace):
    add_signers(workspace.project)
    case = pgt_a("euploid", "euploid")
    first = case.embryos[0]
    case = analysed(
        workspace, case.with_embryo(first.replace(accepted_biopsy=first.biopsies[0].id, resolution="Why"))
    )
    case = overruled(workspace, case, 1, "ploidy", "high")
    assert verdicts(workspace, case) == ["review", "counselling"]
    sign(workspace, case)
    assert verdicts(workspace, case) == ["suitable", "counselling"]


def test_an_agreement_does_not_cover_a_later_decision(workspace):
    add_signers(workspace.project)
    case = overruled(workspace, analysed(workspace, pgt_a("aneuploid")), 0, "ploidy", "high")
    sign(workspace, case)
    case = overruled(workspace, case, 0, "ploidy", "euploid")
    assert verdicts(workspace, case) == ["review"]
    assert "E1, verdict: issued as suitable after counselling, now suitable." in alerts(workspace, case)


@pytest.mark.parametrize(("program", "person"), [("aneuploid", "euploid"), ("euploid", "aneuploid")])
def test_new_data_for_the_embryo_return_it_to_review_and_a_siblings_do_not(
    workspace, tmp_path, program, person
):
    case = overruled(workspace, analysed(workspace, pgt_a(program, "euploid")), 0, "ploidy", person)
    decided = verdicts(workspace, case)
    case = analysed(workspace, with_sample(case, tmp_path, "E2"))
    assert verdicts(workspace, case) == decided
    case = analysed(workspace, with_sample(case, tmp_path, "E1"))
    assert verdicts(workspace, case) == ["review", "suitable"]
    assert "E1 was overruled on earlier data" in obstacle(workspace, case)
    assert verdicts(workspace, overruled(workspace, case, 0, "ploidy", person)) == decided


def test_a_new_call_against_the_embryo_counts_at_once(workspace):
    case = overruled(
        workspace, analysed(workspace, both(["inconclusive"], ["euploid"])), 0, "PGT-M", "unaffected"
    )
    assert verdicts(workspace, case) == ["suitable"]
    case = analysed(workspace, dictate(case, "carriers", "affected"))
    assert verdicts(workspace, case) == ["not_suitable"]
    assert "overruled on earlier data" in obstacle(workspace, case)


def test_an_overruling_whose_result_has_gone_is_not_forgotten(workspace):
    case = overruled(
        workspace, analysed(workspace, both(["unaffected"], ["euploid"])), 0, "ploidy", "aneuploid"
    )
    assert verdicts(workspace, analysed(workspace, dictate(case, "ploidy"))) == ["review"]


@pytest.mark.parametrize(
    "carrier", ["swapped", "inconclusive+swap", "inconclusive+stop", "inconclusive+noisy+swap"]
)
def test_a_stop_on_identity_cannot_be_overruled(workspace, carrier):
    case = analysed(workspace, both([carrier], ["euploid"]))
    with pytest.raises(InputError, match="cannot be overruled"):
        overruled(workspace, case, 0, "PGT-M", "unaffected")


def test_a_stop_for_poor_data_can_be_but_the_doubts_stay(workspace):
    case = analysed(workspace, both(["unaffected", "swapped"], ["no_result+noisy+doubt", "aneuploid"]))
    case = overruled(workspace, overruled(workspace, case, 0, "ploidy", "euploid"), 1, "ploidy", "euploid")
    assert verdicts(workspace, case) == ["review", "retest"]
    assert "tube_in_doubt" in [doubt.message.name for doubt in workspace.verdicts(case).doubts]


def test_an_operator_decides_nothing(workspace):
    project = workspace.project
    add_signers(project)
    add_signer(project, "Operator C", "", "third password", "operator")
    case = overruled(workspace, analysed(workspace, pgt_a("euploid", "aneuploid")), 0, "ploidy", "aneuploid")
    project.attendance.sign_in(verified(project, "Operator C", "third password"))
    with pytest.raises(InputError, match="takes a reviewer"):
        overruled(workspace, case, 1, "ploidy", "euploid")
    with pytest.raises(InputError, match="takes a reviewer"):
        analysed(workspace, case.replace(overrulings=()))
    with pytest.raises(InputError, match="takes a reviewer to sign"):
        signing.review(workspace, [seen(workspace, case)], "Operator C", "third password", Progress())


@pytest.mark.parametrize(
    ("consent", "test", "call", "same_as"),
    [
        (Consent(carrier_status=False), "PGT-M", "unaffected", (["unaffected"], ["mosaic"])),
        (Consent(ploidy=False), "ploidy", "low", (["carrier"], ["mosaic"])),
    ],
)
def test_an_overruling_that_consent_hides_leaves_no_trace(workspace, consent, test, call, same_as):
    case = analysed(workspace, both(["carrier"], ["mosaic"]).replace(consent=consent))
    plain = analysed(workspace, both(*same_as).replace(code="B", consent=consent))
    case = overruled(workspace, case, 0, test, call)
    assert printed(workspace, case) == printed(workspace, plain.replace(code=case.code))


def test_typed_words_are_printed_only_where_they_cannot_tell_what_was_declined(workspace):
    case = analysed(
        workspace, both(["inconclusive"] * 3, ["euploid"] * 3).replace(consent=Consent(carrier_status=False))
    )
    case = overruled(workspace, case, 0, "PGT-M", "carrier", reason="Sanger shows one variant")
    case = overruled(
        workspace, case, 1, "PGT-M", "carrier", reason="Repeated by Sanger", free_of=["carrier_status"]
    )
    comments = [("A carrier", []), ("A healthy boy", ["carrier_status"]), ("Hatching", ["carrier_status"])]
    for embryo, (text, free_of) in zip(case.embryos, comments, strict=True):
        case = case.with_embryo(embryo.replace(comment={"text": text, "free_of": free_of}))
    text = printed(workspace, case)
    assert all(words in text for words in ("Overruled as “Not affected”", "Repeated by Sanger", "Hatching"))
    assert not any(words in text for words in ("one variant", "A carrier", "boy"))
    assert "Hatching" not in printed(
        workspace, case.replace(consent=Consent(carrier_status=False, ploidy=False))
    )


def test_a_description_cannot_give_the_sex_away(workspace):
    case = analysed(workspace, pgt_a("euploid"))
    for description in ("47,XY,+21", "47xx+16"):
        with pytest.raises(InputError, match="sex"):
            overruled(workspace, case, 0, "ploidy", "aneuploid", description)
    assert verdicts(workspace, overruled(workspace, case, 0, "ploidy", "aneuploid", "47,XXY")) == [
        "not_suitable"
    ]


def test_to_withdraw_an_issued_overruling_needs_an_amendment(workspace):
    add_signers(workspace.project)
    case = overruled(workspace, analysed(workspace, pgt_a("euploid")), 0, "ploidy", "aneuploid")
    sign(workspace, case)
    case = analysed(workspace, case.replace(overrulings=()))
    assert verdicts(workspace, case) == ["review"]
    sign(workspace, case, "The overruling was a mistake")
    assert verdicts(workspace, case) == ["suitable"]


def test_an_agreement_outlasts_new_words_but_covers_no_later_embryo(workspace):
    add_signers(workspace.project)
    departure = {"limits": {"segment_mb": 20}, "by": "Signer A", "reason": "A trial"}
    sign(workspace, case := analysed(workspace, pgt_a("euploid").replace(departures={"ploidy": departure})))
    case = case.replace(departures={"ploidy": departure | {"reason": "A trial of the kit"}})
    case = case.with_cycle(Cycle(name="Cycle 2")).with_embryo(Embryo(name="E2"))
    case = analysed(workspace, dictate(case, "ploidy", "euploid", "euploid"))
    assert (verdicts(workspace, case), alerts(workspace, case)) == (["suitable", "review"], [])


def test_to_leave_out_one_biopsys_file_does_not_quietly_choose_the_other(workspace, tmp_path):
    case = with_sample(pgt_a("euploid"), tmp_path, "E1")
    assert verdicts(workspace, analysed(workspace, case)) == ["suitable"]
    (embryo,) = case.embryos
    case = case.with_embryo(embryo.replace(biopsies=[*embryo.biopsies, {"tube": "T2"}]))
    assert verdicts(workspace, analysed(workspace, case)) == ["review"]


def test_an_operator_records_odd_pronuclei_but_cannot_take_them_back(workspace):
    project = workspace.project
    add_signers(project)
    add_signer(project, "Operator C", "", "third password", "operator")
    project.attendance.sign_in(verified(project, "Operator C", "third password"))
    case = analysed(workspace, pgt_a("euploid"))
    analysed(workspace, case.with_embryo(case.embryos[0].replace(pronuclei="3PN")))
    with pytest.raises(InputError, match="takes a reviewer"):
        analysed(workspace, case)
