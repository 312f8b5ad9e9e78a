"""Simulated counts as programs write them."""

import numpy as np
import pandas as pd
import pytest

from embryogui.case import Case
from embryogui.depth.files.counts import read_counts
from embryogui.errors import InputError
from embryogui.genome import LENGTHS
from embryogui_plugins.aneuploidy.files.count_files import inspect_counts

SAMPLES = ["E1", "E2", "E3", "E4"]
WIDTH = 2_000_000
GERMAN = {"chrom": "Kontig", "start": "Von", "end": "Bis"}


@pytest.fixture
def bins():
    """E1 has trisomy 21."""
    places = [
        (name, at, at + WIDTH) for name, size in LENGTHS["GRCh38"].items() for at in range(0, size, WIDTH)
    ]
    table = pd.DataFrame(places, columns=["chrom", "start", "end"])
    random = np.random.default_rng(1)
    for name in SAMPLES:
        copies = np.where(table.chrom == "Y", 0, 2 + (table.chrom == "21") * (name == "E1"))
        table[name] = random.poisson(500 * copies)
    return table


def saved(table, path, **options):
    table.to_csv(path, **{"sep": "\t", "index": False} | options)
    return path


@pytest.mark.parametrize("style", [{}, {"float_format": "%.3f"}, {"float_format": "%.3f", "decimal": ","}])
@pytest.mark.parametrize(
    "change",
    [
        lambda x: np.log2(x + 1).round(3),
        lambda x: np.log10(x + 1).round(3),
        lambda x: np.log2(x + 1).round(),
        lambda x: np.log2((x + 1) / 1000).round(3),
        lambda x: (x / 1000).round(3),
        lambda x: (x / 500).round(),
        lambda x: (x / 1000).round(),
        lambda x: (x / 10.01).round(3),
        np.sqrt,
    ],
)
def test_logarithms_ratios_and_copy_numbers_are_never_counts(bins, tmp_path, change, style):
    bins = bins[bins.chrom != "Y"].copy()
    bins[SAMPLES] = change(bins[SAMPLES])
    with pytest.raises(InputError, match=r"ratios|decimal comma"):
        read_counts(saved(bins, tmp_path / "bins.tsv", **style))


def test_one_column_of_ratios_among_counts_is_refused(bins, tmp_path):
    with pytest.raises(InputError, match="column “copy”"):
        read_counts(saved(bins.assign(copy=bins.E1 / 501), tmp_path / "bins.tsv"))


@pytest.mark.parametrize("mean", [0.02, 0.3, 0.7, 1, 2, 10])
@pytest.mark.parametrize("correction", [1, 1.013])
def test_a_tube_with_few_reads_does_not_stop_the_table(bins, tmp_path, mean, correction):
    bins["E4"] = np.random.default_rng(2).poisson(mean, len(bins))
    bins[SAMPLES] *= correction
    assert read_counts(saved(bins, tmp_path / "bins.tsv")).reads[3].sum() == pytest.approx(bins.E4.sum())


@pytest.mark.parametrize("mark", ".,")
def test_counts_with_thousands_separators_are_counts(bins, tmp_path, mark):
    written = bins.assign(**{name: [f"{x:,}".replace(",", mark) for x in bins[name]] for name in SAMPLES})
    assert np.array_equal(read_counts(saved(written, tmp_path / "bins.tsv")).reads, bins[SAMPLES].T)


