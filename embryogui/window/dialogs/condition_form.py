"""The form of a condition: its gene, and each parent's variant by its name or its position."""

from __future__ import annotations

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCompleter, QGridLayout, QLineEdit, QWidget

from embryogui.case.case import Case
from embryogui.case.conditions import (
    INHERITANCE_NAMES,
    ORIGIN_NAMES,
    PARENTS,
    UNTESTABLE,
    Condition,
    Parent,
    Variant,
)
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.genome.builds import BUILDS
from embryogui.genome.genes import find_gene
from embryogui.genome.hgvs import is_name
from embryogui.genome.naming import completed, disagreement, refuse_untestable, typed_variant
from embryogui.genome.transcripts import transcript_symbols
from embryogui.logs import describe
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.widgets import Banner, boxed, button, column, label, row
from embryogui.values import new_id
from embryogui.window.dialogs.variant_places import Said, about_gene, about_name

_SAME = {None: "Choose…", True: "Yes, the same variant", False: "No, two different variants"}
_ABOUT_ORIGIN = (
    "Choose “Inherited” only where this parent's own parent or sibling is known to have the variant. "
    "Until then, relatives who lack a dominant or X-linked variant clear no embryo."
)
_EFFECTS = {"disease": "Affected", "cancer_risk": "Increased cancer risk", "risk": "Increased risk"}
# These are offered so that the form can say why they cannot be tested.
_REFUSED_MODES = {"mitochondrial": "Mitochondrial", "y-linked": "Y-linked"}
# Half a name is no mistake yet, so the form answers once the typing has paused for this long.
_PAUSE_MS = 400


