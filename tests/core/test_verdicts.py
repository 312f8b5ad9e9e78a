"""The verdict fails closed: several publishers, broken plugins, stops, doubts and untested embryos."""

from types import SimpleNamespace

import pytest

from embryogui.analysis.hooks import hookimpl
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.disclosure import Consent, Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, NoteFinding, PloidyFinding
from embryogui.case.messages import WITHHELD
from embryogui.case.people import Person
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.verdict.overview import Overview, as_table
from embryogui.laboratory.verdict.transfers import check_transfer
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.text import as_text
from support import (
    PLUGINS,
    Carriers,
    Ploidy,
    Scores,
    add_signers,
    analysed,
    answered,
    both,
    dictate,
    make_case,
    obstacle,
    pdf_of,
    pgt_a,
    plugin,
    save,
    seen,
    sign,
    verdicts,
)


class SecondOpinion(Ploidy):
    name, title, order = "second", "Second opinion", 3


class ResearchPloidy(Ploidy):
    name, title, research = "trial", "Trial", True


class RaisingPloidy(Ploidy):
    def gather(self, view):
        raise KeyError("a fault")


def installed(workspace, **plugins):
    return Workspace(workspace.project, Registry(plugins))


def cells(workspace, case, column):
    table = as_table(Overview(workspace.verdicts(case), Disclosure()).columns())
    return [row[table.columns.index(column)] for row in table.rows]


def with_counts(case):
    file = DataFile(path="run.tsv", kind="counts", samples=[embryo.name for embryo in case.embryos])
    return assign(case, [Assignment(file, name, "embryo") for name in file.samples])


def first_page(workspace, case):
    return as_text(CaseReport(workspace, case, Progress()).clinical).replace("\n", " ")


def test_no_publisher_cancels_anothers_ground(workspace):
    workspace = installed(workspace, first=plugin(Ploidy()), second=plugin(SecondOpinion()))
    case = pgt_a("aneuploid", "euploid", "euploid", "no_result")
    case = analysed(workspace, dictate(case, "second", "euploid", "aneuploid", "euploid", "euploid"))
    assert verdicts(workspace, case) == ["not_suitable", "not_suitable", "suitable", "retest"]
    shown = cells(workspace, case, "Chromosomes")
    assert [cell.text for cell in shown] == ["Aneuploid", "Aneuploid", "Euploid", "No result"]
    assert shown[0].detail == "+21; Another result: Euploid"


def test_a_plugin_cannot_replace_an_analysis_by_taking_its_name():
    registry = Registry({"first": plugin(own := Ploidy()), "second": plugin(Ploidy())})
    assert registry.analyses["ploidy"] is own
    assert "has an analysis “ploidy” too" in registry.unloaded["second"]


def test_research_gives_no_grounds_for_or_against(workspace):
    workspace = installed(workspace, dictated=plugin(Carriers(), ResearchPloidy()))
    case = dictate(make_case(embryos=2), "carriers", "unaffected", "unaffected")
    case = analysed(
        workspace, dictate(case, "trial", "euploid", "aneuploid+grave").replace(research=["trial"])
    )
    assert verdicts(workspace, case) == ["counselling", "counselling"]
    assert [cell.text for cell in cells(workspace, case, "Chromosomes")] == ["Not tested"] * 2
    assert [cell.text for cell in cells(workspace, case, "Chromosomes (research)")] == [
        "Euploid",
        "Aneuploid",
    ]
    assert workspace.standings(case)["carriers"].inputs.ploidy == ()


BROKEN = {
    "raises in gather": {"chromosomes": plugin(RaisingPloidy())},
    "fails to load": {"chromosomes": SimpleNamespace(analyses=hookimpl(lambda: 1 / 0))},
    "is not installed": {},
}


@pytest.mark.parametrize("fault", BROKEN)
@pytest.mark.parametrize("history", ["run before", "run and discarded", "run in another case"])
def test_a_broken_or_missing_analysis_blocks_a_case_that_has_its_data(workspace, fault, history):
    sound = installed(workspace, genes=plugin(Carriers()), chromosomes=plugin(Ploidy()))
    case = both(["unaffected"], ["aneuploid"])
    analysed(sound, pgt_a("euploid").replace(code="B") if history == "run in another case" else case)
    if history == "run and discarded":
        sound.project.discard_result(case.id, sound.project.records(case.id)["ploidy"])
    broken = installed(workspace, genes=plugin(Carriers()), **BROKEN[fault])
    analysed(broken, case)
    assert verdicts(broken, case) == ["pending"]
    assert cells(broken, case, "Chromosomes")[0].text == "Cannot run"
    assert "Ploidy cannot run" in obstacle(broken, case)


