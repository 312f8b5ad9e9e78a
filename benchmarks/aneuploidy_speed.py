"""Counting against ``samtools view -c``, and calling from counts. Usage: aneuploidy_speed.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import pysam
from side_by_side import compare

from embryogui.depth.simulation import Biopsy, simulate_run
from embryogui.genome.builds import LENGTHS


def write_bam(path, run):
    rng, place = np.random.default_rng(1), np.repeat(np.arange(len(run.chrom)), run.reads[0].astype(int))
    offsets = np.sort(place + rng.random(len(place))) - place
    starts = (run.start[place] + offsets * (run.end - run.start - 75)[place]).astype(int).tolist()
    kinds = 2 * (rng.random((len(place), 75), "f") < run.gc[place, None]).astype("B")
    bases = np.frombuffer(b"ATGC", "B")[kinds + rng.integers(2, size=kinds.shape, dtype="B")]
    qualities = np.frombuffer(b"FFFFFF:,", "B")[rng.integers(8, size=kinds.shape, dtype="B")] - 33
    header = {"SQ": [{"SN": name, "LN": length} for name, length in LENGTHS["GRCh37"].items()]}
    with pysam.AlignmentFile(str(path), "wb", header=header) as file:
        read = pysam.AlignedSegment()
        read.mapping_quality, read.cigarstring = 60, "75M"
        for number, (chrom, start) in enumerate(zip(run.chrom[place].tolist(), starts, strict=True)):
            read.query_name, read.reference_id, read.reference_start = f"run:1:{number}", chrom - 1, start
            read.query_sequence = bases[number].tobytes().decode()
            read.query_qualities = qualities[number].tobytes()
            file.write(read)


folder, ours = Path(sys.argv[1]), [sys.executable, "-m", "embryogui", "aneuploidy", "--json"]
folder.mkdir(exist_ok=True)
one, deep = folder / "E0.bam", folder / "deep.bam"
files = [folder / f"E{number}.bam" for number in range(24)]
if not deep.exists():
    write_bam(one, simulate_run([Biopsy("E", reads=2_000_000)], 1))
    for copy in files[1:]:
        copy.write_bytes(one.read_bytes())
    pysam.cat("-o", str(deep), *[str(one)] * 10)
COUNT = """
import sys
from pathlib import Path
from embryogui.depth.files.alignments import count_alignments
count_alignments([(name, Path(name)) for name in sys.argv[1:]], "GRCh37")
"""
jobs = {
    "`samtools view -c`, 24 BAMs of 2 million reads": [["samtools", "view", "-c", file] for file in files],
    "Counting the same BAMs": [[sys.executable, "-c", COUNT, *files]],
    "Counting and calling them": [[*ours, "--alignments", *files]],
    "One BAM of 2 million reads": [[*ours, "--alignments", one]],
    "One BAM of 20 million reads": [[*ours, "--alignments", deep]],
}
for samples, width in ((24, 1_000_000), (96, 1_000_000), (240, 1_000_000), (24, 100_000)):
    table = folder / f"{samples}-{width}.tsv"
    simulate_run([Biopsy(f"E{n}", n % 2) for n in range(samples)], 1, width=width).write(table)
    jobs[f"Table of {samples} samples, {width // 1000} kb bins"] = [[*ours, "--counts", table]]
printed = [*ours, "--counts", folder / "96-1000000.tsv", "--report", folder / "96.pdf"]
compare(jobs | {"Table of 96 samples, called and printed": [printed]})
