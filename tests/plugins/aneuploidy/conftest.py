import numpy as np
import pytest

from embryogui.genome.builds import LENGTHS
from formats import bams


def write_bam(path, counts, row, spoilt=0, seed=0):
    """Reads that add up to one sample's counts, and ``spoilt`` more of each kind that must not count."""
    rng, lengths = np.random.default_rng(seed), LENGTHS[counts.build]
    place = np.repeat(np.arange(len(counts.chrom)), counts.reads[row].astype(int))
    position = counts.start[place] + rng.random(len(place)) * np.maximum(
        (counts.end - counts.start)[place] - 50, 1
    )
    bases = np.frombuffer(b"ATGC", np.uint8)[
        2 * (rng.random((len(place), 50)) < counts.gc[place, None]) + rng.integers(2, size=(len(place), 50))
    ]
    kinds = [(0, 60)] * len(place) + [(0x400, 60), (0, 5), (0x100, 60), (0x800, 60), (0x81, 60)] * spoilt
    rows = np.append(np.arange(len(place)), rng.integers(len(place), size=5 * spoilt))
    records = [
        bams.Record(
            int(position[at]),
            "50M",
            bases[at].tobytes().decode(),
            flag,
            int(counts.chrom[place[at]]) - 1,
            quality,
        )
        for at, (flag, quality) in zip(rows.tolist(), kinds, strict=True)
    ]
    return bams.write_bam(path, records, {f"chr{name}": length for name, length in lengths.items()})


@pytest.fixture
def bam():
    return write_bam