@pytest.mark.parametrize("fault", BROKEN)
def test_samples_that_no_analysis_takes_block_the_verdict_in_a_new_project(workspace, fault):
    broken = installed(workspace, **BROKEN[fault])
    case = analysed(broken, with_counts(make_case(embryos=1).replace(conditions=())))
    assert verdicts(broken, case) == ["pending"]
    assert obstacle(broken, case).startswith(("Ploidy cannot run", "The plugin “chrom", "E1 has no decision"))


def test_a_broken_plugin_that_has_no_say_blocks_nothing(workspace):
    workspace = installed(workspace, **PLUGINS, other=BROKEN["fails to load"]["chromosomes"])
    case = analysed(workspace, with_counts(both(["unaffected"], ["euploid"])).replace(files=(), samples=()))
    assert (verdicts(workspace, case), obstacle(workspace, case)) == (["suitable"], "")


def test_a_stop_withholds_a_good_call_and_not_a_bad_one(workspace):
    case = analysed(workspace, pgt_a("euploid+stop", "aneuploid+stop", "euploid+remark"))
    assert verdicts(workspace, case) == ["retest", "not_suitable", "suitable"]
    assert [cell.text for cell in cells(workspace, case, "Chromosomes")] == [
        "No result",
        "Aneuploid",
        "Euploid",
    ]


def test_a_doubt_blocks_signing_until_a_named_person_answers_it(workspace):
    case = analysed(workspace, pgt_a("euploid+doubt", "euploid+doubt", "mosaic+grave", "euploid"))
    assert verdicts(workspace, case) == ["review", "review", "review", "suitable"]
    assert obstacle(workspace, case).startswith("3 doubts await")
    first, second, third = workspace.verdicts(case).doubts
    with pytest.raises(ValueError, match="Give the reason"):
        answered(case, first, False, reason=" ")
    case = answered(answered(answered(case, first, False, "A known artefact"), second, True), third, True)
    assert verdicts(workspace, case) == ["suitable", "retest", "not_suitable", "suitable"]
    assert obstacle(workspace, case) == ""
    page = first_page(workspace, case)
    assert all(
        words in page for words in ("A doubt of one embryo.", "overruled by Signer A", "A known artefact")
    )


def test_an_answer_does_not_outlive_its_data(workspace):
    case = analysed(workspace, pgt_a("euploid+doubt"))
    case = analysed(
        workspace, answered(case, workspace.verdicts(case).doubts[0], False).replace(notes="Edited")
    )
    assert verdicts(workspace, case) == ["suitable"]
    case = analysed(workspace, dictate(case, "ploidy", "euploid+doubt", seconds=0.001))
    assert verdicts(workspace, case) == ["review"]


def test_a_familys_doubt_is_answered_once_and_one_that_changes_nothing_blocks_nothing(workspace):
    case = analysed(
        workspace, both(["unaffected+family", "carrier+family", "affected+family"], ["euploid"] * 3)
    )
    assert verdicts(workspace, case) == ["review", "review", "not_suitable"]
    (doubt,) = workspace.verdicts(case).open_doubts
    assert verdicts(workspace, answered(case, doubt, False)) == ["suitable", "suitable", "not_suitable"]
    case = analysed(
        workspace, both(["affected", "inconclusive"], ["euploid+grave", "euploid+doubt"]).replace(code="B")
    )
    assert (verdicts(workspace, case), obstacle(workspace, case)) == (["not_suitable", "retest"], "")


def test_a_section_names_each_call_that_the_first_page_has_in_doubt(workspace):
    case = analysed(workspace, both(["inconclusive", "carrier", "carrier"], ["euploid+doubt"] * 3))
    case = answered(case, workspace.verdicts(case).doubts[2], False)
    text = as_text(CaseReport(workspace, case, Progress()).printed().blocks).replace("\n", " ")
    assert text.count("do not stand for") == text.count("do not stand for E1, E2. ") == 1


