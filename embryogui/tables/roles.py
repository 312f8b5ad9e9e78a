"""Which column plays which role: guessed from the headings, or stated by the user."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from embryogui.errors import InputError
from embryogui.tables.cells import key
from embryogui.tables.table import Table

# A heading for each role that the user has stated; an empty one says that the table lacks the role.
Stated = Mapping[str, str]


class Role(NamedTuple):
    """``title`` is shown in the window. ``headings`` are what the column goes by, the likeliest first."""

    title: str
    headings: Sequence[str] = ()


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


def find_columns(
    table: Table,
    roles: Mapping[str, Role],
    stated: Stated | None = None,
    guesses: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The column of each role that has one. ``guesses`` replace those from the roles' headings.

    Stated roles that are not among ``roles`` are for another of the command's tables.
    """
    own = {role: heading for role, heading in (stated or {}).items() if role in roles}
    given = {
        role: heading if heading in table.cells else table.require(heading)
        for role, heading in own.items()
        if heading
    }
    if guesses is None:
        found = {role: table.find(*roles[role].headings) for role in roles if role not in own}
        guesses = {role: column for role, column in found.items() if column}
    free = {role: column for role, column in guesses.items() if column not in given.values()}
    return {role: column for role, column in free.items() if role not in own} | given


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
            if table.find(*role.headings):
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
