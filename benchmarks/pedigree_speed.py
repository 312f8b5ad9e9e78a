"""Times fitting and drawing: python benchmarks/pedigree_speed.py [FILE of real families to lay out]"""

import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import combinations, pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from networkx.algorithms.approximation import treewidth_min_degree

from embryogui.case.case import Case
from embryogui.case.people import Person
from embryogui.progress import Progress
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.drawing.family import draw
from embryogui_plugins.pedigree.files.reading import read_pedigree
from embryogui_plugins.pedigree.files.writing import write_families
from embryogui_plugins.pedigree.layout import lay_out
from embryogui_plugins.pedigree.method.fitting import Study, fit
from embryogui_plugins.pedigree.method.graph import genetic_graph
from embryogui_plugins.pedigree.method.simulation import STUDY, simulate
from embryogui_plugins.pedigree.method.sum_product import _eliminate


def timed(work, repeats=1):
    """The median of elapsed and of CPU seconds, and the last answer."""
    spans = []
    for _ in range(repeats):
        start = time.perf_counter(), sum(os.times()[2:4]) + time.process_time()
        answer = work()
        spans.append((time.perf_counter() - start[0], sum(os.times()[2:4]) + time.process_time() - start[1]))
    return "{:.3f} s ({:.3f} s of CPU)".format(*np.median(spans, axis=0)), answer


def with_lifelines(families, accelerated):
    """The estimate alone, with the same E-step and lifelines as the M-step."""
    likelihood = Study(families, STUDY, (), Progress()).likelihood
    cox = likelihood.cox

    def maximise(weights, start, free_beta):
        halves = [{"t": cox.reached, "e": cox.affected, "p": 2 - side, "w": weights[side]} for side in (1, 2)]
        rows = pd.concat(map(pd.DataFrame, halves), ignore_index=True).query("w > 1e-12")
        return CoxPHFitter().fit(rows, "t", "e", weights_col="w").params_.to_numpy()

    cox.maximise = maximise
    if accelerated:
        return likelihood.climb(likelihood.start()).point[0]
    point = likelihood.start()
    while (
        np.abs((after := likelihood.maximise(likelihood.expect(point)[0], point, True)) - point).max() > 1e-4
    ):
        point = after
    return point[0]


def grown(size, seed):
    """A family built by random additions, and the case before each of them."""
    dice, steps = (
        random.Random(seed),
        [Case.for_couple("C", Person(id="a", sex="female"), Person(id="b", sex="male"))],
    )
    while len((case := steps[-1]).family.people) < size:
        person, sex = dice.choice(case.family.people), dice.choice(["male", "female"])
        partners = edits.partners_of(case.family, person.id)
        if dice.random() < 0.4 and (person.father or len(steps) < 8):
            steps.append(edits.add_sibling(case, person.id, sex))
        else:
            steps.append(edits.add_child(case, person.id, sex, partners[0].id if partners else None))
    return [step.family for step in steps]


def elimination(families):
    graphs = [genetic_graph(family) for family in families.values()]
    everyone = nx.convert_node_labels_to_integers(nx.disjoint_union_all(graphs))
    trios = [(child, *parents) for child, parents in everyone.pred.items() if parents]
    ours, _ = timed(lambda: _eliminate(len(everyone), trios), 5)
    theirs, _ = timed(lambda: [treewidth_min_degree(nx.moral_graph(graph)) for graph in graphs], 5)
    print(f"  order of elimination: ours {ours}, networkx {theirs}")


def fitting():
    families = simulate(400, -0.6, 0).families("S1")
    spent, found = timed(lambda: fit(families, STUDY), 5)
    print(f"400 families, with interval and bands: {spent}, beta {found.model.beta:.4f}")
    for accelerated in (True, False):
        spent, beta = timed(lambda accelerated=accelerated: with_lifelines(families, accelerated))
        print(f"  lifelines as M-step, estimate alone, {accelerated=}: {spent}, beta {beta:.4f}")
    elimination(families)
    with tempfile.TemporaryDirectory() as folder:
        for count in (400, 2800, 28_000):
            write_families(path := Path(folder) / "families.csv", simulate(count, -0.6, 0).families("S1"))
            words = [sys.executable, "-m", "embryogui", "pedigree", "fit", path, "--allele-frequency", "0.2"]
            spent, _ = timed(
                lambda words=words: subprocess.run(words, check=True, capture_output=True),
                1 + 2 * (count < 5000),
            )
            print(f"Whole command, {10 * count:,} people: {spent}")


def drawing():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from embryogui.shell.theme import LIGHT, load_fonts
    from embryogui_plugins.pedigree.panel.canvas import Canvas

    load_fonts(QApplication([]))
    canvas = Canvas(LIGHT)
    canvas.resize(700, 520)

    def redraw(family):
        canvas.show_drawing(draw(family))
        canvas.fit()
        canvas.grab()

    for size in (200, 2000):
        family = grown(size, 0)[-1]
        print(
            f"Laying out and painting all of {size} people:",
            timed(lambda family=family: redraw(family), 5)[0],
        )
    kept = []
    for steps in (grown(40, seed) for seed in range(20)):
        orders = [[spot.person for spot in draw(family).spots] for family in steps]
        kept += [[p for p in after if p in before] == before for before, after in pairwise(orders)]
    print(f"Additions that kept everyone else in order: {sum(kept)} of {len(kept)}")


def real(path):
    crossings, repeats = [], 0
    for family in read_pedigree(path).families.values():
        layout = lay_out(family)
        lines = [(c.row, b.parents[0].x + b.parents[-1].x, c.x) for b in layout.broods for c in b.children]
        crossings.append(
            sum(a[0] == b[0] and (a[1] - b[1]) * (a[2] - b[2]) < 0 for a, b in combinations(lines, 2))
        )
        repeats += sum(symbol.repeat for symbol in layout.symbols)
    print(
        f"{crossings.count(0)} of {len(crossings)} families have no crossing; "
        f"{sum(crossings)} crossings, {repeats} repeats"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    drawing()
    for name in sys.argv[1:]:
        real(Path(name))
    fitting()
