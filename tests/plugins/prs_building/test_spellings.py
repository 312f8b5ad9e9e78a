import numpy as np

from embryogui.formats import loci, word_codes
from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import Variants, open_cohort
from embryogui_plugins.prs.building.harmonising import Fate, match

RECORDS = [
    "10 . TG CA . PASS;GENOTYPED . GT 0/1 1/1",
    "20 . CAA C,CA . . . GT 0/2 1/2",
    "30 . CA CAA . . . GT:GP 0/1:0,0.5,0.5 0/0:1,0,0",
    "40 . G GA . . . GT 0/1 0/1",
    "60 . A G . IMPUTED;LowR2 . GT 0/1 0/1",
]
# Position, effect allele and other allele; its fate; and the two people's dosages of the effect allele.
ROWS = [
    (11, "A", "G", Fate.USED, [1, 2]),
    (20, "CAA", "CA", Fate.SWAPPED, [1, 1]),
    (31, "AA", "A", Fate.USED, [1.5, 0]),
    (30, "CAA", "CA", Fate.USED, [1.5, 0]),
    (48, "AA", "A", Fate.ABSENT, None),
    (60, "G", "A", Fate.ABSENT, None),
]


def test_a_studys_alleles_are_matched_to_a_vcfs_by_their_sequences(tmp_path):
    lines = ["##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b"]
    lines += [f"1 {record}" for record in RECORDS]
    (path := tmp_path / "panel.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    panel = open_cohort(path, Progress())
    positions, effect, other, fates, dosages = zip(*ROWS, strict=True)
    names = np.zeros(len(ROWS), np.uint64)
    study = Variants(loci(1, np.array(positions)), names, word_codes(effect), word_codes(other), {})
    found, fate, sign, _ = match(study, panel.variants)
    assert fate.tolist() == list(fates)
    for snp, direction, expected in zip(found, sign, dosages, strict=True):
        if expected:
            copies = panel.fetch(np.array([snp]), panel.people)[0] / 100
            assert (copies if direction > 0 else 2 - copies).tolist() == expected