def test_an_analysis_that_repeats_a_doubted_call_says_that_it_does_not_stand(workspace):
    class Drawing(Scores):
        name, reads = "drawing", ("ploidy",)

    workspace = installed(workspace, dictated=plugin(Ploidy(), Scores(), Drawing()))
    found = workspace.verdicts(analysed(workspace, pgt_a("euploid", "euploid+doubt")))
    assert "do not stand for E2." in found.caveat("drawing", Disclosure())
    assert not found.caveat("scores", Disclosure())


@pytest.mark.parametrize(
    ("whose", "finding", "verdict"),
    [
        ("tube", PloidyFinding(subject="", status="aneuploid"), "pending"),
        ("mother", NoteFinding(subject="", label="Check", text="", messages=[WITHHELD()]), "retest"),
        ("mother", PloidyFinding(subject="", status="aneuploid"), "suitable"),
    ],
)
def test_a_ground_that_is_of_no_embryo_is_not_dropped(workspace, whose, finding, verdict):
    case = pgt_a("euploid")
    subject = {"tube": case.embryos[0].biopsies[0].id, "mother": case.mother}[whose]

    class Astray(Ploidy):
        def findings(self, inputs, result):
            return [*super().findings(inputs, result), finding.replace(subject=subject)]

    workspace = installed(workspace, dictated=plugin(Astray()))
    assert verdicts(workspace, analysed(workspace, case)) == [verdict]


def test_an_analysis_that_gathers_nothing_is_broken(workspace):
    class Empty(Ploidy):
        def gather(self, view):
            return None

    workspace = installed(workspace, dictated=plugin(Empty()))
    assert verdicts(workspace, analysed(workspace, pgt_a("euploid"))) == ["pending"]


def test_a_transfer_is_not_judged_by_the_verdict_of_another_biopsy(workspace):
    case = analysed(workspace, pgt_a("euploid"))
    (embryo,) = case.embryos
    moved = embryo.replace(fate="transferred", accepted_biopsy=embryo.biopsies[0].id, resolution="Chosen")
    with pytest.raises(InputError, match="Save the choice of biopsy"):
        check_transfer(embryo, moved, workspace.verdicts(case).of(embryo))


def test_a_euploid_tube_that_failed_its_checks_is_reviewed_where_polar_bodies_gave_the_call(workspace):
    class FromPolarBodies(Carriers):
        def findings(self, inputs, result):
            (embryo,) = result.statuses
            return [
                CarrierFinding(
                    subject=embryo, condition=inputs.condition, status="unaffected", sample_failed=True
                )
            ]

    workspace = installed(workspace, dictated=plugin(FromPolarBodies(), Ploidy()))
    assert verdicts(workspace, analysed(workspace, both(["unaffected"], ["euploid"]))) == ["review"]


def test_the_reviewer_ticks_a_confirmation_which_is_no_doubt(workspace, pdf_text):
    add_signers(workspace.project)
    case = analysed(workspace, both(["unaffected+confirm"] * 2, ["euploid"] * 2))
    assert (verdicts(workspace, case), obstacle(workspace, case)) == (["suitable"] * 2, "")
    with pytest.raises(InputError, match=r"tick it.*The child is affected"):
        signing.review(
            workspace, [seen(workspace, case, ticking=False)], "Signer A", "first password", Progress()
        )
    sign(workspace, case)
    pdf = pdf_of(workspace, case)
    assert "The reviewer confirmed The child is affected." in pdf_text(pdf)


@pytest.mark.parametrize(
    ("policy", "tested_for_a_condition", "needs_a_reason"),
    [
        ("counselling", False, False),
        ("suitable", False, False),
        ("retest", False, True),
        ("suitable", True, True),
    ],
)
def test_an_embryo_that_was_never_biopsied_is_not_tested(
    workspace, policy, tested_for_a_condition, needs_a_reason
):
    workspace.project.save_settings(workspace.project.settings.replace(policy={"untested_ploidy": policy}))
    case = both(["unaffected"], ["euploid"]) if tested_for_a_condition else pgt_a("euploid")
    case = case.with_embryo(never := Embryo(name="Never")).with_embryo(
        Embryo(name="B", biopsies=[{"tube": "T"}])
    )
    assert verdicts(workspace, analysed(workspace, case)) == ["suitable", "untested", "retest"]
    transfer = (never, never.replace(fate="transferred"), workspace.verdicts(case).of(never))
    if needs_a_reason:
        with pytest.raises(InputError, match="not tested"):
            check_transfer(*transfer)
    else:
        check_transfer(*transfer)


