"""The one reader and writer of spreadsheets and delimited text."""

from embryogui.tables.cells import YES_NO, is_missing, key, parse_date, parse_number
from embryogui.tables.reading import MAX_BYTES, Layout, locate_table, parse_table, read_table, read_text
from embryogui.tables.table import Table
from embryogui.tables.writing import CellValue, write_table

__all__ = [
    "MAX_BYTES",
    "YES_NO",
    "CellValue",
    "Layout",
    "Table",
    "is_missing",
    "key",
    "locate_table",
    "parse_date",
    "parse_number",
    "parse_table",
    "read_table",
    "read_text",
    "write_table",
]
