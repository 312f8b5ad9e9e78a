"""What each person's symbol and words say, in every mode of inheritance and for every reader."""

import pytest

from embryogui.analysis.contract import CaseView, MemoryLibrary
from embryogui.case.assigning import Assignment, assign
from embryogui.case.conditions import Condition, KnownStatus, Variant
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import CarrierFinding, GenotypeFinding, PloidyFinding
from embryogui.case.messages import MessageKind
from embryogui.case.people import Person
from embryogui.case.samples import DataFile
from embryogui.progress import Progress
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.analysis import Pedigree
from embryogui_plugins.pedigree.chart import NAME, Chart, Settings
from embryogui_plugins.pedigree.drawing.shapes import RADIUS
from embryogui_plugins.pedigree.library import save_model
from embryogui_plugins.pedigree.method.simulation import paper_model
from embryogui_plugins.pedigree.model import Assumptions

BOTH, SAME = {"father": 100, "mother": 200}, {"father": 100, "mother": 100}
FATHERS, MOTHERS = {"father": 100}, {"mother": 100}
SYMBOLS = {"filled": "Filled", "striped": "Striped", "line": "Upright line", "?": "? inside"}


def symbol_of(drawing, person):
    """Read from the shapes themselves. The key must explain it."""
    (spot,) = (spot for spot in drawing.spots if spot.person == person)
    own = [
        s for s in drawing.shapes if all(abs(x - spot.x) + abs(y - spot.y) <= 2 * RADIUS for x, y in s.points)
    ]
    lines = [shape.points for shape in own if not shape.fill]
    found = "open"
    if own[0].fill == "ink":
        found = "filled"
    elif lines:
        found = "line" if lines[0][0][0] == lines[0][1][0] else "striped"
    elif any(text.text == "?" and text.x == spot.x for text in drawing.texts):
        found = "?"
    assert found == "open" or any(words.startswith(SYMBOLS[found]) for words in drawing.key)
    return found


def words_under(drawing, person):
    (spot,) = (spot for spot in drawing.spots if spot.person == person)
    below = min((other.y for other in drawing.spots if other.y > spot.y), default=drawing.height + RADIUS)
    return " ".join(t.text for t in drawing.texts if t.x == spot.x and spot.y + RADIUS < t.y < below - RADIUS)


def with_child(case, inheritance, positions, stated=(None, None), effect="disease", **child):
    chrom = "X" if inheritance.startswith("X") else "7"
    variants = [Variant(parent=parent, chrom=chrom, position=at) for parent, at in positions.items()]
    status = KnownStatus(subject="child", paternal=stated[0], maternal=stated[1])
    condition = Condition(inheritance=inheritance, effect=effect, variants=variants, statuses=[status])
    case = case.with_person(Person(id="child", father=case.father, mother=case.mother, **child))
    return case.replace(conditions=[condition])


def drawn(case, findings=(), disclosure=None, awaited=()):
    return Chart.of(CaseView(case, findings, awaited=frozenset(awaited))).drawn(disclosure or Disclosure())


@pytest.mark.parametrize(
    ("inheritance", "positions", "stated", "child", "expected"),
    [
        ("AR", BOTH, (True, True), {}, "filled"),
        ("AR", SAME, (True, True), {}, "filled"),
        ("AR", BOTH, (True, True), {"affected": False}, "line"),
        ("AR", BOTH, (True, True), {"effect": "risk"}, "line"),
        ("AR", BOTH, (True, False), {}, "striped"),
        ("AR", SAME, (False, True), {}, "striped"),
        ("AR", BOTH, (True, None), {}, "?"),
        ("AR", SAME, (True, None), {}, "?"),
        ("AR", FATHERS, (True, None), {}, "?"),
        ("AR", BOTH, (True, None), {"affected": False}, "striped"),
        ("AR", BOTH, (True, None), {"affected": True}, "filled"),
        ("AR", BOTH, (False, False), {}, "open"),
        ("AD", FATHERS, (True, None), {}, "line"),
        ("AD", FATHERS, (True, None), {"affected": True}, "filled"),
        ("AD", FATHERS, (False, None), {}, "open"),
        ("XLR", MOTHERS, (None, True), {"sex": "male"}, "filled"),
        ("XLR", MOTHERS, (None, True), {"sex": "female"}, "striped"),
        ("XLR", MOTHERS, (None, True), {}, "?"),
        ("XLR", FATHERS, (True, None), {"sex": "female"}, "striped"),
        ("XLR", BOTH, (True, True), {"sex": "female"}, "filled"),
        ("XLR", BOTH, (True, None), {"sex": "female"}, "?"),
        ("XLD", MOTHERS, (None, True), {"sex": "female"}, "line"),
    ],
)
def test_a_childs_symbol_follows_the_mode_of_inheritance(
    case, inheritance, positions, stated, child, expected
):
    assert symbol_of(drawn(with_child(case, inheritance, positions, stated, **child)), "child") == expected


@pytest.mark.parametrize(
    ("inheritance", "positions", "expected"),
    [
        ("AR", BOTH, ["striped", "striped"]),
        ("AR", SAME, ["striped", "striped"]),
        ("AD", FATHERS, ["line", "open"]),
        ("XLR", MOTHERS, ["open", "striped"]),
        ("XLR", FATHERS, ["filled", "open"]),
    ],
)
def test_the_parents_symbols_do_too(case, inheritance, positions, expected):
    drawing = drawn(with_child(case, inheritance, positions))
    assert [symbol_of(drawing, person) for person in (case.father, case.mother)] == expected


def own(case, person, **copies):
    return GenotypeFinding(subject=person, condition=case.conditions[0].id, copies=copies)


