"""Generations in rows, and partners side by side.

Every couple is adjacent, and every child is one row below its parents, so no line has to pass a symbol. Where
a loop or a third partner makes that impossible, a person's symbol is repeated beside that partner.
"""

from __future__ import annotations

import datetime
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import networkx as nx

from embryogui.case import Family, Person
from embryogui_plugins.pedigree.method.graph import depths, family_graph, genetic_graph

Link = Literal["genetic", "social", "gestational"]
Parents = tuple[str, ...]
Others = tuple[tuple[str, Link], ...]


@dataclass(eq=False)
class Symbol:
    """``x`` is in symbol places. ``chain`` is the run of partners that it stands in, itself included."""

    person: Person
    row: int
    repeat: bool = False
    x: float = 0.0
    chain: list[Symbol] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Couple:
    partners: tuple[Symbol, ...]
    consanguineous: bool
    separated: bool


@dataclass(eq=False)
class Brood:
    """Children who hang from one couple or person. ``others`` have their own line to all of them."""

    parents: tuple[Symbol, ...]
    children: list[Symbol]
    others: list[tuple[Symbol, Link]]


@dataclass
class Layout:
    """``rows`` holds each generation's chains, from left to right once they are ordered."""

    symbols: list[Symbol]
    couples: list[Couple]
    broods: list[Brood]
    rows: list[list[list[Symbol]]] = field(default_factory=list)


def _descent(person: Person, people: dict[str, Person]) -> tuple[Parents, Others]:
    """Whom a person hangs from, and who else has a line to them."""
    genetic, social = [each for each in (person.father, person.mother) if each], person.social_parents
    donors = [each for each in genetic if people[each].donor]
    if social and (donors or not set(genetic) & set(social)):
        home = list(social)
    else:
        home = [each for each in genetic if each not in donors] or genetic[:1]
    others: dict[str, Link] = {person.carried_by: "gestational"} if person.carried_by else {}
    others |= dict.fromkeys(social, "social")
    others.update(dict.fromkeys(genetic, "genetic"))
    home = home or list(others)[:1]
    return tuple(sorted(set(home))), tuple(sorted(each for each in others.items() if each[0] not in home))


class _Levels:
    """A forest over people and unions, whose edges say how many rows apart their ends are."""

    def __init__(self, nodes: Iterable[Hashable]) -> None:
        self._forest, self._trees = nx.DiGraph(), nx.utils.UnionFind()
        self._forest.add_nodes_from(nodes)

    def tie(self, node: Hashable, anchor: Hashable, below: int) -> None:
        """Put the node that many rows below the anchor, unless their rows are already settled."""
        if self._trees[node] != self._trees[anchor]:
            self._trees.union(node, anchor)
            self._forest.add_weighted_edges_from([(anchor, node, below), (node, anchor, -below)])

    def is_below(self, node: Hashable, anchor: Hashable) -> bool:
        if self._trees[node] != self._trees[anchor]:
            return False
        return bool(nx.path_weight(self._forest, nx.shortest_path(self._forest, anchor, node), "weight") > 0)

    def rows(self) -> dict[Hashable, int]:
        """Each tree starts in the top row."""
        rows: dict[Hashable, int] = {}
        for tree in nx.weakly_connected_components(self._forest):
            root = next(iter(tree))
            offsets = {root: 0}
            for anchor, node in nx.bfs_edges(self._forest, root):
                offsets[node] = offsets[anchor] + self._forest[anchor][node]["weight"]
            top = min(offsets.values())
            rows |= {node: offset - top for node, offset in offsets.items()}
        return rows


def natural(text: str) -> tuple[Any, ...]:
    """Sorts 9 before 10."""
    return (*((len(part), part) if part.isdigit() else (99, part) for part in re.findall(r"\d+|\D+", text)),)


