"""Reading scoring files (PGS Catalog, CanRisk, VCFs of weights, plain tables) and writing PGS Catalog's."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from embryogui.case import CHROMOSOMES, Build
from embryogui.errors import InputError
from embryogui.formats import word_code, word_codes
from embryogui.genome import build_from_text, chromosome_number
from embryogui.progress import Progress
from embryogui.saving import save_bytes
from embryogui.tables import Stated, key, parse_number
from embryogui_plugins.prs.scores.columns import Columns, read_columns
from embryogui_plugins.prs.scores.score import GENERAL, Floats, Reference, Score, ScoreInfo

_POPULATIONS = {
    **dict.fromkeys(("eur", "european"), "European"),
    **dict.fromkeys(("afr", "african"), "African"),
    **dict.fromkeys(("eas", "eastasian"), "East Asian"),
    **dict.fromkeys(("sas", "southasian"), "South Asian"),
    "pop": GENERAL,
}
_RATIOS = ("or", "oddsratio", "hr", "hazardratio", "rr", "relativerisk", "orhr")
_UNSCORABLE = {
    "haplotype": "haplotypes",
    "diplotype": "diplotypes",
    "interaction": "interactions between variants",
}


def population_name(text: str) -> str:
    return _POPULATIONS.get(key(text), text.strip().capitalize() if text.islower() else text.strip())


def read_score(path: Path | str, progress: Progress | None = None, stated: Stated | None = None) -> Score:
    path = Path(path)
    columns = read_columns(path, progress or Progress(), stated)
    if any(line.startswith("##fileformat=VCF") for line in columns.table.preamble):
        columns = _from_vcf(columns)
    arrays, head = columns.arrays, _metadata(columns.table.preamble)
    canrisk = "logoddsratio" in map(key, columns.table.columns) and "ref" in arrays
    effect = arrays["effect"]
    if not len(effect):
        raise InputError(f"{path.name} lists no variants.")
    _refuse_what_cannot_be_scored(columns, effect)
    none, ref = np.zeros(len(effect), np.uint64), arrays.get("ref")
    other = arrays.get("other", none)
    if "other" not in arrays and ref is not None:
        other = np.where(ref != effect, ref, arrays.get("alt", none))
    if "hm_other" in arrays:
        # The Catalog lists every other allele of the site, as A/G. Only a lone one is of use.
        lone = np.isin(arrays["hm_other"], word_codes("ACGT")) & (other == 0)
        other = np.where(lone, arrays["hm_other"], other)
    names = arrays.get("name", none)
    names = np.where(arrays["hm_name"] != 0, arrays["hm_name"], names) if "hm_name" in arrays else names
    locus, build = _places(columns, head, names, canrisk)
    weight, by_dosage, notes = _weights(columns, head)
    frequency, frequencies = _frequencies(columns, len(effect))
    number = head.get("variantsnumber") or head.get("numberofvariants") or ""
    if number.isdigit() and int(number) != len(effect):
        notes.append(f"The file states {int(number):,} variants but lists {len(effect):,}.")
    info = ScoreInfo(
        id=head.get("pgsid") or re.sub(r"(\.[A-Za-z]\w{1,5})?(\.gz)?$", "", path.name) or path.name,
        trait=head.get("traitreported") or head.get("reportedtrait") or head.get("trait", ""),
        build=build,
        variants=len(effect),
        citation=head.get("citation") or head.get("reference", ""),
        references=_references(path, columns.table.preamble, head),
        hazard_ratios={
            name[len("hazardratiopersd") :].upper(): _number(path, text)
            for name, text in head.items()
            if name.startswith("hazardratiopersd")
        },
        notes=(*columns.notes, *notes),
    )
    # The Catalog's first format says "reference allele" for the other allele, whichever the genome has.
    genome = ref if canrisk or "alt" in arrays or "other" in arrays else None
    return Score(
        info, locus, names, effect, other, weight, frequency, by_dosage, genome, frequencies, columns.words
    )


def _metadata(preamble: Sequence[str]) -> dict[str, str]:
    pairs = (re.match(r"\W*([\w ]+?)\s*[=:]\s*(.*?)[\s,;\"]*$", line) for line in preamble)
    return {key(pair[1]): pair[2] for pair in pairs if pair}


def _number(path: Path, text: str) -> float:
    try:
        return parse_number(text, mark="," if "," in text else ".")
    except ValueError:
        raise InputError(f"{path.name} has “{text[:40]}” in its header, where a number belongs.") from None


def _from_vcf(columns: Columns) -> Columns:
    """A VCF whose INFO gives each WEIGHT, of ALT unless it says REF_IS_EFFECT_ALLELE."""
    table, arrays = columns.table, dict(columns.arrays)
    info = table.texts(table.require("INFO"))
    if not any("WEIGHT=" in text for text in info):
        raise InputError(f"{table.name} is a VCF with no WEIGHT in its INFO: it is not a scoring file.")
    for name, field in (("weight", "WEIGHT"), ("frequency", "POP_AF")):
        found = (re.search(rf"(?:^|;){field}=([^;]+)", text) for text in info)
        arrays[name] = np.array([_number(Path(table.name), m[1]) if m else np.nan for m in found])
    arrays["effect"] = np.where(["REF_IS_EFFECT_ALLELE" in t for t in info], arrays["ref"], arrays["alt"])
    return Columns(table, arrays, columns.words, columns.notes)


def _refuse_what_cannot_be_scored(columns: Columns, effect: NDArray[np.uint64]) -> None:
    def spelled(row: int) -> str:
        code = int(effect[row])
        if code == ord("P") and "name" in columns.arrays:  # "Present": the ID names the haplotype.
            code = int(columns.arrays["name"][row])
        return columns.words.get(code) or code.to_bytes(8, "little").strip(b"\0").decode(errors="replace")

    kinds = {text: columns.arrays[flag] != 0 for flag, text in _UNSCORABLE.items() if flag in columns.arrays}
    if found := [text for text, rows in kinds.items() if rows.any()]:
        rows = np.flatnonzero(np.any(list(kinds.values()), axis=0))
        raise InputError(
            f"{columns.table.name} has {' and '.join(found)} in {len(rows):,} of its rows, such as "
            f"“{spelled(rows[0])}”, which cannot be scored from genotypes at single sites. Without them it "
            "would be another score: choose one made of SNPs and indels."
        )
    odd = np.flatnonzero((effect != 65) & (effect != 67) & (effect != 71) & (effect != 84))
    for row in odd[np.unique(effect[odd], return_index=True)[1]]:
        if not effect[row]:
            raise InputError(f"{columns.row(row)} has no effect allele. Give it one, or remove the row.")
        if not re.fullmatch(r"[ACGTN]+|[ID*-]|<.*>", spelled(row).upper()):
            raise InputError(
                f"{columns.row(row)}: the effect allele “{spelled(row)[:40]}” is not written in A, C, G and T. "
                "Haplotypes, HLA types and the like cannot be scored."
            )


def _places(
    columns: Columns, head: Mapping[str, str], names: NDArray[np.uint64], canrisk: bool
) -> tuple[NDArray[np.int64], Build | None]:
    """A harmonised file's own positions are never mixed with its authors', which may be of another build."""
    arrays, table = columns.arrays, columns.table
    prefix = "hm_" if "hm_position" in arrays else ""
    stated = [head.get(name, "") for name in ("genomebuild", "originalgenomebuild", "build")]
    text = (head.get("hmposbuild") or table.name) if prefix else next(filter(None, stated), "")
    chrom, position = arrays.get(f"{prefix}chrom"), arrays.get(f"{prefix}position")
    if (chrom is None or position is None) and table.lines and "name" in arrays:
        ids = table.texts(next((c for c in table.columns if word_code(table.cells[c][0]) == names[0]), None))
        found = [re.match(r"(\w+?)[:_](\d+)\b", each.replace("_", ":")) for each in ids]
        chrom = np.array([chromosome_number(m[1]) if m else 0 for m in found])
        position = np.array([float(m[2]) if m else np.nan for m in found])
    locus = np.zeros(len(names), np.int64)
    if chrom is not None and position is not None:
        placed = (chrom > 0) & (position > 0) & (position < 2**29)
        np.left_shift(chrom, 32, out=locus, where=placed)
        np.add(locus, position, out=locus, where=placed, casting="unsafe")
        locus[chrom < 0] = -1
    if not (locus > 0).any():
        if not names.any():
            cause = "harmonising it found none" if prefix else "add rsID, or chr_name and chr_position"
            raise InputError(f"{table.name} gives no position and no rsID for any variant: {cause}.")
        return locus, None
    if re.search(r"hg1[678]|(ncbi|grch|build) ?3[456]|t2t|chm13", text, re.IGNORECASE):
        raise InputError(f"{table.name} is on the build {text}. Use its file harmonised to GRCh37 or GRCh38.")
    build = build_from_text(re.sub(r"^(3[78])$", r"grch\1", text) or " ".join((table.name, *table.preamble)))
    return locus, build or ("GRCh37" if canrisk and "alpha" in " ".join(table.preamble) else None)


def _weights(columns: Columns, head: Mapping[str, str]) -> tuple[Floats, Floats | None, list[str]]:
    arrays, notes = columns.arrays, []
    dosages = [arrays[name] for name in ("dosage_0", "dosage_1", "dosage_2") if name in arrays]
    weight = arrays.get("weight", arrays.get("ratio"))
    if weight is None and len(dosages) < 3:
        columns.table.require("effect_weight")
    weight = np.full(len(dosages[0]), np.nan) if weight is None else weight
    ratios = "weight" not in arrays or key(head.get("weighttype", "")) in _RATIOS
    ratios = ratios or bool(np.isin(arrays.get("weight_type", 0), word_codes(_RATIOS)).all())
    if "weight" in arrays and ratios:
        # Some of the Catalog's files say OR and hold logarithms, which no ratio's sign or size could be.
        logged = "ratio" in arrays and np.allclose(np.exp(weight), arrays["ratio"], rtol=0.02, equal_nan=True)
        if logged or (weight <= 0).any() or np.median(weight) < 0.5:
            ratios = False
            notes.append("The file calls its weights ratios, but they are logarithms already.")
    if ratios and not np.isnan(weight).all():
        if (bad := np.flatnonzero(weight <= 0)).size:
            raise InputError(f"{columns.row(bad[0])}: an odds ratio must be above 0.")
        weight = np.log(weight)
        notes.append("The file gives odds or hazard ratios; their natural logarithms are the weights.")
    by_dosage = None
    dominant, recessive = (arrays.get(flag, np.zeros(1)) != 0 for flag in ("dominant", "recessive"))
    if (both := np.flatnonzero(dominant & recessive)).size:
        raise InputError(f"{columns.row(both[0])} is marked both dominant and recessive.")
    if len(dosages) == 3 or dominant.any() or recessive.any():
        by_dosage = np.stack([0 * weight, weight * ~recessive, weight * (2 - (dominant | recessive))], axis=1)
        if len(dosages) == 3:
            given = np.stack(dosages, axis=1)
            by_dosage = np.where(np.isnan(given).all(axis=1, keepdims=True), by_dosage, given)
        weight = (by_dosage[:, 2] - by_dosage[:, 0]) / 2 + 0 * by_dosage[:, 1]
    if (bad := np.flatnonzero(~np.isfinite(weight))).size:
        raise InputError(f"{columns.row(bad[0])} has no weight. Give it one, or remove the row.")
    return weight, by_dosage, notes


def _frequencies(columns: Columns, count: int) -> tuple[Floats, dict[str, Floats]]:
    found = {name: values for name, values in columns.arrays.items() if name.startswith("frequency")}
    for values in found.values():
        if (bad := np.flatnonzero((values < 0) | (values > 1))).size:
            raise InputError(f"{columns.row(bad[0])}: an allele frequency must lie between 0 and 1.")
    by_population = {population_name(name[10:]): values for name, values in found.items() if name[10:]}
    unknown = np.broadcast_to(np.nan, count)
    return found.get("frequency", by_population.get("European", unknown)), by_population


def _references(path: Path, preamble: Sequence[str], head: Mapping[str, str]) -> tuple[Reference, ...]:
    def listed(*names: str) -> list[str]:
        """Ours are ``#reference_sd=0.3|0.2``; CanRisk's ``sd = 0.3``, or ``0.3,0.2 #sd``."""
        tagged = (re.fullmatch(rf"#?(.+?)\s*#{names[-1]}\W*", line.strip()) for line in preamble)
        old = next((re.split(r"[,;\t]", match[1].strip(',;\t"')) for match in tagged if match), [])
        return next((head[name].split("|") for name in names if name in head), old)

    means, sds = listed("referencemean", "mean"), listed("referencesd", "sd")
    populations = listed("referencepopulation", "ethnicities") or [GENERAL]
    ratios = listed("oddsratiopersd") or [""] * len(means)
    if not means and not sds:
        return ()
    if (
        not len(means) == len(sds) == len(populations) == len(ratios)
        or min(_number(path, s) for s in sds) <= 0
    ):
        raise InputError(f"{path.name} must give one mean and one SD above 0 for each population.")
    sources = head.get("referencesource", "the scoring file").split("|")
    if len(sources) != len(means):
        sources = [sources[0]] * len(means)
    return tuple(
        Reference(
            population=population_name(population),
            mean=_number(path, mean),
            sd=_number(path, sd),
            odds_ratio=_number(path, ratio) if ratio else None,
            source=source,
        )
        for population, mean, sd, ratio, source in zip(populations, means, sds, ratios, sources, strict=True)
    )


