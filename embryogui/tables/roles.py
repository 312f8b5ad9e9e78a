"""Which column plays which role: guessed from the headings, or stated by the user."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from embryogui.errors import InputError
from embryogui.tables.cells import key
from embryogui.tables.headings import heading_keys, remarks_in
from embryogui.tables.table import Table

# A heading for each role that the user has stated; an empty one says that the table lacks the role.
Stated = Mapping[str, str]
_HARMLESS = r"|id|name|code|n|no\.?|number|count|optional|required|if known"


class Role(NamedTuple):
    """``title`` is shown in the window. ``headings`` are what the column goes by, the likeliest first.

    ``remarks`` is a pattern for what may stand in brackets after a heading, and leave its meaning as it is.
    """

    title: str
    headings: Sequence[str] = ()
    remarks: str = ""

    def allows(self, heading: str) -> bool:
        """Another name for the role is harmless too, as in ``Weight (beta)``."""
        names = {key(name) for name in self.headings} - {""}
        return key(heading) in names or all(
            key(remark) in names
            or remark in remarks_in(self.title)
            or re.fullmatch(f"{self.remarks}|{_HARMLESS}", remark)
            for remark in remarks_in(heading)
        )


class UnclearColumns(InputError):
    """The user must say which column plays the role ``asked``. ``found`` has the guesses.

    The window answers this with the column-matching step, and the command line by naming ``--column``.
    """

    def __init__(
        self, problem: str, table: Table, roles: Mapping[str, Role], found: Mapping[str, str], asked: str
    ) -> None:
        super().__init__(problem)
        self.table, self.roles, self.found, self.asked = table, roles, found, asked
        self.on_command_line = f"Say which column it is with --column {asked}=HEADING."


def expected(roles: Mapping[str, Role], stated: Stated | None = None) -> list[str]:
    """The headings by which ``read_table`` finds the header."""
    given = [heading for role, heading in (stated or {}).items() if role in roles and heading]
    return [*given, *(heading for role in roles.values() for heading in role.headings)]


def guess_roles(
    table: Table, roles: Mapping[str, Role], stated: Stated | None = None
) -> tuple[dict[str, str], dict[str, str]]:
    """The column of each role that has a clear one, and what to ask about each role that is in doubt.

    Stated roles that are not among ``roles`` are for another of the command's tables.
    """
    own = {role: heading for role, heading in (stated or {}).items() if role in roles}
    given = {
        role: heading if heading in table.cells else table.require(heading)
        for role, heading in own.items()
        if heading
    }
    free = {column: heading_keys(column) for column in table.columns if column not in given.values()}
    found, doubts, unclear = {}, {}, {}
    for name, role in roles.items():
        if name in own:
            continue
        keys = set(map(key, role.headings))
        named = [column for column in free if free[column] & keys]
        clear = {column: table.cells[column] for column in named if role.allows(column)}
        try:
            if column := replace(table, cells=clear).find(*role.headings):
                found[name] = column
            else:
                unclear[name] = named
        except InputError as clash:
            doubts[name] = f"{clash} Or choose the one for “{role.title}”."
    for name, named in unclear.items():
        if listed := " or ".join(f"“{column}”" for column in named if column not in found.values()):
            doubts[name] = (
                f"{table.name}: the words in brackets may change the meaning of {listed}. "
                f"Choose it for “{roles[name].title}” only if they do not."
            )
    return found | given, doubts


def find_columns(table: Table, roles: Mapping[str, Role], stated: Stated | None = None) -> dict[str, str]:
    """The column of each role that has one, or UnclearColumns if a heading leaves a doubt."""
    found, doubts = guess_roles(table, roles, stated)
    ask_about(table, roles, found, doubts)
    return found


def ask_about(
    table: Table, roles: Mapping[str, Role], found: Mapping[str, str], doubts: Mapping[str, str]
) -> None:
    """All doubts make one question, with no guess for their roles, since its answer settles every role."""
    if doubts:
        found = {role: column for role, column in found.items() if role not in doubts}
        question = UnclearColumns(
            " ".join(filter(None, doubts.values())), table, roles, found, next(iter(doubts))
        )
        options = " or ".join(f"--column {role}=HEADING" for role in doubts)
        question.on_command_line = f"Say which column it is with {options}. With no HEADING, none is read."
        raise question


def require_roles(
    table: Table, roles: Mapping[str, Role], found: Mapping[str, str], *needed: str | Sequence[str]
) -> None:
    """Each of ``needed`` is a role, or several of which one will do."""
    for each in needed:
        either = [each] if isinstance(each, str) else each
        if not any(role in found for role in either):
            role = roles[either[0]]
            name = role.headings[0] if role.headings else role.title
            problem = f"{table.name} needs a column called “{name}”. {table.described()}"
            if any(heading_keys(column) & set(map(key, role.headings)) for column in table.columns):
                problem = f"{table.name}: choose the column for “{role.title}”."
            raise UnclearColumns(problem, table, roles, found, either[0])


def column_option(parser: argparse.ArgumentParser, roles: Iterable[str]) -> None:
    """Adds ``--column``. ``dict(options.column)`` is then what was stated."""
    known = {key(role): role for role in roles}
    listed = ", ".join(known.values())

    def stated(text: str) -> tuple[str, str]:
        role, sign, heading = text.partition("=")
        if not sign or key(role) not in known:
            raise argparse.ArgumentTypeError(
                f"write --column as ROLE=HEADING, with one of these roles: {listed}"
            )
        return known[key(role)], heading.strip()

    parser.add_argument(
        "--column",
        type=stated,
        action="append",
        default=[],
        metavar="ROLE=HEADING",
        help=f"for a table with other headings; the roles are {listed}",
    )
