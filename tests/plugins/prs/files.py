"""Small scoring files and VCFs, written out as text."""

HEAD = "chr_name chr_position effect_allele other_allele effect_weight"


def score_file(folder, rows, head=HEAD, name="score", top=("#genome_build=GRCh37",)):
    path = folder / f"{name}.txt"
    path.write_text("\n".join([*top, *(line.replace(" ", "\t") for line in (head, *rows))]) + "\n")
    return path


def vcf_file(folder, records, samples="A B", name="calls"):
    """A record is ``chrom position ID REF ALT FILTER INFO FORMAT calls…``."""
    lines = ["##fileformat=VCFv4.2", "##contig=<ID=1,length=249250621>"]
    lines.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
    lines.append("\t".join(f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}".split()))
    lines += ["\t".join([*cells[:5], ".", *cells[5:]]) for cells in map(str.split, records)]
    (path := folder / f"{name}.vcf").write_text("\n".join(lines) + "\n")
    return path