def _birth_order(people: Sequence[Person], last: Sequence[str]) -> dict[str, tuple[Any, ...]]:
    """Eldest first where that is known, and twins together."""
    late = {each: place for place, each in enumerate(last, 1)}
    keys = {
        p.id: (
            late.get(p.id, 0),
            p.birth_date or datetime.date.max,
            0 if p.deceased else -(p.age or 0),
            natural(p.id),
        )
        for p in people
    }
    first: dict[int, tuple[Any, ...]] = {}
    for p in people:
        if p.twins is not None:
            first[p.twins] = min(first.get(p.twins, keys[p.id]), keys[p.id])
    return {
        p.id: (keys[p.id] if p.twins is None else first[p.twins], not p.identical, keys[p.id]) for p in people
    }


def _are_related(genetic: Any, first: str, second: str) -> bool:
    """Whether they share an ancestor, or one is the other's."""
    return not {first, *nx.ancestors(genetic, first)}.isdisjoint({second, *nx.ancestors(genetic, second)})


def in_generations(family: Family, last: Sequence[str] = ()) -> Layout:
    people = {p.id: p for p in sorted(family.people, key=lambda p: natural(p.id))}
    rank, depth = {each: place for place, each in enumerate(people)}, depths(family_graph(family))
    birth_order = _birth_order(family.people, last)
    unions: defaultdict[Parents, dict[Others, list[str]]] = defaultdict(dict)
    for each in sorted(people, key=birth_order.__getitem__):
        if people[each].links:
            parents, others = _descent(people[each], people)
            unions[parents].setdefault(others, []).append(each)
    stated = {tuple(sorted({pair.first, pair.second})): pair for pair in family.partnerships}
    for parents in stated:
        if len(parents) == 2 and all(each in people for each in parents):
            unions.setdefault(parents, {})
    ordered = sorted(
        unions,
        key=lambda u: (not unions[u], max(map(depth.__getitem__, u)), sorted(map(rank.__getitem__, u))),
    )
    levels = _Levels([*people, *ordered])
    for union in ordered:
        for children in unions[union].values():
            for child in children:
                levels.tie(child, union, 1)
    for union in ordered:
        # Partners of two generations meet in the row of the younger.
        ranked = sorted(union, key=rank.__getitem__)
        for each in reversed(ranked) if levels.is_below(ranked[-1], ranked[0]) else ranked:
            levels.tie(union, each, 0)
    for union in ordered:
        for others in unions[union]:
            for each, _ in others:
                levels.tie(each, union, 0)
    rows = levels.rows()

    layout = Layout([], [], [])

    def add(each: str, row: int, repeat: bool = True) -> Symbol:
        layout.symbols.append(symbol := Symbol(people[each], row, repeat))
        symbol.chain = [symbol]
        shown[each].append(symbol)
        return symbol

    def free(each: str, row: int, apart: Sequence[Symbol] = (), any_side: bool = False) -> Symbol:
        """A symbol of this person in this row, with room for one more partner."""
        for symbol in shown[each]:
            at_an_end = symbol in (symbol.chain[0], symbol.chain[-1])
            if symbol.row == row and symbol not in apart and (any_side or at_an_end):
                return symbol
        return add(each, row)

    shown: defaultdict[str, list[Symbol]] = defaultdict(list)
    own = {each: add(each, rows[each], False) for each in people}
    genetic = genetic_graph(family)
    for union in ordered:
        row = rows[union]
        partners = [free(union[0], row, any_side=len(union) == 1)]
        if len(union) == 2:
            partners.append(free(union[1], row, partners[0].chain))
            _join(*partners)
            pair, related = stated.get(union), _are_related(genetic, *union)
            layout.couples.append(
                Couple(
                    tuple(partners),
                    related or bool(pair and pair.consanguineous),
                    bool(pair and pair.separated),
                )
            )
        for others, children in unions[union].items():
            lines = [(free(each, row, any_side=True), link) for each, link in others]
            layout.broods.append(Brood(tuple(partners), [own[child] for child in children], lines))
    return layout


def _join(first: Symbol, second: Symbol) -> None:
    left = first.chain if first.chain[-1] is first else first.chain[::-1]
    chain = left + (second.chain if second.chain[0] is second else second.chain[::-1])
    for symbol in chain:
        symbol.chain = chain
