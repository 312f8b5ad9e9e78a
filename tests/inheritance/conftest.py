"""Simulated families as the model takes them."""

import pytest

from embryogui.inheritance.chains import Member
from embryogui.inheritance.model import Inheritance, marker_sites


@pytest.fixture(scope="session")
def model_of():
    def make(family):
        members = [
            Member(row, tube.role, tube.amplified, tube.of_embryo or tube.name)
            for row, tube in enumerate(family.tubes)
        ]
        markers = marker_sites(family.genotypes, members)
        return Inheritance(family.genotypes.sites(markers), members, family.design.build), markers

    return make
