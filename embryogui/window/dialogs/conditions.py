"""A condition with each parent's variant, and what is already known of who carries it."""

from __future__ import annotations

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from embryogui.case.case import Case
from embryogui.case.conditions import (
    INHERITANCE_NAMES,
    ORIGIN_NAMES,
    PARENTS,
    Condition,
    DirectTest,
    KnownStatus,
    Parent,
    Variant,
    parse_variant,
)
from embryogui.case.roles import ROLE_NAMES, role_of_person
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.shell.forms import YES_NO, Choice, form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, boxed, button, column, label, row, scrolled
from embryogui.values import new_id
from embryogui.window.dialogs.status_choice import ZYGOSITY_HEADING, StatusChoices

_SAME = {None: "Choose…", True: "Yes, the same variant", False: "No, two different variants"}
_TEST_RESULTS = {None: "Not tested", True: "Detected", False: "Not detected"}
_ABOUT_ORIGIN = (
    "Choose “Inherited” only where this parent's own parent or sibling is known to have the variant. "
    "Until then, relatives who lack a dominant or X-linked variant clear no embryo."
)
_EFFECTS = {"disease": "Affected", "cancer_risk": "Increased cancer risk", "risk": "Increased risk"}
_METHODS = ("Sanger sequencing", "PCR", "Direct test")


