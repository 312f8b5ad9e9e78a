"""What is made of each peak of a real dilution series, whose true profiles are known.

python benchmarks/str_dilution.py FOLDER

The folder holds strvalidator's data sets as text: strvalidator_set3.txt and strvalidator_ref3.txt.
"""

import sys
from collections import Counter
from pathlib import Path

from embryogui.case.samples import StrMarker
from embryogui.formats.strs.alleles import repeat_of
from embryogui.formats.strs.markers import marker_key
from embryogui.formats.strs.reading import open_strs

KINDS = ("True allele", "Stutter, a repeat below or above one", "Any other peak")
READINGS = ("Clear", "Faint or doubtful", "No allele")


def true_profiles(truth, marker):
    traces = truth.traces(truth.samples, {marker_key(marker)})
    profiles = {trace.sample.upper(): {peak.name for peak in trace.peaks} for trace in traces}
    if marker == "D1S1656":
        # The reference has no name for this person's second allele: off the ladder, and as tall as the first.
        profiles["F2"].add("160")
    return profiles


def peaks_of(series, name, profiles, amplified):
    """The kind and the reading of every peak at one marker, and of every true allele that has none."""
    samples = [sample for sample in series.samples if sample[3:5].upper() in profiles]
    traces = [list(series.traces([sample], {marker_key(name)})) for sample in samples]
    unit = 3 if name == "D22S1045" else 4
    marker = StrMarker(name=name, build="GRCh37", chrom="1", position=1, unit=unit)
    repeat = repeat_of(marker, traces, [amplified] * len(samples))
    for row, sample in enumerate(samples):
        true = profiles[sample[3:5].upper()]
        true_sizes = [
            size for allele, size in zip(repeat.alleles, repeat.sizes, strict=True) if allele in true
        ]
        seen = {abs(repeat.sizes - peak.size).argmin() for trace in traces[row] for peak in trace.peaks}
        yield from [(KINDS[0], "No peak")] * len(true - {repeat.alleles[number] for number in seen})
        for number in seen:
            beside = any(abs(abs(repeat.sizes[number] - size) - unit) < 0.5 for size in true_sizes)
            kind = 0 if repeat.alleles[number] in true else 1 if beside else 2
            reading = 0 if repeat.clear[row, number] else 1 if repeat.possible[row, number] else 2
            yield KINDS[kind], READINGS[reading]


def count_peaks(folder, amplified):
    series, truth = (open_strs(folder / f"strvalidator_{name}.txt") for name in ("set3", "ref3"))
    counts = Counter()
    for name in set(series.markers) - {"AMEL"}:
        counts.update(peaks_of(series, name, true_profiles(truth, name), amplified))
    return counts


def main(folder):
    print(f"| DNA taken as | Peak | {' | '.join(READINGS)} | No peak |\n{'|---' * 6}|")
    for amplified in (True, False):
        counts = count_peaks(folder, amplified)
        for kind in KINDS:
            cells = " | ".join(str(counts[kind, reading]) for reading in (*READINGS, "No peak"))
            print(f"| {'Amplified' if amplified else 'Unamplified'} | {kind} | {cells} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
