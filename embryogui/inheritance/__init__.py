"""The family model, the sample checks, a locus's answer, and the simulator."""

from embryogui.inheritance.assessment import Assessment
from embryogui.inheritance.bad_blocks import in_bad_blocks
from embryogui.inheritance.chains import Chain, Member, Part, Solution
from embryogui.inheritance.checks import apply_assessments, check_family
from embryogui.inheritance.composition import ALLELES, EGG, GRANDPARENTS, SPERM, expected_composition
from embryogui.inheritance.deletions import missing_copy_odds
from embryogui.inheritance.explanations import CONTAMINATIONS
from embryogui.inheritance.genetic_map import map_positions
from embryogui.inheritance.kinship import KIN
from embryogui.inheritance.locus import Direct, Locus, Site, Status, Unit
from embryogui.inheritance.misreading import chance_block_misread, chances_misread
from embryogui.inheritance.model import Inheritance, marker_sites
from embryogui.inheritance.noise import ALL_HETEROZYGOUS, SHARES, Floats, observation_codes
from embryogui.inheritance.phasing import Phasing, phasing_of
from embryogui.inheritance.repeats import repeat_loci
from embryogui.inheritance.same_tube import compare_files
from embryogui.inheritance.sharing import same_embryo, same_embryo_odds, shared_haplotype
from embryogui.inheritance.simulated_family import Design, SimulatedFamily
from embryogui.inheritance.simulated_long_reads import LongReads
from embryogui.inheritance.simulated_repeats import StrDesign, StrFamily, simulate_strs
from embryogui.inheritance.simulation import simulate_family
from embryogui.inheritance.site_prior import plain_prior

__all__ = [
    "ALLELES",
    "ALL_HETEROZYGOUS",
    "CONTAMINATIONS",
    "EGG",
    "GRANDPARENTS",
    "KIN",
    "SHARES",
    "SPERM",
    "Assessment",
    "Chain",
    "Design",
    "Direct",
    "Floats",
    "Inheritance",
    "Locus",
    "LongReads",
    "Member",
    "Part",
    "Phasing",
    "SimulatedFamily",
    "Site",
    "Solution",
    "Status",
    "StrDesign",
    "StrFamily",
    "Unit",
    "apply_assessments",
    "chance_block_misread",
    "chances_misread",
    "check_family",
    "compare_files",
    "expected_composition",
    "in_bad_blocks",
    "map_positions",
    "marker_sites",
    "missing_copy_odds",
    "observation_codes",
    "phasing_of",
    "plain_prior",
    "repeat_loci",
    "same_embryo",
    "same_embryo_odds",
    "shared_haplotype",
    "simulate_family",
    "simulate_strs",
]
