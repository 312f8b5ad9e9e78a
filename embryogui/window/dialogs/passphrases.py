"""What the dialogs that ask for a project and its passphrase share."""

from PySide6.QtWidgets import QLineEdit

from embryogui.project import SUFFIX

PROJECTS = f"EmbryoGUI project (*{SUFFIX})"
UNRECOVERABLE = "A lost passphrase cannot be recovered, by anyone. Keep a copy in the laboratory's safe."


def secret(hint: str) -> QLineEdit:
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=hint)
