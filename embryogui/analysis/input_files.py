"""Recording an input file: what it holds, and its checksum."""

from __future__ import annotations

import argparse
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from embryogui.analysis.contract import CaseView, MemoryLibrary, keep_str_markers
from embryogui.analysis.hooks import Contents
from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import REFERENCE_KIND, DataFile
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import Stated, UnclearColumns

_INDEXES = (".tbi", ".csi", ".bai", ".crai", ".idx", ".fai", ".gzi", ".md5")
CHOOSE_AGAIN = "Choose the reference genome again under Laboratory, Settings and policy."
# For each list of headings, how the user matched them.
Answers = Mapping[tuple[str, ...], Stated]


class Unrecognised(InputError):
    pass


def identify(path: Path | str, registry: Registry | None = None, stated: Stated | None = None) -> DataFile:
    """Look inside a file, without its checksum. Plugins are asked about what the core cannot read.

    A table whose headings are not known raises UnclearColumns, which ``stated`` answers.
    """
    from embryogui.formats.inspection import inspect
    from embryogui.formats.strs.markers import is_marker_table

    path, stated = Path(path).absolute(), stated or {}
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file.")
    if summary := inspect(path, stated):
        contents = Contents(summary.kind, summary.samples, summary.build, summary.left_out)
        return data_file(path, contents, stated).replace(str_names=summary.str_names)
    if is_marker_table(path):
        raise Unrecognised(
            f"{path.name} is a table of STR markers, which the project keeps for all its cases. "
            "Import it under Laboratory, STR markers.",
            "Give it with --markers.",
        )
    for plugin in registry.names if registry else ():
        if registry and (contents := registry.call(plugin, "inspect_file", path=path, stated=stated)):
            return data_file(path, contents, stated)
    raise Unrecognised(
        f"{path.name} is not a kind of file that can be analysed. "
        "Add VCF, BCF, BAM or CRAM files, SNP array exports, tables of STR alleles, or tables of bin counts."
    )


def data_file(path: Path, contents: Contents, stated: Stated | None = None) -> DataFile:
    return DataFile(
        path=str(path.absolute()),
        kind=contents.kind,
        samples=contents.samples,
        build=contents.build,
        columns=tuple(stated.items()) if stated else (),
        left_out=contents.left_out,
    )


def with_checksum(file: DataFile, progress: Progress | None = None) -> DataFile:
    """The record as the file now is. It is read again only where its size or its time has changed."""
    path, digest = Path(file.path), hashlib.sha256()
    try:
        status = path.stat()
        if file.sha256 and (status.st_size, status.st_mtime_ns) == (file.size, file.modified_ns):
            return file
        with path.open("rb") as stream:
            while block := stream.read(1 << 22):
                digest.update(block)
                if progress:
                    progress.step(min(1.0, stream.tell() / max(status.st_size, 1)))
    except OSError as error:
        remedy = "If it has moved, use Locate under Family and samples."
        if file.kind == REFERENCE_KIND:
            remedy = CHOOSE_AGAIN
        raise InputError(f"{file.name} cannot be read at {file.path}: {error.strerror}. {remedy}") from None
    return file.replace(sha256=digest.hexdigest(), size=status.st_size, modified_ns=status.st_mtime_ns)


def named_reference(path: Path | str | None) -> DataFile | None:
    """The FASTA file that a command's option names, if any. It is checked when it is read."""
    return DataFile(path=str(Path(path).absolute()), kind=REFERENCE_KIND) if path else None


def markers_option(parser: argparse.ArgumentParser) -> None:
    """Adds ``--markers``, for ``with_marker_table``."""
    parser.add_argument(
        "--markers", type=Path, metavar="TABLE", help="where the STRs lie: marker, chrom, position and unit"
    )


def with_marker_table(case: Case, path: Path | None, stated: Stated) -> tuple[CaseView, list[str]]:
    """A command's case as if its project had that table of STR markers, and what of the table is not used."""
    from embryogui.formats.strs.markers import read_markers

    library = MemoryLibrary()
    if path is None:
        return CaseView(case, library=library), []
    if not any(file.kind == "str" for file in case.files):
        return CaseView(case, library=library), [f"{path.name}, as no file holds STR alleles."]
    build = case.build or next((file.build for file in case.files if file.build), None)
    markers, left_out = read_markers(path, build, stated)
    keep_str_markers(library, markers)
    if build is None and len(builds := {marker.build for marker in markers}) == 1:
        case = case.replace(build=builds.pop())
    return CaseView(case, library=library), list(left_out)


def record_reference(path: Path, progress: Progress) -> DataFile:
    """A FASTA file with its build and its checksum. Anything but a whole human genome is refused."""
    from embryogui.formats.fasta import open_fasta

    fasta = open_fasta(path, None, progress.part(0, 0.5))
    build = fasta.build
    if build is None:
        raise InputError(f"{path.name} is neither GRCh37 nor GRCh38, by the lengths of its chromosomes.")
    fasta.require_whole(build, CHROMOSOMES[:23])
    file = DataFile(id=build, path=str(path.absolute()), kind=REFERENCE_KIND, build=build)
    return with_checksum(file, progress.part(0.5, 1))


def record_files(
    paths: Sequence[Path],
    registry: Registry,
    known: Sequence[DataFile],
    progress: Progress,
    answers: Answers | None = None,
) -> tuple[list[DataFile], list[Path]]:
    """Identify files and take their checksums. One whose content the case already has keeps its id.

    A folder stands for the files in it, and indexes are passed over, as they are found beside their files.
    Files of no known kind, such as a sample sheet, are returned apart, unless there is nothing else.
    A table that ``answers`` do not settle raises UnclearColumns, unless it only lay in a folder beside data files.
    """
    listed = [inner for path in paths for inner in (sorted(path.iterdir()) if path.is_dir() else [path])]
    wanted = [path for path in listed if not path.is_dir() and path.suffix.lower() not in _INDEXES]
    if not wanted:
        raise InputError(
            "There is no data file among these. Add the file itself; its index is found beside it."
        )
    files: dict[str, DataFile] = {}
    others: dict[Path, InputError] = {}
    for index, path in enumerate(wanted):
        part = progress.part(index / len(wanted), (index + 1) / len(wanted))
        part.step(0, path.name)
        try:
            file = with_checksum(_as_answered(path, registry, answers or {}), part)
        except (Unrecognised, UnclearColumns) as error:
            if isinstance(error, UnclearColumns) and path in paths:
                raise
            others[path] = error
            continue
        same = (each.id for each in known if (each.sha256, each.samples) == (file.sha256, file.samples))
        file = file.replace(id=next(same, file.id))
        files[file.id] = file
    if not files:
        raise next(
            (error for error in others.values() if isinstance(error, UnclearColumns)), others[wanted[0]]
        )
    return list(files.values()), list(others)


def _as_answered(path: Path, registry: Registry, answers: Answers) -> DataFile:
    try:
        return identify(path, registry)
    except UnclearColumns as question:
        if (stated := answers.get(tuple(question.table.columns))) is None:
            raise
        return identify(path, registry, stated)
