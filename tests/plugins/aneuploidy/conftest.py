import numpy as np
import pytest

from embryogui.genome.builds import LENGTHS


def write_bam(path, counts, row, spoilt=0, seed=0):
    """Reads that add up to one sample's counts, and ``spoilt`` more of each kind that must not count."""
    pysam = pytest.importorskip("pysam")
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
    header = {"SQ": [{"SN": f"chr{name}", "LN": length} for name, length in lengths.items()]}
    with pysam.AlignmentFile(str(path), "wb", header=header) as file:
        read = pysam.AlignedSegment()
        read.query_name, read.cigarstring = "r", "50M"
        for at in np.lexsort((position[rows], place[rows])).tolist():
            number = rows[at]
            read.flag, read.mapping_quality = kinds[at]
            read.reference_id, read.reference_start = counts.chrom[place[number]] - 1, int(position[number])
            read.query_sequence = bases[number].tobytes().decode()
            file.write(read)
    return path


@pytest.fixture
def bam():
    return write_bam
