"""The simulator's crossovers keep the map's rate, and keep apart."""

import numpy as np
import pytest

from embryogui.inheritance.interference import interfering_path

MORGANS = np.linspace(0, 1, 101)


def crossovers(forced=None):
    """[gamete, cM]."""
    rng = np.random.default_rng(1)
    return np.abs(np.diff([interfering_path(rng, "father", MORGANS, forced) for _ in range(4000)]))


def test_there_is_one_in_a_morgan_and_seldom_two_close_together():
    found = crossovers()
    assert found.sum(axis=1).mean() == pytest.approx(1, rel=0.05)
    # Without interference, two neighbouring stretches of 5 cM would both have one in 1 of 400 gametes.
    stretches = found.reshape(len(found), -1, 5).any(axis=2)
    assert 0.05 < 400 * (stretches[:, 1:] & stretches[:, :-1]).mean() < 0.25


def test_a_forced_one_keeps_others_away():
    found = crossovers(0.505)
    assert found[:, 50].mean() > 0.99
    assert found[:, 51:61].sum(axis=1).mean() < 0.03
