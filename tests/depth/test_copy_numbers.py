import numpy as np
import pytest

from embryogui.case import DataFile
from embryogui.depth import Biopsy, Change, Correction, Unfit, copy_numbers, simulate_run
from embryogui.genome import MB, Region
from embryogui.progress import Progress


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """Four embryos share a gain too small to stand out from the bias, and four other samples have none."""
    biopsies = [Biopsy(f"E{n}", n % 2, [Change("4", 3, 10 * MB, 13 * MB)], 1_000_000) for n in range(4)]
    biopsies += [Biopsy(f"N{n}", n % 2, reads=1_000_000) for n in range(4)] + [Biopsy("failed", reads=900)]
    simulate_run(biopsies, 1).write(path := tmp_path_factory.mktemp("run") / "run.tsv")
    file = DataFile(id="run", path=str(path), kind="counts")
    family = {("run", f"E{n}") for n in range(4)}
    found = copy_numbers([file], "GRCh37", Correction(), Progress(), no_reference=family)
    return {name: each for (_, name), each in found.items()}


def test_a_known_segment_is_measured_against_the_samples_that_lack_it(found):
    for name, copies in (("E", 3), ("N", 2)):
        own = [found[f"{name}{n}"].over(Region("4", 10 * MB, 13 * MB)).copies for n in range(4)]
        assert np.mean(own) == pytest.approx(copies, abs=0.25)
    assert (found["E0"].fit.references, found["N0"].fit.references) == (4, 3)
    assert found["E0"].over(Region("13", 1, 10 * MB)) is None
    assert isinstance(found["failed"], Unfit) and found["failed"].reason == "too_few_reads"


@pytest.mark.parametrize("count", [1, 5, 20])
def test_the_error_is_the_scatter_that_is_seen(found, count):
    sample = found["N1"]
    copies = sample.copies[sample.bins.autosomal]
    means = np.convolve(copies, np.ones(count) / count, "valid")
    assert 0.7 < means.std() / sample.error(count) < 1.1
