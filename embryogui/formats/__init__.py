"""One reader for each format of genotypes. The compiled readers are imported only when used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.fasta import Fasta, open_fasta
from embryogui.formats.genotypes import NO_CALL, UNLISTED, Genotypes, Target, loci, within
from embryogui.formats.inspection import inspect
from embryogui.formats.nearby import agreed_bases, alleles_near
from embryogui.formats.plink import Plink, is_plink
from embryogui.formats.snp_arrays.columns import ROLES as ARRAY_ROLES
from embryogui.formats.snp_arrays.reading import read_array
from embryogui.formats.snp_arrays.samples import ArraySample, array_genotypes, uses_bases
from embryogui.formats.strs.markers import MARKER_COLUMNS
from embryogui.formats.tubes import merge_rows, read_tubes
from embryogui.formats.vcf.text import name_from_file
from embryogui.formats.words import HASHED, spelled, word_code, word_codes
from embryogui.streams import cut_short, first_bytes, open_bytes, read_bytes

if TYPE_CHECKING:
    from embryogui.formats.dosages import Dosages, VcfDosages
    from embryogui.formats.letters import chromosome_at, code_of, number_at
    from embryogui.formats.vcf.wanted import Wanted

# These load numba, which takes over half a second.
_COMPILED = {
    "Dosages": "dosages",
    "VcfDosages": "dosages",
    "Wanted": "vcf.wanted",
    "chromosome_at": "letters",
    "code_of": "letters",
    "number_at": "letters",
}


def __getattr__(name: str) -> Any:
    if name not in _COMPILED:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_COMPILED[name]}"), name)


__all__ = [
    "ARRAY_ROLES",
    "HASHED",
    "MARKER_COLUMNS",
    "NO_CALL",
    "UNLISTED",
    "ArraySample",
    "Dosages",
    "Fasta",
    "Genotypes",
    "Plink",
    "Source",
    "Target",
    "VcfDosages",
    "Wanted",
    "agreed_bases",
    "alleles_near",
    "array_genotypes",
    "chromosome_at",
    "code_of",
    "cut_short",
    "first_bytes",
    "inspect",
    "is_plink",
    "loci",
    "merge_rows",
    "name_from_file",
    "number_at",
    "open_bytes",
    "open_fasta",
    "read_array",
    "read_bytes",
    "read_genotypes",
    "read_tubes",
    "spelled",
    "uses_bases",
    "within",
    "word_code",
    "word_codes",
]