def test_a_carrier_on_x_follows_the_x_linked_policy_however_it_was_entered(workspace):
    case = make_case(embryos=1, inheritance="XLR")
    case = case.with_condition(case.conditions[0].replace(inheritance="AR"))
    case = analysed(workspace, dictate(dictate(case, "carriers", "carrier"), "ploidy", "euploid"))
    assert verdicts(workspace, case) == ["counselling"]


def test_samples_and_typed_values_that_play_no_part_are_listed(workspace):
    case = make_case(embryos=1).with_person(uncle := Person(name="Simulated uncle"))
    statuses = [KnownStatus(subject=uncle.id, maternal=True, paternal=True)]
    tests = [DirectTest(embryo=case.embryos[0].id, parent="mother", present=True)]
    case = case.with_condition(case.conditions[0].replace(statuses=statuses, direct_tests=tests))
    file = DataFile(path="family.vcf", kind="vcf", samples=("U", "Other couple"))
    case = analysed(workspace, assign(case, [Assignment(file, "U", "relative", of=uncle.name)]))
    account = workspace.verdicts(case).account
    assert [use.reason.name for use in account.samples] == ["not_taken"]
    expected = ["value_without_variant", "status_without_sample", "test_without_sample", "not_of_this_case"]
    assert [message.name for message in account.others] == expected
    printed = as_text(CaseReport(workspace, case, Progress()).clinical)
    assert all(
        words in printed for words in ("No analysis of this case can use it", "Simulated uncle", "1 of the 2")
    )
    hidden = as_text(
        CaseReport(workspace, case.replace(consent=Consent(relatives=False)), Progress()).clinical
    )
    assert "uncle" not in hidden
    assert "Other couple" not in printed


def test_one_sample_belongs_to_one_embryo_in_the_project(workspace):
    run = DataFile(path="run.tsv", kind="counts", sha256="ab", samples=("E1", "E2", "Donor"))
    rows = [Assignment(run, "E1", "embryo"), Assignment(run, "Donor", "father")]
    first = assign(make_case("A"), rows)
    save(workspace.project, first)
    copy = run.replace(id="copy", path="elsewhere/copy.tsv")
    second = assign(make_case("B"), [Assignment(copy, "E2", "embryo"), Assignment(copy, "Donor", "father")])
    save(workspace.project, second)
    with pytest.raises(InputError, match=r"“E1” of copy\.tsv already belongs to case A"):
        save(workspace.project, assign(second, [Assignment(copy, "E1", "embryo")]))
    assert workspace.project.case(second.id) == second
    with pytest.raises(InputError, match="already belongs to another tube"):
        save(workspace.project, assign(first, [Assignment(copy, "E1", "embryo", of="E3")]))
    save(workspace.project, first.without_file(run.id))
    save(workspace.project, assign(second, [Assignment(copy, "E1", "embryo")]))


@pytest.mark.parametrize(
    ("first", "second", "consent"),
    [
        (("unaffected", "euploid"), ("carrier", "euploid"), Consent(carrier_status=False)),
        (("unaffected", "euploid"), ("not_affected", "euploid"), Consent(carrier_status=False)),
        (("affected", "euploid+doubt"), ("affected", "aneuploid"), Consent(ploidy=False)),
        (("unaffected", "euploid+doubt"), ("unaffected", "euploid"), Consent(ploidy=False)),
        (("unaffected+secret", "euploid"), ("unaffected", "euploid"), Consent()),
        (("unaffected+confirm", "euploid"), ("unaffected", "euploid"), Consent(relatives=False)),
    ],
)
def test_cases_that_differ_only_in_a_withheld_fact_print_the_same(
    workspace, pdf_text, first, second, consent
):
    add_signers(workspace.project)
    printed = []
    for code, (carrier, ploidy) in zip("AB", (first, second), strict=True):
        case = analysed(workspace, both([carrier], [ploidy]).replace(code=code, consent=consent))
        for doubt in workspace.verdicts(case).open_doubts:
            case = analysed(workspace, answered(case, doubt, False))
        report = CaseReport(workspace, case.replace(code="A", left_out=["appendix"]), Progress())
        signing.review(workspace, [seen(workspace, case)], "Signer A", "first password", Progress())
        printed.append(
            (report.clinical, report.attached, CaseReport(workspace, case, Progress()).review.confirmed)
        )
    assert printed[0] == printed[1]
