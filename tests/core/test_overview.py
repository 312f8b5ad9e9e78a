import itertools

import pytest

from embryogui.case.disclosure import Consent
from embryogui.errors import InputError
from embryogui.laboratory.verdict.overview import as_table
from embryogui.laboratory.verdict.transfers import check_transfer
from embryogui.progress import Progress
from embryogui.report.text import as_text
from support import dictate, make_case, save

STATUSES = ("unaffected", "carrier", "not_affected", "affected", "inconclusive")
PLOIDIES = ("euploid", "mosaic", "aneuploid", "no_result")


def overview(workspace, case, shows_sex=False, **policy):
    settings = workspace.project.settings
    workspace.project.save_settings(settings.replace(shows_sex=shows_sex, policy=settings.policy | policy))
    save(workspace.project, case)
    workspace.run_all(case.id, Progress())
    return workspace.outgoing_overview(case)


def verdicts(found):
    return [found.verdicts.of(embryo).verdict for embryo in found.case.embryos]


def test_every_pair_of_results_gets_the_printed_policys_verdict(workspace):
    carriers, ploidies = zip(*itertools.product(STATUSES, PLOIDIES), strict=True)
    case = dictate(dictate(make_case(embryos=20), "carriers", *carriers), "ploidy", *ploidies)
    healthy = ["suitable", "counselling", "not_suitable", "retest"]
    unresolved = ["retest", "retest", "not_suitable", "retest"]
    assert verdicts(overview(workspace, case)) == healthy * 3 + ["not_suitable"] * 4 + unresolved
    strict = verdicts(overview(workspace, case, carriers="not_suitable", high_mosaics="not_suitable"))
    assert strict[:2] + strict[4:12:4] == ["suitable", "not_suitable", "not_suitable", "retest"]


def test_untested_never_reads_as_euploid_or_unaffected(workspace):
    found = overview(workspace, dictate(make_case(embryos=2), "carriers", "unaffected"))
    assert verdicts(found) == ["counselling", "retest"]
    assert [cell.text for cell in as_table(found.columns()).rows[1][2:4]] == ["Not tested", "Not tested"]


def test_a_tube_that_failed_its_checks_is_not_plainly_euploid(workspace):
    case = dictate(
        dictate(make_case(embryos=2), "carriers", "unaffected", "swapped"), "ploidy", "euploid", "euploid"
    )
    assert [row[3].text for row in as_table(overview(workspace, case).columns()).rows] == [
        "Euploid",
        "Euploid, in doubt",
    ]


def test_an_out_of_date_result_is_neither_shown_nor_suitable(workspace):
    case = dictate(dictate(make_case(embryos=1), "carriers", "unaffected"), "ploidy", "euploid")
    assert verdicts(overview(workspace, case)) == ["suitable"]
    found = workspace.outgoing_overview(dictate(case, "carriers", "affected"))
    assert verdicts(found) == ["pending"]
    assert as_table(found.columns()).rows[0][2].text == "Out of date"


def test_polygenic_results_show_only_when_added_and_change_no_verdict(workspace):
    case = dictate(dictate(make_case(embryos=1), "carriers", "unaffected"), "ploidy", "euploid")
    case = dictate(case, "scores", "99")
    added = overview(workspace, case.replace(research=["scores"]))
    assert "Percentile 99" in as_text([as_table(added.columns())])
    assert verdicts(added) == ["suitable"]
    assert "Percentile" not in as_text([as_table(overview(workspace, case).columns())])


def test_what_the_couple_declined_and_a_parentage_mismatch_stay_inside(workspace):
    case = dictate(make_case(embryos=4), "carriers", "unaffected", "carrier", "not_affected", "swapped")
    case = dictate(case, "ploidy", "euploid", "euploid", "euploid", "aneuploid")
    told = as_text([as_table(overview(workspace, case, carriers="counselling").columns())])
    assert all(word in told for word in ("Carrier", "Aneuploid", "+21"))
    assert not any(word in told for word in ("couple", "Female"))
    table = as_table(
        overview(workspace, case.replace(consent=Consent(carrier_status=False, ploidy=False))).columns()
    )
    assert table.rows[0][1:-1] == table.rows[1][1:-1] == table.rows[2][1:-1]
    assert [row[-1].text for row in table.rows] == ["1", "2", "3", "–"]
    assert not any(word in as_text([table]).lower() for word in ("carrier", "ploid", "+21", "chromosom"))


@pytest.mark.parametrize(
    ("inheritance", "laboratory", "consent", "shown"),
    [
        ("AR", True, True, True),
        ("AR", True, False, False),
        ("AR", False, True, False),
        ("XLR", False, False, True),
    ],
)
def test_sex_needs_the_laboratory_and_the_couple_or_an_x_linked_condition(
    workspace, inheritance, laboratory, consent, shown
):
    case = dictate(make_case(inheritance=inheritance), "carriers", "unaffected").replace(
        consent=Consent(sex=consent)
    )
    assert (
        "Female" in as_text([as_table(overview(workspace, case, shows_sex=laboratory).columns())])
    ) == shown


def test_transferring_an_affected_or_unresolved_embryo_needs_a_reason(workspace):
    found = overview(workspace, dictate(make_case(), "carriers", "unaffected", "affected", "inconclusive"))
    healthy, *others = found.case.embryos
    check_transfer(healthy, healthy.replace(fate="transferred"), found.verdicts.of(healthy))
    for embryo in others:
        with pytest.raises(InputError, match="Give the reason"):
            check_transfer(embryo, embryo.replace(fate="transferred"), found.verdicts.of(embryo))
        check_transfer(
            embryo, embryo.replace(fate="transferred", transfer_reason="Why"), found.verdicts.of(embryo)
        )


def test_a_case_with_no_embryos_says_so(workspace):
    assert overview(workspace, make_case(embryos=0)).answer() == "The case has no embryos yet."
