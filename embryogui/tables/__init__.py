"""The one reader and writer of spreadsheets and delimited text."""

from embryogui.tables.cells import YES_NO, is_missing, key, parse_date, parse_number
from embryogui.tables.headings import BASES, BUILD, CODES, SHARE, YEARS, legend, remarks_in
from embryogui.tables.layout import Layout
from embryogui.tables.limits import Limit, checked_size, read_within
from embryogui.tables.reading import (
    SeveralSheets,
    locate_table,
    parse_table,
    read_table,
    read_text,
    rows_left_out,
    sheet_text,
)
from embryogui.tables.roles import (
    Role,
    Stated,
    UnclearColumns,
    ask_about,
    column_option,
    expected,
    find_columns,
    guess_roles,
    require_roles,
)
from embryogui.tables.table import Table
from embryogui.tables.writing import CellValue, write_table

__all__ = [
    "BASES",
    "BUILD",
    "CODES",
    "SHARE",
    "YEARS",
    "YES_NO",
    "CellValue",
    "Layout",
    "Limit",
    "Role",
    "SeveralSheets",
    "Stated",
    "Table",
    "UnclearColumns",
    "ask_about",
    "checked_size",
    "column_option",
    "expected",
    "find_columns",
    "guess_roles",
    "is_missing",
    "key",
    "legend",
    "locate_table",
    "parse_date",
    "parse_number",
    "parse_table",
    "read_table",
    "read_text",
    "read_within",
    "remarks_in",
    "require_roles",
    "rows_left_out",
    "sheet_text",
    "write_table",
]
