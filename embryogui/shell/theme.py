"""Colours and type, for light and dark. The series colours are Okabe and Ito's, safe for colour-blind users."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from embryogui_resources import resource


@dataclass(frozen=True)
class Theme:
    """Colours as ``#rrggbb``. ``tones`` gives each tone's ink and fill.

    In plots, ``disease`` and ``normal`` are the two haplotypes, or a high and a low risk.
    """

    window: str
    surface: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    disease: str
    normal: str
    series: tuple[str, ...]
    tones: Mapping[str, tuple[str, str]]


LIGHT = Theme(
    window="#f2f5f8",
    surface="#ffffff",
    text="#1b2430",
    muted="#5b6675",
    line="#d5dce4",
    accent="#14648f",
    on_accent="#ffffff",
    disease="#d55e00",
    normal="#0072b2",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b6675"),
    tones={
        "plain": ("#1b2430", "#ffffff"),
        "muted": ("#5b6675", "#f2f5f8"),
        "good": ("#0b5d47", "#e3f4ee"),
        "caution": ("#744a00", "#fdf3dc"),
        "bad": ("#9c2a0c", "#fce8e1"),
        "info": ("#14567a", "#e3eff8"),
        "variant": ("#8a3c00", "#fde0c8"),
        "normal": ("#004d7a", "#d3e9f7"),
    },
)
DARK = Theme(
    window="#181d24",
    surface="#222932",
    text="#e6ebf1",
    muted="#9eaab8",
    line="#3a4450",
    accent="#6cb8e6",
    on_accent="#0e1a22",
    disease="#f58b40",
    normal="#56b4e9",
    series=("#56b4e9", "#f58b40", "#2fc79b", "#dd93bc", "#f0c040", "#9ad3f5", "#9eaab8"),
    tones={
        "plain": ("#e6ebf1", "#222932"),
        "muted": ("#9eaab8", "#1c222a"),
        "good": ("#86e0c3", "#173a31"),
        "caution": ("#f3cf7f", "#40341a"),
        "bad": ("#ffab91", "#48261d"),
        "info": ("#9fd3f2", "#1d3547"),
        "variant": ("#ffc08f", "#54300f"),
        "normal": ("#a9daf7", "#173f5a"),
    },
)
_FAMILIES = [
    *("Inter", "Noto Sans", "Noto Sans CJK SC", "Noto Sans Arabic"),
    *("Noto Sans Hebrew", "Noto Sans Thai", "Noto Sans Devanagari"),
]

_STYLE = """
QLabel[role="title"] {{ font-size: 20px; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: 14px; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 26px; font-weight: 600; }}
QLabel[role="muted"] {{ color: {t.muted}; }}
QLabel[role="error"] {{ color: {t.tones[bad][0]}; }}
QPushButton {{ background: {t.surface}; border: 1px solid {t.line}; border-radius: 5px; padding: 5px 12px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {t.accent}; outline: none; }}
QPushButton:checked, QPushButton:pressed {{ background: {t.tones[info][1]}; }}
QPushButton[primary="true"] {{ background: {t.accent}; border-color: {t.accent}; color: {t.on_accent}; }}
QPushButton[primary="true"]:focus {{ border-color: {t.text}; }}
QPushButton:disabled {{ background: {t.window}; border-color: {t.line}; color: {t.muted}; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 3px; }}
QLineEdit {{ background: {t.surface}; border: 1px solid {t.line}; border-radius: 4px; padding: 4px 5px; }}
QComboBox {{ min-height: 22px; }}
QCheckBox::indicator:unchecked {{
    width: 12px; height: 12px; background: {t.surface}; border: 1px solid {t.muted}; border-radius: 2px;
}}
QLineEdit:focus {{ border-color: {t.accent}; }}
QLineEdit:disabled {{ background: {t.window}; }}
QAbstractItemView QLineEdit {{ padding: 0 3px; border-radius: 0; }}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
QTabWidget::right-corner {{ right: 10px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {t.line}; }}
QTabBar::tab {{ padding: 7px 11px; color: {t.muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {t.text}; border-bottom-color: {t.accent}; }}
QTabBar::tab:hover {{ color: {t.text}; }}
QTableView, QListView, QTreeView, QPlainTextEdit {{ border: 1px solid {t.line}; gridline-color: {t.line}; }}
QHeaderView::section {{
    background: {t.window}; border: none; border-bottom: 1px solid {t.line}; padding: 5px 6px; color: {t.muted};
}}
QFrame[card="true"] {{ background: {t.surface}; border: 1px solid {t.line}; border-radius: 6px; }}
QFrame#sidebar {{ background: {t.surface}; border-right: 1px solid {t.line}; }}
QFrame#sidebar QListView {{ border: none; }}
QProgressBar {{ background: {t.line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}
QSplitter::handle {{ background: transparent; }}
"""


def current_theme() -> Theme:
    return DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT


def load_fonts(application: QApplication) -> None:
    for path in sorted(resource("fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(path))
    font = QFont(_FAMILIES)
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Inter would otherwise turn “->” into an arrow and the x of “30x” into a sign.
    font.setFeature(QFont.Tag("calt"), 0)
    application.setFont(font)


def apply_theme(application: QApplication, theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.surface, (role.Base, role.Button, role.ToolTipBase)),
        (theme.window, (role.Window, role.AlternateBase)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Accent, role.Link)),
        ("#c4def0" if theme is LIGHT else "#2d5370", (role.Highlight,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    application.setStyle("Fusion")
    application.setPalette(palette)
    banners = "".join(
        f'QFrame[tone="{tone}"] {{ background: {fill}; border-left: 3px solid {ink}; border-radius: 2px; }}'
        for tone, (ink, fill) in theme.tones.items()
    )
    application.setStyleSheet(_STYLE.format(t=theme) + banners)
    # A new style brings back the system's own fonts for tables, menus and tips. This clears them.
    application.setFont(application.font())