def test_a_sequenced_partner_is_tested_and_unlikely_to_carry(case):
    case = assign(case, [Assignment(DataFile(path="a.vcf", kind="vcf"), "S1", "mother")])
    library, clear = MemoryLibrary(), [own(case, case.mother, father=0)]
    model = save_model(library, paper_model(-0.6, Assumptions(allele_frequency=0.2)))
    case = case.with_settings(NAME, Settings(models={case.conditions[0].id: model}))

    def seen(findings, awaited=()):
        inputs = Pedigree().gather(CaseView(case, findings, library, frozenset(awaited)))
        chance = 1 - Pedigree().run(inputs, Progress()).posteriors[case.mother][0]
        return inputs.chart.results[case.mother], chance

    missed = 0.36 * 0.01
    assert seen(clear) == ("Test negative", pytest.approx(missed / (missed + 0.64 * 0.999)))
    assert seen([]) == ("No result", pytest.approx(0.36))
    assert seen(clear, ["genotype"]) == ("Result pending", pytest.approx(0.36))


def test_reads_settle_what_was_not_typed_and_void_what_they_contradict(case):
    def child(positions, stated, **copies):
        family = with_child(case, "AR", positions, stated)
        family = assign(family, [Assignment(DataFile(path="a.vcf", kind="vcf"), "S1", "father")])
        drawing = drawn(family, [own(family, "child", **copies)])
        return symbol_of(drawing, "child"), words_under(drawing, "child")

    assert child(BOTH, (True, None), mother=0) == ("striped", "Father's variant only")
    assert child(SAME, (None, None), father=1, mother=1) == ("striped", "Test positive")
    assert child(SAME, (None, None), father=2, mother=2)[0] == "filled"
    assert child(SAME, (True, True), father=1, mother=1) == ("open", "Tests disagree")
    assert child(BOTH, (False, False), father=1) == ("open", "Tests disagree")


def test_a_relatives_reads_diagnoses_and_notes_need_consent(case):
    plain = with_child(case, "AR", BOTH)
    told = edits.changed(plain, "child", diagnoses=[{"disease": "Gout", "age": 9}], notes="Moved away")
    told = edits.changed(told, case.mother, notes="Her sister is ill")
    findings, hidden = [own(told, "child", father=1, mother=1)], Disclosure(relatives=False)
    assert drawn(told, findings, hidden) == drawn(plain, [], hidden)
    shown = drawn(told, findings)
    assert words_under(shown, "child") == "Gout, dx 9 Affected by genotype Both variants Note 2"
    assert shown.notes == ["Note 1 (Ana): Her sister is ill", "Note 2 (Unnamed): Moved away"]


def test_a_donors_notes_stay_in_the_laboratory(case):
    case = case.with_person(Person(donor=True, name="Real name", notes="Brother of Real"))
    assert drawn(case).notes and not drawn(case, disclosure=Disclosure(parentage=False)).notes


def ploidies(case, sex="female", **first):
    one, two, _ = (embryo.id for embryo in case.embryos)
    return [
        PloidyFinding(subject=one, **{"status": "euploid", "sex": sex} | first),
        PloidyFinding(subject=two, status="aneuploid", description="Trisomy 21", sex=sex),
    ]


def test_embryos_show_their_chromosomes_and_never_a_hidden_sex(case):
    for embryo in case.embryos:
        case = case.with_embryo(embryo.replace(sex="unknown"))
    drawing = drawn(case, ploidies(case))
    assert [words_under(drawing, embryo.id) for embryo in case.embryos] == [
        "E1 Not tested Euploid",
        "E2 Not tested Aneuploid Trisomy 21",
        "E3 Not tested No PGT-A",
    ]
    assert drawn(case, ploidies(case, "male")) == drawing
    told = Disclosure(sex=True)
    assert drawn(case, ploidies(case, "male"), told) != drawn(case, ploidies(case), told)
    hidden = Disclosure(ploidy=False, sex=True)
    assert drawn(case, ploidies(case), hidden, ["ploidy"]) == drawn(case, ploidies(case), hidden)
    assert drawn(case, ploidies(case), hidden) == drawn(case, [], hidden)
    turner = ploidies(case, status="aneuploid", description="Monosomy X", sex_chromosomes_abnormal=True)
    assert "X" not in words_under(drawn(case, turner, Disclosure(medical_sex=False)), case.embryos[0].id)


def test_a_stale_stopped_or_doubted_call_never_reads_as_sound(case):
    embryo = case.embryos[0].id
    stop, doubt = (MessageKind("x", "X", "X", each, ("parentage",))() for each in ("stop", "doubt"))
    failed = CarrierFinding(
        subject=embryo,
        condition=case.conditions[0].id,
        status="inconclusive",
        withheld="X",
        sample_failed=True,
    )

    def words(findings, awaited=()):
        return words_under(drawn(case, findings, Disclosure(parentage=False), awaited), embryo)

    assert words(ploidies(case), ["ploidy"]).endswith("PGT-A pending")
    assert words(ploidies(case, messages=[stop])).endswith("No PGT-A result")
    assert words(ploidies(case, messages=[doubt])).endswith("Euploid (see overview)")
    assert words([*ploidies(case), failed]).endswith("No result Euploid (see overview)")


def test_an_unresolved_embryo_has_the_overviews_words(case):
    embryo = case.embryos[0].id
    low = CarrierFinding(subject=embryo, condition=case.conditions[0].id, status="inconclusive", risk=0.006)
    assert words_under(drawn(case, [low]), embryo) == "E1 Low risk: 1 in 160"
    assert words_under(drawn(case, [low, low.replace(condition="other")]), embryo) == "E1 Inconclusive"
    drawing = drawn(case, [low.replace(status="affected", risk=0.95)])
    assert (words_under(drawing, embryo), symbol_of(drawing, embryo)) == ("E1 Probably affected", "open")
