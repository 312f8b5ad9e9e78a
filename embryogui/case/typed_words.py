"""Words that a person typed for a report. The program cannot tell what they give away, so it asks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from embryogui.values import Value

# A digit may stand right beside the word, as in “46XY”.
_NAMES_A_SEX = re.compile(
    r"(?<![^\W\d])(males?|females?|boys?|girls?|sons?|daughters?|X[XY]+|chrY|Y[ -]chromosome|chromosome Y)"
    r"(?![^\W\d])|[♂♀]",
    re.IGNORECASE,
)


class TypedWords(Value):
    """``free_of`` has the consent classes of which the writer has stated that the text says nothing."""

    text: str = ""
    free_of: tuple[str, ...] = ()

    def may_be_printed(self, withheld: Iterable[str]) -> bool:
        """``withheld`` are the consent classes that the report must not reveal."""
        for name in withheld:
            if name == "sex":
                if _NAMES_A_SEX.search(self.text):
                    return False
            elif name not in self.free_of:
                return False
        return True
