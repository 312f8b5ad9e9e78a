"""The one reader and writer of spreadsheets and delimited text."""

from embryogui.tables.cells import key, parse_number
from embryogui.tables.reading import Layout, locate_table, parse_table, read_table, read_text
from embryogui.tables.table import Table
from embryogui.tables.writing import write_table

__all__ = [
    "Layout",
    "Table",
    "key",
    "locate_table",
    "parse_number",
    "parse_table",
    "read_table",
    "read_text",
    "write_table",
]