class ConditionForm(QWidget):
    def __init__(self, case: Case | None, condition: Condition | None) -> None:
        super().__init__()
        self._condition, self._id = condition, condition.id if condition else new_id()
        self._files_build = next((file.build for file in case.files if file.build), None) if case else None
        self.name, self.gene, self.transcript = (
            QLineEdit(getattr(condition, field, "")) for field in ("name", "gene", "transcript")
        )
        self.transcript.setPlaceholderText("The gene's MANE Select, unless stated")
        self.inheritance = Choice(
            dict([(None, "Choose…"), *INHERITANCE_NAMES.items(), *_REFUSED_MODES.items()]),
            condition and condition.inheritance,
        )
        self.effect = Choice(_EFFECTS, condition and condition.effect)
        self.build = Choice({None: "As in the files", **{each: each for each in BUILDS}}, case and case.build)
        self.positions: dict[Parent, QLineEdit] = {}
        self.names: dict[Parent, QLineEdit] = {}
        self.origins: dict[Parent, Choice] = {}
        variants = QGridLayout()
        for place, parent in enumerate(PARENTS):
            for across, widget in enumerate(self._variant_row(parent)):
                variants.addWidget(widget, place, across)
        variants.setColumnMinimumWidth(0, 122)
        variants.setColumnStretch(1, 5)
        variants.setColumnStretch(2, 4)
        self.same = Choice(_SAME, condition and condition.same_variant)
        self.same.setAccessibleName("Do both parents have the same variant?")
        self._same_row = boxed(row(label(self.same.accessibleName(), wrap=False), self.same, None))
        self.locus = Banner()
        left = form_rows(("Condition", self.name), ("Gene", self.gene), ("Transcript", self.transcript))
        right = form_rows(
            ("Inheritance", self.inheritance), ("Genome build", self.build), ("With the variant", self.effect)
        )
        both = row(left, right)
        both.setSpacing(24)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(column(both, variants, self._same_row, self.locus))
        self._answer_edits()
        self._ask_whether_same()
        self._look_up()

    def _variant_row(self, parent: Parent) -> list[QWidget]:
        known = self._condition.variant_of(parent) if self._condition else None
        name = QLineEdit(known.hgvs if known else "", placeholderText="c.1521_1523del, or exons 45-50 del")
        name.setAccessibleName(f"{parent.capitalize()}'s variant")
        position = QLineEdit(placeholderText="or its position: 1:45974001 C>T")
        position.setAccessibleName(f"Position of the {parent}'s variant")
        # A position that came from the name stays blank, and so follows a change of the name or the build.
        if known and not self._is_placed_by_name(known):
            position.setText(known.label)
        origin = Choice(ORIGIN_NAMES, known and known.origin)
        origin.setAccessibleName(f"Origin of the {parent}'s variant")
        origin.setToolTip(_ABOUT_ORIGIN)
        self.names[parent] = name
        self.positions[parent] = position
        self.origins[parent] = origin
        at_gene = button("At the gene", lambda: self._place_at_gene(position))
        at_gene.setToolTip(
            "For a repeat expansion, or a deletion of unknown extent: use the middle of the gene."
        )
        return [label(name.accessibleName(), wrap=False), name, position, at_gene, origin]

    def _answer_edits(self) -> None:
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._look_up)
        for line in self._lines_that_place:
            line.textChanged.connect(self._ask_whether_same)
            line.textChanged.connect(lambda: self._pause.start())
            line.editingFinished.connect(self._look_up)
        self.build.activated.connect(self._look_up)
        self.inheritance.activated.connect(self._look_up)
        self._symbols = QStringListModel(self)
        completer = QCompleter(self._symbols, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.gene.setCompleter(completer)
        self.gene.textEdited.connect(self._offer_genes)

    def _offer_genes(self) -> None:
        if not self._symbols.rowCount():
            self._symbols.setStringList(transcript_symbols())

    @property
    def _lines_that_place(self) -> tuple[QLineEdit, ...]:
        return self.gene, self.transcript, *self.names.values(), *self.positions.values()

    @property
    def is_blank(self) -> bool:
        lines = (self.name, *self._lines_that_place)
        return self.inheritance.value() is None and not any(line.text().strip() for line in lines)

    @property
    def _known_build(self) -> Build | None:
        build: Build | None = self.build.value()
        return build or self._files_build

    def _typed(self, parent: Parent, text: str, build: Build | None) -> Variant:
        return typed_variant(parent, text, build, self.gene.text(), self.transcript.text())

    def _is_placed_by_name(self, variant: Variant) -> bool:
        if not variant.hgvs:
            return False
        try:
            return self._typed(variant.parent, variant.hgvs, self._known_build).label == variant.label
        except (InputError, ValueError):
            return False

    def _texts(self, parent: Parent) -> tuple[str, str]:
        return self.names[parent].text().strip(), self.positions[parent].text().strip()

    def _variants(self, build: Build | None) -> list[Variant]:
        variants = []
        for parent in PARENTS:
            name, position = self._texts(parent)
            if name or position:
                variant = self._typed(parent, position or name, build)
                if name and position:
                    variant = variant.replace(hgvs=name)
                variants.append(variant.replace(origin=self.origins[parent].value()))
        return variants

    @property
    def _placed_by_name(self) -> bool:
        typed = (position or name for name, position in map(self._texts, PARENTS))
        return any(text and is_name(text) for text in typed)

    @property
    def _symbol(self) -> str:
        """The gene as typed, but in the letter case of its symbol, as reports print it."""
        typed = self.gene.text().strip()
        gene = find_gene(typed, self._known_build or "GRCh38") if typed else None
        return gene.name if gene and gene.name.casefold() == typed.casefold() else typed

    def _draft(self, build: Build | None) -> Condition:
        """The gene and the variants alone, with what their names tell."""
        draft = Condition(
            gene=self._symbol,
            transcript=self.transcript.text().strip(),
            inheritance="AR",
            variants=tuple(self._variants(build)),
        )
        if problem := disagreement(draft, build):
            raise InputError(problem)
        return completed(draft, build) if build else draft

    @property
    def _alleles_do_not_tell(self) -> bool:
        if not all(any(self._texts(parent)) for parent in PARENTS):
            return False
        try:
            build = self._known_build or ("GRCh38" if self._placed_by_name else None)
            draft = self._draft(build)
        except (InputError, ValueError):
            return False
        return draft.same_variant is None and not any(variant.ref for variant in draft.variants)

    def _ask_whether_same(self) -> None:
        self._same_row.setVisible(self._alleles_do_not_tell)

    def _place_at_gene(self, line: QLineEdit) -> None:
        if self._known_build and (gene := find_gene(self.gene.text().strip(), self._known_build)):
            line.setText(f"{gene.chrom}:{(gene.start + gene.end) // 2:,}")
            self._look_up()
        else:
            self.locus.say("Give a gene's symbol and choose the genome build first.", "caution")

    def _refuse_untestable(self) -> None:
        if refusal := UNTESTABLE.get(self.inheritance.value()):
            raise InputError(refusal)
        refuse_untestable(self.gene.text())

    def _look_up(self) -> None:
        self._pause.stop()
        try:
            self._refuse_untestable()
            said = self._places()
        except (InputError, ValueError) as error:
            said = [(describe(error), "bad")]
        tones = [tone for _, tone in said]
        worst = next((tone for tone in ("bad", "caution") if tone in tones), "info")
        self.locus.say("\n".join(dict.fromkeys(text for text, _ in said)), worst)

    def _places(self) -> list[Said]:
        builds = [self._known_build] if self._known_build else list(BUILDS)
        gene, transcript = self.gene.text().strip(), self.transcript.text().strip()
        if not any(any(self._texts(parent)) for parent in PARENTS):
            return [about_gene(gene, [], builds)] if gene else []
        drafts, errors = {}, []
        for build in builds:
            try:
                drafts[build] = self._draft(build)
            except InputError as error:
                errors.append(error)
        if not drafts:
            raise errors[-1]
        variants = [(variant, build) for build, draft in drafts.items() for variant in draft.variants]
        said = [about_name(variant, build, gene, transcript) for variant, build in variants if variant.hgvs]
        if gene:
            text, tone = about_gene(gene, [variant for variant, _ in variants], list(drafts))
            if tone != "plain" or not said:
                said.append((text, tone))
        return said

    def applied(self, case: Case, files_build: Build | None = None) -> Case:
        """``files_build`` is that of files which the case is about to get."""
        self._refuse_untestable()
        if self.inheritance.value() is None:
            raise InputError("Choose how the condition is inherited.")
        if self._alleles_do_not_tell and self.same.value() is None:
            raise InputError("Say whether both parents have the same variant.")
        build = self.build.value()
        if clash := next((f for f in case.files if build and f.build not in (None, build)), None):
            raise InputError(f"{clash.name} is on {clash.build}. Give the variants' positions on that build.")
        if self._placed_by_name:
            build = self._known_build or files_build
        draft = self._draft(build or self._files_build)
        condition = draft.replace(
            id=self._id,
            name=self.name.text().strip(),
            inheritance=self.inheritance.value(),
            effect=self.effect.value(),
            same_variant=self.same.value() if self._alleles_do_not_tell else draft.same_variant,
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
