"""Errors whose message is meant for the user."""


class InputError(Exception):
    """Something the user can mend. The message names the file, the row or sample, the cause and the remedy.

    It may hold names, so it is shown and never logged.
    """

    def __init__(self, message: str, on_command_line: str = "") -> None:
        """``on_command_line`` is a remedy that names an option, which the window must not show."""
        super().__init__(message)
        self.on_command_line = on_command_line


class NotReady(InputError):
    """An analysis lacks something. ``remedy`` names the shell's action that adds it.

    The remedies are ``"files"``, ``"embryos"``, ``"condition"`` and ``"family"``; an empty one means that
    the plugin's own panel is the place.
    """

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy
