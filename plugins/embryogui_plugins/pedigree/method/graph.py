"""The family as a networkx graph, and how closely its people are related."""

from __future__ import annotations

from typing import Any

import networkx as nx
import numpy as np

from embryogui.case import Family
from embryogui_plugins.pedigree.method.sum_product import Floats


def family_graph(family: Family) -> Any:
    """A ``DiGraph`` from parents of every kind to their children."""
    graph = nx.DiGraph()
    graph.add_nodes_from(person.id for person in family.people)
    graph.add_edges_from((parent, person.id) for person in family.people for parent in person.links)
    return graph


def genetic_graph(family: Family) -> Any:
    """A ``DiGraph`` from genetic parents to their children."""
    graph = nx.DiGraph()
    graph.add_nodes_from(person.id for person in family.people)
    graph.add_edges_from((parent, p.id) for p in family.people for parent in (p.father, p.mother) if parent)
    return graph


def descendants(family: Family, person_id: str) -> set[str]:
    """Through parents of every kind."""
    return set(nx.descendants(family_graph(family), person_id))


def loop_of_descent(family: Family) -> list[str]:
    """People of whom each is a parent of the next, and the last of the first. Empty in a sound family."""
    graph = family_graph(family)
    return [] if nx.is_directed_acyclic_graph(graph) else [parent for parent, _ in nx.find_cycle(graph)]


def depths(graph: Any) -> dict[str, int]:
    """The longest line of descent to each person. Parents come before their children."""
    return {each: depth for depth, level in enumerate(nx.topological_generations(graph)) for each in level}


def kinship(family: Family) -> Floats:
    """φ(i, j) in the order of ``family.people``: the chance that a gene of each is identical by descent.

    φ(i, j) = (φ(father, j) + φ(mother, j))/2 and φ(i, i) = (1 + F)/2, where the inbreeding F is φ(father, mother).
    """
    place: dict[str | None, int] = {person.id: row for row, person in enumerate(family.people)}
    # The last row stands for a parent who is not recorded.
    matrix = np.zeros((len(place) + 1, len(place) + 1))
    first_twins: dict[int, int] = {}
    for each in depths(family_graph(family)):
        row = place[each]
        person = family.people[row]
        father, mother = place.get(person.father, -1), place.get(person.mother, -1)
        twin = (
            first_twins.setdefault(person.twins, row)
            if person.identical and person.twins is not None
            else row
        )
        matrix[row] = matrix[:, row] = (
            (matrix[father] + matrix[mother]) / 2 if twin == row else matrix[twin].copy()
        )
        matrix[row, row] = (1 + matrix[father, mother]) / 2
    return matrix[:-1, :-1]
