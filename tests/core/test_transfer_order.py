"""The order of transfer, and the kinds of mosaic."""

import random

import pytest

from embryogui.analysis.standing import Standing
from embryogui.case.disclosure import Consent, Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, CopyNumberEvent, PloidyFinding
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.project.settings import LaboratorySettings
from support import make_case


def mosaic(*events):
    """Each is a chromosome, a level, and whether it is whole."""
    made = [
        CopyNumberEvent(
            chrom=chrom, start=1, end=9, copy_number=2.4, mosaic_level=level, whole_chromosome=whole
        )
        for chrom, level, whole in events
    ]
    return PloidyFinding(subject="", status="mosaic", events=made)


EUPLOID = PloidyFinding(subject="", status="euploid")
SEGMENTAL, LOW, HIGH = mosaic(("1", 0.6, False)), mosaic(("1", 0.49, True)), mosaic(("1", 0.5, True))
COMPLEX = mosaic(("1", 0.3, True), ("2", 0.3, True), ("3", 0.3, False))


def overview(embryos, consent=None, **policy):
    """Each embryo is its name, its risk or its status, its chromosomes, and its own fields."""
    case, findings = make_case(embryos=0, inheritance="AD").replace(consent=consent or Consent()), []
    for name, carrier, ploidy, fields in embryos:
        case = case.with_embryo(Embryo(id=name, name=name, **fields))
        call = (
            {"status": carrier} if isinstance(carrier, str) else {"status": "inconclusive", "risk": carrier}
        )
        findings.append(CarrierFinding(subject=name, condition=case.conditions[0].id, **call))
        findings += [ploidy.replace(subject=name)] if ploidy else []
    standing = Standing("Dictated", False, True, frozenset(), findings=tuple(findings), state="current")
    return Overview(
        Verdicts(case, {"all": standing}, LaboratorySettings(policy=policy), (), None), Disclosure()
    )


def order(embryos, consent=None, **policy):
    return [embryo.name for embryo in overview(embryos, consent, **policy).order]


RANKED = [
    ("5AA", "unaffected", EUPLOID, {"grade": "5AA", "day": 6}),
    ("4AA on day 5", "unaffected", EUPLOID, {"grade": "4 aa", "day": 5}),
    ("4AA on day 6", "unaffected", EUPLOID, {"grade": "4AA", "day": 6}),
    ("4BA", "unaffected", EUPLOID, {"grade": "4BA"}),
    ("6AB", "unaffected", EUPLOID, {"grade": "6AB"}),
    ("unread grade", "unaffected", EUPLOID, {"grade": "good"}),
    ("low", "unaffected", LOW, {"grade": "4AA"}),
    ("segmental", "unaffected", SEGMENTAL, {"grade": "4BB"}),
    ("untested", "unaffected", None, {"grade": "6AA"}),
    ("high", "unaffected", HIGH, {"grade": "6AA"}),
    ("complex", "unaffected", COMPLEX, {"grade": "4AA"}),
    ("low risk", 0.001, EUPLOID, {"grade": "6AA"}),
]
NEVER = [
    ("affected", "affected", EUPLOID, {"grade": "6AA"}),
    ("to retest", 0.2, EUPLOID, {"grade": "6AA"}),
    ("transferred", "unaffected", EUPLOID, {"grade": "6AA", "fate": "transferred"}),
]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_is_the_printed_policys_however_the_embryos_are_listed(seed):
    listed = random.Random(seed).sample(RANKED + NEVER, len(RANKED + NEVER))
    assert order(listed) == [name for name, *_ in RANKED]


def test_each_kind_of_mosaic_has_its_own_policy():
    mosaics = [each for each in RANKED if each[2] and each[2].status == "mosaic"]
    for name, *_ in mosaics:
        assert set(order(mosaics, **{f"{name}_mosaics": "retest"})) == {other for other, *_ in mosaics} - {
            name
        }
    assert mosaic().mosaic_kind == mosaic(("1", None, True)).mosaic_kind == "high"


def test_without_consent_the_order_tells_no_more_of_the_chromosomes_than_the_verdict():
    def shown(first, second):
        embryos = [
            ("A", "unaffected", first, {"grade": "4BB"}),
            ("B", "unaffected", second, {"grade": "4AA"}),
        ]
        return order(embryos, Consent(ploidy=False))

    assert shown(LOW, HIGH) == shown(HIGH, LOW) == shown(None, HIGH) == ["B", "A"]
    assert shown(EUPLOID, LOW) == ["A", "B"]