def catalog_text(score: Score) -> str:
    """The score in the PGS Catalog's format 2, with its reference means and SDs in the header."""
    info, references = score.info, [each for each in score.info.references if not each.slopes]
    head: dict[str, Any] = {
        "format_version": "2.0",
        "pgs_id": info.id,
        "trait_reported": info.trait,
        "genome_build": info.build or "NR",
        "variants_number": len(score),
        "weight_type": "beta",
        "citation": info.citation,
        "reference_population": "|".join(each.population.replace("|", "/") for each in references),
        "reference_mean": "|".join(repr(each.mean) for each in references),
        "reference_sd": "|".join(repr(each.sd) for each in references),
        "odds_ratio_per_sd": "|".join(str(each.odds_ratio or "") for each in references),
        "reference_source": "|".join(each.source.replace("|", "/") for each in references),
        **{f"hazard_ratio_per_sd_{gene}": ratio for gene, ratio in info.hazard_ratios.items()},
    }

    def numbers(values: Floats) -> list[str]:
        return ["" if value != value else f"{value:.12g}" for value in values.tolist()]

    placed = np.maximum(score.locus, 0)
    columns = {
        "rsID": score.spelled(score.name),
        "chr_name": np.array(["", *CHROMOSOMES])[placed >> 32].tolist(),
        "chr_position": [str(position or "") for position in (placed & 0xFFFFFFFF).tolist()],
        "effect_allele": score.spelled(score.effect),
        "other_allele": score.spelled(score.other),
    }
    if score.reference is not None:
        columns["ref_allele"] = score.spelled(score.reference)
    if score.by_dosage is None:
        columns["effect_weight"] = numbers(score.weight)
    else:
        columns |= {f"dosage_{copies}_weight": numbers(score.by_dosage[:, copies]) for copies in range(3)}
    columns["allelefrequency_effect"] = numbers(score.frequency)
    for population, values in score.frequencies.items():
        columns[f"allelefrequency_effect_{population.replace(' ', '_')}"] = numbers(values)
    columns = {name: cells for name, cells in columns.items() if any(cells) or name == "effect_weight"}
    lines = ["###PGS CATALOG SCORING FILE"]
    lines += [
        f"#{name}={' '.join(str(value).split())}" for name, value in head.items() if str(value).strip("|")
    ]
    lines += ["\t".join(columns), *map("\t".join, zip(*columns.values(), strict=True))]
    return "\n".join(lines) + "\n"


def write_score(path: Path | str, score: Score) -> None:
    """Gzipped if the name ends in .gz."""
    text = catalog_text(score).encode()
    save_bytes(path, igzip.compress(text, mtime=0) if str(path).endswith(".gz") else text)