class ConditionForm(QWidget):
    def __init__(self, case: Case | None, condition: Condition | None) -> None:
        super().__init__()
        self._condition, self._id = condition, condition.id if condition else new_id()
        self.name, self.gene, self.transcript = (
            QLineEdit(getattr(condition, field, "")) for field in ("name", "gene", "transcript")
        )
        self.inheritance = Choice({None: "Choose…", **INHERITANCE_NAMES}, condition and condition.inheritance)
        self.effect = Choice(_EFFECTS, condition and condition.effect)
        self.build = Choice(
            {None: "As in the files", "GRCh37": "GRCh37", "GRCh38": "GRCh38"}, case and case.build
        )
        self.positions: dict[Parent, QLineEdit] = {}
        self.names: dict[Parent, QLineEdit] = {}
        self.origins: dict[Parent, Choice] = {}
        variants = QGridLayout()
        for place, parent in enumerate(PARENTS):
            known = condition.variant_of(parent) if condition else None
            position = QLineEdit(
                known.label if known else "", placeholderText="1:45974001 C>T, or 16:215400-234700 del"
            )
            position.setAccessibleName(f"{parent.capitalize()}'s variant")
            position.textChanged.connect(self._ask_whether_same)
            position.editingFinished.connect(self._look_up)
            hgvs = QLineEdit(known.hgvs if known else "", placeholderText="HGVS name, such as c.394C>T")
            origin = Choice(ORIGIN_NAMES, known and known.origin)
            origin.setAccessibleName(f"Origin of the {parent}'s variant")
            origin.setToolTip(_ABOUT_ORIGIN)
            self.positions[parent] = position
            self.names[parent] = hgvs
            self.origins[parent] = origin
            at_gene = button("At the gene", lambda line=position: self._place_at_gene(line))  # type: ignore[misc]
            at_gene.setToolTip(
                "For a repeat expansion, or a deletion of unknown extent: use the middle of the gene."
            )
            title = label(position.accessibleName(), wrap=False)
            for across, widget in enumerate((title, position, at_gene, hgvs, origin)):
                variants.addWidget(widget, place, across)
        variants.setColumnMinimumWidth(0, 122)
        variants.setColumnStretch(1, 5)
        variants.setColumnStretch(3, 4)
        self.same = Choice(_SAME, condition and condition.same_variant)
        self.same.setAccessibleName("Do both parents have the same variant?")
        self._same_row = boxed(row(label(self.same.accessibleName(), wrap=False), self.same, None))
        self.locus = Banner()
        self.gene.editingFinished.connect(self._look_up)
        self.build.activated.connect(self._look_up)
        left = form_rows(("Condition", self.name), ("Gene", self.gene), ("Transcript", self.transcript))
        right = form_rows(
            ("Inheritance", self.inheritance), ("Genome build", self.build), ("With the variant", self.effect)
        )
        both = row(left, right)
        both.setSpacing(24)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(column(both, variants, self._same_row, self.locus))
        self._ask_whether_same()

    @property
    def is_blank(self) -> bool:
        lines = (self.name, self.gene, self.transcript, *self.positions.values(), *self.names.values())
        return self.inheritance.value() is None and not any(line.text().strip() for line in lines)

    def _variants(self) -> list[Variant]:
        variants = []
        for parent in PARENTS:
            position, name = self.positions[parent].text().strip(), self.names[parent].text().strip()
            if position:
                variant = parse_variant(parent, position)
                variants.append(variant.replace(hgvs=name, origin=self.origins[parent].value()))
            elif name:
                raise InputError(
                    f"The {parent}'s variant “{name}” has a name but no position, so it could not be tested. "
                    "Give its position too, such as 1:45974647 G>A."
                )
        return variants

    @property
    def _alleles_do_not_tell(self) -> bool:
        try:
            variants = self._variants()
        except (InputError, ValueError):
            return False
        return len(variants) == 2 and not any(variant.ref for variant in variants)

    def _ask_whether_same(self) -> None:
        self._same_row.setVisible(self._alleles_do_not_tell)

    def _place_at_gene(self, line: QLineEdit) -> None:
        from embryogui.genome.genes import find_gene

        if self.build.value() and (gene := find_gene(self.gene.text().strip(), self.build.value())):
            line.setText(f"{gene.chrom}:{(gene.start + gene.end) // 2:,}")
            self._look_up()
        else:
            self.locus.say("Give a gene's symbol and choose the genome build first.", "caution")

    def _look_up(self) -> None:
        from embryogui.genome.genes import find_gene, placement

        if not (name := self.gene.text().strip()):
            return self.locus.say("")
        builds: list[Build] = [self.build.value()] if self.build.value() else ["GRCh37", "GRCh38"]
        genes = {build: gene for build in builds if (gene := find_gene(name, build))}
        if not genes:
            return self.locus.say(f"“{name}” is not in the table of genes, so its position is not checked.")
        where = "; ".join(f"{g.name} is at {g.chrom}:{g.start:,}–{g.end:,} on {b}" for b, g in genes.items())
        try:
            variants = self._variants()
        except (InputError, ValueError):
            variants = []
        # With no build chosen yet, a variant is judged on the one that suits it.
        places = [
            {placement(name, each.chrom, each.nearest_to(gene.start), build) for build, gene in genes.items()}
            for each in variants
        ]
        if {"far"} in places:
            advice = "Correct the position, the build or the gene, or no embryo will get a result."
            return self.locus.say(f"A variant lies far outside its gene: {where}. {advice}", "bad")
        if any("inside" not in place for place in places):
            return self.locus.say(
                f"A variant lies outside its gene: {where}. Check position and build.", "caution"
            )
        return self.locus.say(f"{where}.")

    def applied(self, case: Case) -> Case:
        if self.inheritance.value() is None:
            raise InputError("Choose how the condition is inherited.")
        if self._alleles_do_not_tell and self.same.value() is None:
            raise InputError("Say whether both parents have the same variant.")
        build = self.build.value()
        if clash := next((f for f in case.files if build and f.build not in (None, build)), None):
            raise InputError(f"{clash.name} is on {clash.build}. Give the variants' positions on that build.")
        condition = Condition(
            id=self._id,
            name=self.name.text().strip(),
            gene=self.gene.text().strip(),
            transcript=self.transcript.text().strip(),
            inheritance=self.inheritance.value(),
            effect=self.effect.value(),
            variants=tuple(self._variants()),
            same_variant=self.same.value() if self._alleles_do_not_tell else None,
            statuses=self._condition.statuses if self._condition else (),
            direct_tests=self._condition.direct_tests if self._condition else (),
        )
        was_shared = self._condition is not None and self._condition.shares_variant
        if condition.shares_variant != was_shared and (condition.statuses or condition.direct_tests):
            raise InputError(
                "Whether the parents have the same variant changes what the known results mean. Clear them under "
                "“Relatives and direct tests…” first, and state them again afterwards."
            )
        return case.with_condition(condition).replace(build=build or (case.build if case.files else None))


class ConditionDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, condition: Condition | None = None) -> None:
        super().__init__(parent, "Edit the condition" if condition else "Add a condition")
        self.form = ConditionForm(state.open_case, condition)
        action = f"Edited {condition.label}" if condition else "Added a condition"
        self.on_commit = lambda: state.apply(action, self.form.applied)
        self.add(self.form, None)
        self.resize(880, 330)


class KnownResults(Dialog):
    """Relatives' stated statuses, which set the phase, and embryos' direct tests, which are evidence."""

    def __init__(self, state: ProjectState, parent: QWidget, condition: Condition) -> None:
        super().__init__(parent, f"Known results for {condition.label}")
        case, self._condition = state.open_case, condition
        headings = [f"The {parent}'s variant" for parent in PARENTS if condition.variant_of(parent)]
        if condition.shares_variant:
            headings = [ZYGOSITY_HEADING]
        self._grid = QGridLayout()
        self.statuses: dict[str, StatusChoices] = {}
        self.tests: dict[str, tuple[StatusChoices, Choice]] = {}
        relatives = {
            person.id: f"{person.label} ({ROLE_NAMES[role].lower()})"
            for person in case.family.people
            if (role := role_of_person(case, person.id)) not in PARENTS
            and (role != "relative" or any(sample.subject == person.id for sample in case.samples))
        } | {
            s.id: f"{s.name} ({ROLE_NAMES[s.material].lower()})"
            for s in case.samples
            if s.material != "tissue"
        }
        self._line(*(label(text, "muted") for text in ("Relative", *headings)))
        for subject, title in relatives.items():
            status = condition.status_of(subject)
            stated: dict[Parent, bool | None] = {"father": status.paternal, "mother": status.maternal}
            self.statuses[subject] = StatusChoices(condition, YES_NO, stated)
            self._line(label(title), *self.statuses[subject].widgets)
        self._line(*(label(text, "muted") for text in ("Embryo", *headings, "Method")))
        for embryo in case.embryos:
            tests = {test.parent: test for test in condition.direct_tests if test.embryo == embryo.id}
            found = StatusChoices(condition, _TEST_RESULTS, {p: test.present for p, test in tests.items()})
            method = Choice({m: m for m in _METHODS}, next((test.method for test in tests.values()), None))
            self.tests[embryo.id] = found, method
            self._line(label(embryo.name), *found.widgets, method)
        self.on_commit = lambda: state.apply(f"Edited the known results for {condition.label}", self._applied)
        warning = "A relative's status sets the phase, so a wrong one inverts every call. State only tested results."
        self.add(Banner(warning, "caution"), area := scrolled(column(self._grid, None)), grow=area)
        self.resize(780, 560)

    def _line(self, *widgets: QWidget) -> None:
        place = self._grid.rowCount()
        for across, widget in enumerate(widgets):
            self._grid.addWidget(widget, place, across)

    def _applied(self, case: Case) -> Case:
        condition = self._condition
        for subject, choices in self.statuses.items():
            stated = choices.answers()
            status = KnownStatus(
                subject=subject, paternal=stated.get("father"), maternal=stated.get("mother")
            )
            if status != condition.status_of(subject):
                condition = condition.with_status(status)
        tests = [
            DirectTest(embryo=embryo, parent=parent, present=present, method=method.value())
            for embryo, (found, method) in self.tests.items()
            for parent, present in found.answers().items()
            if present is not None
        ]
        if set(tests) != set(condition.direct_tests):
            condition = condition.replace(direct_tests=tests)
        return case.with_condition(condition)
