"""The order within each row: that of a walk through the family, changed only where fewer lines then cross."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterator

from embryogui_plugins.pedigree.layout.generations import Brood, Layout, Symbol

Chain = list[Symbol]
_SWEEPS = 6


class _Walk:
    """Lists each row from left to right. A plain tree of descendants comes out with no crossing."""

    def __init__(self, layout: Layout) -> None:
        self._rows = layout.rows = [[] for _ in range(1 + max((s.row for s in layout.symbols), default=-1))]
        self._above = {child: brood for brood in layout.broods for child in brood.children}
        self._below: defaultdict[int, list[Brood]] = defaultdict(list)
        for brood in layout.broods:
            self._below[id(brood.parents[0].chain)].append(brood)
        self._seen: set[int] = set()
        rank = {symbol: place for place, symbol in enumerate(layout.symbols)}
        for chain in {id(symbol.chain): symbol.chain for symbol in layout.symbols}.values():
            # Men stand on the left of a couple. In a longer chain, the first partner does.
            left, right = (
                (len(chain) == 2 and s.person.sex != "male", rank[s]) for s in (chain[0], chain[-1])
            )
            if left > right:
                chain.reverse()
        for symbol in layout.symbols:
            if id(symbol.chain) not in self._seen:
                # Generators stand in for recursion, which a long line of in-laws would exhaust.
                stack = [self._visit(self._top(symbol.chain))]
                while stack:
                    if (following := next(stack[-1], None)) is None:
                        stack.pop()
                    elif id(following) not in self._seen:
                        stack.append(self._visit(following))

    def _parents(self, members: Chain) -> list[Chain]:
        """The chains above these people that the walk has not reached."""
        above = (self._above[member].parents[0].chain for member in members if member in self._above)
        return [chain for chain in above if id(chain) not in self._seen]

    def _top(self, chain: Chain) -> Chain:
        while parents := self._parents(chain):
            chain = parents[0]
        return chain

    def _visit(self, chain: Chain) -> Iterator[Chain]:
        self._seen.add(id(chain))
        # Whoever leads on to another family stands on the right, where that family will be.
        if (
            self._parents(chain[:1])
            and not self._parents(chain[-1:])
            and any(m in self._above for m in chain[1:])
        ):
            chain.reverse()
        self._rows[chain[0].row].append(chain)
        broods = sorted(
            self._below[id(chain)],
            key=lambda brood: sum(map(chain.index, brood.parents)) / len(brood.parents),
        )
        for brood in broods:
            yield from (
                child.chain for child in sorted(brood.children, key=lambda c: bool(self._parents(c.chain)))
            )
            yield from (other.chain for other, _ in brood.others)
        for parents in self._parents(chain):
            yield self._top(parents)
            yield parents


def _number(row: list[Chain]) -> None:
    for place, symbol in enumerate(symbol for chain in row for symbol in chain):
        symbol.x = place


def _middle(symbols: tuple[Symbol, ...]) -> float:
    return (symbols[0].x + symbols[-1].x) / 2


class _Lines:
    def __init__(self, layout: Layout) -> None:
        self._rows = layout.rows
        self._gaps: defaultdict[int, list[tuple[tuple[Symbol, ...], Symbol]]] = defaultdict(list)
        self._up: defaultdict[Symbol, list[tuple[Symbol, ...]]] = defaultdict(list)
        self._down: defaultdict[Symbol, list[tuple[Symbol, ...]]] = defaultdict(list)
        for brood in layout.broods:
            lines = [(brood.parents, child) for child in brood.children]
            for parents, child in (*lines, *(((other,), brood.children[-1]) for other, _ in brood.others)):
                self._gaps[child.row].append((parents, child))
                self._up[child].append(parents)
                for parent in parents:
                    self._down[parent].append((child,))

    def crossings(self, *rows: int) -> int:
        """In the gaps above these rows, or in all."""
        count = 0
        for row in rows or list(self._gaps):
            seen: list[float] = []
            for _, child in sorted((_middle(parents), child.x) for parents, child in self._gaps[row]):
                count += len(seen) - bisect_right(seen, child)
                insort(seen, child)
        return count

    def sweep(self, downwards: bool) -> None:
        """Sort each row by the mean place of its relatives in the row before. The unattached follow a neighbour."""
        ends = self._up if downwards else self._down
        for row in self._rows[1:] if downwards else self._rows[-2::-1]:
            keys, key = {}, -1.0
            for chain in row:
                means = [sum(map(_middle, ends[s])) / len(ends[s]) for s in chain if ends[s]]
                if means and means[0] > means[-1]:
                    chain.reverse()
                keys[id(chain)] = key = sum(means) / len(means) if means else key
            row.sort(key=lambda chain: keys[id(chain)])
            _number(row)

    def saved(self) -> Callable[[], None]:
        """A function that brings back the present order."""
        rows = [[(chain, chain[:]) for chain in row] for row in self._rows]

        def restore() -> None:
            for row, kept in zip(self._rows, rows, strict=True):
                row[:] = [chain for chain, _ in kept]
                for chain, members in kept:
                    chain[:] = members
                _number(row)

        return restore


def order_rows(layout: Layout) -> None:
    _Walk(layout)
    for row in layout.rows:
        _number(row)
    lines = _Lines(layout)
    fewest, first = lines.crossings(), lines.saved()
    best = first
    for downwards in (True, False):
        first()
        for sweep in range(_SWEEPS):
            if not fewest:
                break
            lines.sweep(downwards == (sweep % 2 == 0))
            if (count := lines.crossings()) < fewest:
                fewest, best = count, lines.saved()
    best()
