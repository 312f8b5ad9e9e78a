"""The PGT-M tab."""

from embryogui_plugins.linkage.panel.tab import LinkagePanel

__all__ = ["LinkagePanel"]
