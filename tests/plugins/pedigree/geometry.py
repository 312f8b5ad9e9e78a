"""Reads a drawing as a person would, by following its lines, and compares what it says with the family."""

from collections import defaultdict

import networkx as nx
import numpy as np

from embryogui_plugins.pedigree.drawing.shapes import RADIUS


def _touching(wires):
    """Pairs of wires of which one ends on the other."""
    owners = np.array([index for index, wire in enumerate(wires) for _ in wire[1:]])
    starts = np.array([point for wire in wires for point in wire[:-1]])
    steps = np.array([point for wire in wires for point in wire[1:]]) - starts
    ends = np.array([point for wire in wires for point in (wire[0], wire[-1])])[:, None] - starts
    along = ((ends * steps).sum(2) / np.maximum((steps**2).sum(1), 1e-9)).clip(0, 1)
    end, segment = np.nonzero(np.linalg.norm(ends - along[..., None] * steps, axis=2) < 1.5)
    return zip((end // 2).tolist(), owners[segment].tolist(), strict=True)


def assert_true_drawing(family, drawing):
    people = {person.id: person for person in family.people}
    assert sorted(spot.person for spot in drawing.spots if not spot.repeat) == sorted(people)
    rows = defaultdict(list)
    for spot in sorted(drawing.spots, key=lambda spot: (spot.y, spot.x)):
        assert not rows[spot.y] or spot.x - rows[spot.y][-1].x > 4 * RADIUS, "symbols overlap"
        assert RADIUS < spot.x < drawing.width - RADIUS and RADIUS < spot.y < drawing.height - RADIUS
        rows[spot.y].append(spot)
    levels = list(rows)
    assert (np.diff(levels) > 3 * RADIUS).all()

    stated = {frozenset((pair.first, pair.second)) for pair in family.partnerships}
    couples = stated | {
        frozenset(each) for p in family.people for each in ((p.father, p.mother), p.social_parents)
    }
    joined, gaps = {}, defaultdict(list)
    for wire in drawing.wires:
        (left, y), (right, end) = wire.points[0], wire.points[-1]
        if y == end and (row := rows.get(y) or rows.get(y + 4)):
            touched = [spot for spot in row if left - RADIUS <= spot.x <= right + RADIUS]
            assert len(touched) == 2, "a partners' line passes someone else"
            assert frozenset(spot.person for spot in touched) in couples, "a false couple"
            joined[touched[0].y, left, right] = {spot.person for spot in touched}
        else:
            level = int(np.searchsorted(levels, y, "right")) - 1
            assert all(levels[level] <= y <= levels[level + 1] - RADIUS for _, y in wire.points)
            gaps[level].append(wire.points)
    assert stated <= set(map(frozenset, joined.values()))

    read = defaultdict(set)
    for level, wires in gaps.items():
        top, bottom = levels[level], levels[level + 1] - RADIUS
        below = {spot.x: spot.person for spot in rows[levels[level + 1]]}
        for group in nx.connected_components(nx.Graph(_touching(wires))):
            parents, children = set(), set()
            for wire in (wires[index] for index in group):
                (x, y), (end_x, end_y) = wire[0], wire[-1]
                if end_y == bottom:
                    children.add(below[end_x])
                elif y == top:
                    (pair,) = (
                        pair for (at, a, b), pair in joined.items() if at == y and a + RADIUS < x < b - RADIUS
                    )
                    parents |= pair
                elif wire[1][0] == x and wire[1][1] >= y:
                    (parent,) = (spot.person for spot in rows[top] if abs(spot.x - x) < 45)
                    parents.add(parent)
            assert parents and children, "a line leads nowhere"
            for child in children:
                read[child] |= parents
    assert read == {person.id: set(person.links) for person in family.people if person.links}
