from concurrent.futures import ThreadPoolExecutor

import pytest

from embryogui.analysis.contract import MemoryLibrary
from embryogui.analysis.shelf import Packed, Shelf
from embryogui.errors import InputError


def named(name, content):
    return lambda number: Packed(name if number == 1 else f"{name} ({number})", content)


@pytest.fixture
def shelf():
    return Shelf(MemoryLibrary(), "test.models", reserved=["Shipped"])


def contents(shelf):
    return {key: document.read() for key, document in shelf.documents().items()}


def test_adding_never_overwrites_and_keeps_a_model_once(shelf):
    keys = [shelf.add(named("A", content)) for content in (b"1", b"2", b"1", b"2")]
    assert keys == ["A", "A (2)", "A", "A (2)"]
    assert contents(shelf) == {"A": b"1", "A (2)": b"2"}
    shelf.replace(Packed("A", b"3"))
    assert contents(shelf) == {"A": b"3", "A (2)": b"2"}


def test_a_reserved_name_is_never_written(shelf):
    assert shelf.add(named("Shipped", b"1")) == "Shipped (2)"
    with pytest.raises(InputError, match="cannot be replaced"):
        shelf.replace(Packed("Shipped", b"1"))


def test_workers_that_add_at_once_lose_nothing(shelf):
    with ThreadPoolExecutor(8) as workers:
        list(workers.map(lambda number: shelf.add(named("A", bytes([number]) * 100_000)), range(24)))
    assert len(set(contents(shelf).values())) == 24
