"""The PGT-A tab."""

from embryogui_plugins.aneuploidy.panel.results import AneuploidyPanel

__all__ = ["AneuploidyPanel"]