def test_dragen_ichorcna_and_deeptools_give_the_same_counts(bins, tmp_path):
    one = bins[["chrom", "start", "end", "E1"]]
    dragen = one.rename(columns={"chrom": "contig", "end": "stop"}).assign(improper_pairs=one.E1 // 100)
    dragen.insert(3, "name", "target-wgs")
    (tmp_path / "E1.target.counts").write_text("#TARGET COUNTS FILE\n" + dragen.to_csv(sep="\t", index=False))
    (tmp_path / "E1.wig").write_text(
        "".join(
            f"fixedStep chrom=chr{name} start=1 step={WIDTH} span={WIDTH}\n"
            + "".join(f"{x}\n" for x in part.E1)
            for name, part in one.groupby("chrom", sort=False)
        )
    )
    saved(one, tmp_path / "raw.tab", header=["#'chr'", "'start'", "'end'", "'E1'"])
    for name in ("E1.target.counts", "E1.wig", "raw.tab"):
        counts = read_counts(tmp_path / name)
        assert counts.samples == inspect_counts(tmp_path / name).samples == ("E1",)
        assert np.array_equal([counts.start, counts.end, counts.reads[0]], one[["start", "end", "E1"]].T)


def test_a_table_with_no_header_is_read_by_its_columns_numbers(cli, bins, tmp_path):
    path = saved(bins, tmp_path / "E1.bed", header=False)
    refusal = cli("aneuploidy", "--counts", path).err
    assert "no header row" in refusal and "--column chrom=" in refusal
    counts = read_counts(path, stated={"chrom": "1", "start": "2", "end": "3", "count": "4"})
    assert counts.samples == ("E1",) and np.array_equal(counts.reads[0], bins.E1)


def test_one_option_serves_the_counts_and_the_sample_sheet(cli, bins, tmp_path):
    bins.loc[len(bins)] = ["chrM", 0, 16_000, 9, 9, 9, 9]
    path = saved(bins.rename(columns=GERMAN), tmp_path / "bins.tsv")
    (sheet := tmp_path / "sheet.csv").write_text("Probe,Art\nE1,embryo\nE2,embryo\nE3 failed to amplify\n")
    stated = [
        f"--column={role}={name}" for role, name in (GERMAN | {"sample": "Probe", "role": "Art"}).items()
    ]
    found = cli("aneuploidy", "--counts", path, "--samples", sheet, *stated, "--json").json
    assert [each["status"] for each in found["samples"].values()] == ["aneuploid", "euploid"]
    assert all(
        words in " ".join(found["not_used"]) for words in ("E3 failed to amplify", "not on chromosomes")
    )


def test_the_columns_are_matched_in_the_window_and_kept_for_the_analysis(workstation, bins, tmp_path):
    tab = workstation.start(Case.for_couple("A-1"), ["aneuploidy"]).tab("PGT-A")
    workstation.choose(saved(bins.rename(columns=GERMAN), tmp_path / "bins.tsv"))
    workstation.click("Add files…", tab)
    workstation.click("Use these columns")
    assert "needs a column called “chrom”" in workstation.texts(workstation.dialog)
    for role, heading in GERMAN.items():
        workstation.pick(workstation.dialog.choices[role], heading)
    workstation.click("Use these columns")
    workstation.click("Confirm")
    (file,) = workstation.case.files
    assert list(file.samples) == SAMPLES
    workstation.click("Run", workstation.tab("PGT-A"))
    workstation.settle()
    statuses = sorted(each.karyotype.status for each in tab.host.stored("aneuploidy")[1].embryos)
    assert statuses == ["aneuploid", "euploid", "euploid", "euploid"]


@pytest.mark.parametrize("digits", [0, 3])
@pytest.mark.parametrize("spread", [0, 0.05])
def test_counts_per_million_are_refused(bins, tmp_path, digits, spread):
    random = np.random.default_rng(3)
    few = random.poisson(50, (len(bins), 4)) * random.normal(1, spread, (len(bins), 1))
    bins[SAMPLES] = (few / few.sum(axis=0) * 1e6).round(digits)
    with pytest.raises(InputError, match="per million"):
        read_counts(saved(bins, tmp_path / "bins.tsv"))


def test_counts_scaled_to_any_total_are_refused_but_downsampled_ones_are_not(bins, tmp_path):
    bins[SAMPLES] = np.random.default_rng(3).multinomial(10**6, np.full(len(bins), 1 / len(bins)), 4).T
    assert read_counts(saved(bins, tmp_path / "bins.tsv")).reads.sum() == 4e6
    with pytest.raises(InputError, match="scaled"):
        read_counts(saved(bins.assign(E1=bins.E1 // 10 * 7.3), tmp_path / "bins.tsv"))


@pytest.mark.parametrize("name", ["MAP", "TO", "ID", "GC"])
@pytest.mark.parametrize("thinned", [1, 100])
def test_a_sample_may_be_called_like_a_role(bins, tmp_path, name, thinned):
    bins["E4"] = np.random.default_rng(4).binomial(bins.E4, 1 / thinned)
    counts = read_counts(saved(bins.rename(columns={"E4": name}), tmp_path / "bins.tsv"))
    assert counts.samples == (*SAMPLES[:3], name) and (counts.mappability == 1).all()


def test_annotations_with_those_names_keep_their_roles(bins, tmp_path):
    share = np.linspace(0.4, 0.6, len(bins))
    table = bins.rename(columns={"end": "to", "start": "Start (bp)"})
    table = table.assign(map=share, id=table.index, residual=share - 0.5, **{"GC (%)": 100 * share})
    counts = inspect_counts(path := saved(table, tmp_path / "bins.tsv")) and read_counts(path)
    assert list(counts.samples) == SAMPLES and np.allclose([counts.mappability, counts.gc], share)
    with pytest.raises(InputError, match=r"brackets.*Start \(cM\)"):
        read_counts(saved(bins.rename(columns={"start": "Start (cM)"}), path))


def test_positions_in_kb_and_mb_are_converted_and_summaries_are_no_samples(bins, tmp_path):
    plain = read_counts(saved(bins, tmp_path / "plain.tsv"))
    table = bins.assign(start=bins.start / 1e3, end=bins.end / 1e6, Total=bins[SAMPLES].sum(axis=1))
    table = table.assign(Mean=table.Total / 4, n_bases=2_000_000, **{"GC-Gehalt": 41.5}).rename(
        columns={"start": "Start (kb)", "end": "End [Mb]"}
    )
    counts = read_counts(path := saved(table, tmp_path / "bins.tsv"))
    assert list(counts.samples) == SAMPLES and counts.same_bins(plain)
    assert inspect_counts(path).left_out and not inspect_counts(tmp_path / "plain.tsv").left_out


@pytest.mark.parametrize("level", [np.mean, np.median])
def test_corrected_counts_that_were_brought_to_one_level_are_refused(bins, tmp_path, level):
    corrected = bins[SAMPLES].mul(np.linspace(0.95, 1.05, len(bins)), axis=0)
    assert read_counts(saved(bins.assign(**corrected), tmp_path / "bins.tsv")).reads.size
    with pytest.raises(InputError, match="scaled counts"):
        read_counts(saved(bins.assign(**(700 * corrected / corrected.apply(level))), tmp_path / "bins.tsv"))


def test_a_long_table_that_lists_no_bins_is_not_taken_for_counts(tmp_path):
    rows = [f"S{number},{number % 22 + 1},{number * 7}" for number in range(500)]
    (path := tmp_path / "list.csv").write_text("\n".join(["tube,embryo,reads", *rows]))
    assert inspect_counts(path) is None


def test_the_sheet_with_raw_counts_is_read_unless_there_are_two(bins, tmp_path):
    def book(**sheets):
        with pd.ExcelWriter(tmp_path / "bins.xlsx", engine="xlsxwriter") as writer:
            for title, table in sheets.items():
                table.to_excel(writer, sheet_name=title, index=False)
        return tmp_path / "bins.xlsx"

    logs = bins.assign(**{name: np.log2(bins[name] + 1) for name in SAMPLES})
    path = book(Bins=bins.drop(columns=SAMPLES).assign(gc=0.4), Log2=logs, Raw=bins)
    assert np.array_equal(read_counts(path).reads, bins[SAMPLES].T)
    with pytest.raises(InputError, match="“First”, “Second”"):
        inspect_counts(book(First=bins, Second=bins.assign(E1=bins.E2)))


def test_gatks_long_header_and_rs_named_rows_are_read(bins, tmp_path):
    header = "@HD\tVN:1.6\n" + "".join(f"@SQ\tSN:c{n}\tLN:9\tUR:{'x' * 150}\n" for n in range(3366))
    (gatk := tmp_path / "gatk.tsv").write_text(header + bins.to_csv(sep="\t", index=False))
    bins.index = [f"{row.chrom}:{row.start}-{row.end}" for row in bins.itertuples()]
    for path in (gatk, saved(bins, tmp_path / "r.tsv", index=True, index_label=False)):
        assert list(inspect_counts(path).samples) == SAMPLES


def test_the_refusal_of_depths_says_what_to_give_instead(bins, tmp_path):
    bins[SAMPLES] *= 75 / WIDTH
    with pytest.raises(InputError, match="BAM files instead: CNVkit and mosdepth"):
        read_counts(saved(bins, tmp_path / "bins.tsv"))


def test_further_columns_of_positions_are_no_samples(bins, tmp_path):
    table = bins.assign(middle=(bins.start + bins.end) // 2, start_hg38=bins.start + 5000)
    assert list(read_counts(path := saved(table, tmp_path / "bins.tsv")).samples) == SAMPLES
    assert inspect_counts(path).left_out


@pytest.mark.parametrize("heading", ["start_kb", "Start (in kb)", "Start (kb, hg19)", "Anfang kb"])
def test_a_chosen_column_is_read_in_the_unit_that_its_heading_names(bins, tmp_path, heading):
    table = bins.assign(start=bins.start // 1000).rename(columns={"start": heading})
    counts = read_counts(saved(table, tmp_path / "kb.tsv"), stated={"start": heading})
    assert counts.same_bins(read_counts(saved(bins, tmp_path / "plain.tsv")))


def test_a_plink_sets_list_of_variants_is_not_taken_for_counts(bins, tmp_path):
    rows = [f"{chrom}\t.\t0\t{end}\tA\tG\n" for chrom, end in zip(bins.chrom, bins.end, strict=True)]
    (path := tmp_path / "set.bim").write_text("".join(rows))
    assert inspect_counts(path) is None
