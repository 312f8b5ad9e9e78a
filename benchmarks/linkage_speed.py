"""Linkage's speed on simulated files, beside pysam and bcftools.

python benchmarks/linkage_speed.py [command] [sources] [bam] [viewer] [genome]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pysam

from embryogui.genome.builds import Region
from embryogui.inheritance import Design, LongReads, simulate_family

READ_WITH_PYSAM = """
import sys, pysam
for record in pysam.VariantFile(sys.argv[1]):
    [dict(sample) for sample in record.samples.values()]
"""
READ_A_BAM = """
import sys, pathlib
from embryogui.genome.builds import Region
from embryogui.formats.family import Source, read_genotypes
read_genotypes([Source(pathlib.Path(path), "alignments", "") for path in sys.argv[1:]], [Region("20", 1, 3_000_000)])
"""


def timed(*words, repeats=5):
    """The best of some runs, after one that fills the caches: seconds, CPU seconds, and peak MB."""
    runs = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, words
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs[1:])


def command_for(family, folder):
    """The words that analyse it, once its files are written."""
    family.write_vcf(folder / "f.vcf")
    family.write_sheet(sheet := folder / "f.csv")
    pysam.tabix_compress(str(folder / "f.vcf"), str(vcf := folder / "f.vcf.gz"), force=True)
    variant = "father=20:{0.position}:{0.ref}:{0.alt}".format(family.variants[0])
    options = "--genotypes", vcf, "--samples", sheet, "--inheritance", "AD", "--variant", variant
    return Path(sys.executable).with_name("embryogui"), "linkage", *options, "--json"


def command(folder):
    print(
        "| Embryos | Parents | Sites | Linkage, s | CPU, s | Peak MB | pysam reading alone, s |\n"
        + "|---" * 7
        + "|"
    )
    for embryos, thin in ((6, False), (18, False), (18, True), (180, False)):
        family = simulate_family(
            Design(embryos=embryos, amplified_adults=thin, child=None if thin else True, grandparent=thin), 1
        )
        repeats = 1 if embryos > 100 else 5
        wall, cpu, memory = timed(*command_for(family, folder), repeats=repeats)
        peer = timed(sys.executable, "-c", READ_WITH_PYSAM, folder / "f.vcf.gz", repeats=repeats)[0]
        cells = embryos, "2x" if thin else "30x", len(family.genotypes), wall, cpu, memory, peer
        print("| {} | {} | {} | {:.2f} | {:.2f} | {:.0f} | {:.2f} |".format(*cells))


def sources(folder):
    """Each source of phase, beside a child."""
    designs = {
        "child": {"child": True},
        "half-sibling": {"relative": "paternal_half_sibling"},
        "aunt or uncle": {"relative": "paternal_aunt_or_uncle"},
        "cousin": {"relative": "paternal_cousin"},
        "long reads": {"long_reads": LongReads()},
    }
    print("| Phase from | Embryos | CPU, s | Times a child's | Peak MB |\n" + "|---" * 5 + "|")
    for embryos in (1, 6, 60):
        times = []
        for name, changes in designs.items():
            design = Design(embryos=embryos, **{"child": None} | changes)
            _, cpu, memory = timed(*command_for(simulate_family(design, 1), folder), repeats=2)
            times.append(cpu)
            print(f"| {name} | {embryos} | {cpu:.2f} | {cpu / times[0]:.2f} | {memory:.0f} |", flush=True)


def bam(folder):
    rng, paths = np.random.default_rng(1), []
    genome = rng.choice(np.frombuffer(b"ACGT", np.uint8), 3_000_000)
    (folder / "genome.fa").write_bytes(b">20\n" + genome.tobytes() + b"\n")
    for number, depth in enumerate((30, 30, 2, 2, 2, 2, 2, 2)):
        other = np.where(rng.random(len(genome)) < 0.001, ord("A"), genome).astype(np.uint8)
        copies, starts = (
            (genome.tobytes().decode(), other.tobytes().decode()),
            np.sort(rng.integers(0, 2_999_850, depth * 20_000)),
        )
        lines = (
            f"r{n}\t0\t20\t{at + 1}\t60\t150M\t*\t0\t0\t{copies[n % 2][at : at + 150]}\t{'F' * 150}\n"
            for n, at in enumerate(starts)
        )
        (folder / "reads.sam").write_text("@SQ\tSN:20\tLN:3000000\n" + "".join(lines))
        paths.append(str(folder / f"{number}.bam"))
        pysam.sort("-o", paths[-1], str(folder / "reads.sam"))
        pysam.index(paths[-1])
    ours = timed(sys.executable, "-c", READ_A_BAM, *paths, repeats=1)
    peer = timed(
        "bcftools",
        "mpileup",
        "-B",
        "-Ou",
        "-a",
        "AD",
        "-f",
        folder / "genome.fa",
        "-r",
        "20",
        *paths,
        repeats=1,
    )
    print(
        f"8 BAMs, 3 Mb: {ours[0]:.1f} s (CPU {ours[1]:.1f} s, {ours[2]:.0f} MB); bcftools mpileup -B: {peer[0]:.1f} s"
    )


def viewer(folder):
    os.environ.update(QT_QPA_PLATFORM="offscreen", EMBRYOGUI_HOME=str(folder))

    from embryogui.analysis.input_files import identify, with_checksum
    from embryogui.analysis.registry import Registry
    from embryogui.case.case import Case
    from embryogui.laboratory.workspace import Workspace
    from embryogui.project.store import Project
    from embryogui.window.main_window import Window
    from embryogui.window.start import make_application
    from embryogui_plugins.linkage.examples import with_family

    family = simulate_family(Design("AR", ("father", "mother"), spacing=45, embryos=30), 1)
    family.write_vcf(folder / "f.vcf")
    application, window = make_application(), Window()
    window.resize(1366, 768)
    window.show()
    window.show_project(Workspace(Project.create(folder / "p.embryo", None), Registry()))
    window.page.state.add_case(
        with_family(Case.for_couple("C"), family, with_checksum(identify(folder / "f.vcf")))
    )
    tabs, start = window.page.tabs, time.perf_counter()
    tabs.show_tab("PGT-M")
    window.page.state.run("linkage")
    while window.runner.jobs.active or not getattr(tabs.panel, "_stored", None):
        application.processEvents()
        time.sleep(0.02)
    panel = tabs.panel
    print(f"30 embryos, {len(family.genotypes):,} sites: analysed in {time.perf_counter() - start:.1f} s")

    def repainted(action):
        start = time.perf_counter()
        action()
        application.processEvents()
        window.grab()
        return f"{1000 * (time.perf_counter() - start):.0f}"

    print(
        "Choosing an embryo, ms:", *(repainted(lambda n=n: panel.embryos.selectRow(n)) for n in range(1, 6))
    )
    print(
        "Zooming, ms:",
        *(repainted(lambda reach=reach: panel.tracks.zoom(reach)) for reach in (1.2, 1, 0.5, 0.1, 2)),
    )
    for page in range(1, panel.pages.count()):
        print(
            f"Opening {panel.pages.tabText(page)}, ms:",
            repainted(lambda page=page: panel.pages.setCurrentIndex(page)),
        )
    window.close()


def genome(folder):
    from embryogui.inheritance.chains import Member
    from embryogui.inheritance.model import Inheritance, marker_sites

    family = simulate_family(
        Design(regions=(Region("1", 1_000_000, 249_000_000),), spacing=600, embryos=12, depth=0.1), 1
    )
    members, start = (
        [Member(row, t.role, t.amplified) for row, t in enumerate(family.tubes)],
        time.perf_counter(),
    )
    model = Inheritance(family.genotypes.sites(marker_sites(family.genotypes, members)), members, "GRCh37")
    model.fit(fit_noise=False)
    print(
        f"Chromosome 1, {len(model.genotypes):,} sites, 12 embryos at 0.1x: {time.perf_counter() - start:.1f} s"
    )


JOBS = {job.__name__: job for job in (command, sources, bam, viewer, genome)}
if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            JOBS[name](Path(scratch))
