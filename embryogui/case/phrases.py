"""The pieces of the patients' page, which a laboratory may reword and translate."""

from __future__ import annotations

import re
from collections.abc import Mapping

from embryogui.values import Value

ENGLISH = "English"
_BLANK = re.compile(r"\{(\w*)\}")


class Phrase(Value):
    """A few ``words``, such as a heading or the name of a result, and the sentences that explain them."""

    words: str = ""
    explanation: str = ""

    @property
    def blanks(self) -> set[str]:
        """The names in braces, which the program fills in."""
        return set(_BLANK.findall(f"{self.words} {self.explanation}"))

    def over(self, other: Phrase) -> Phrase:
        """With the other's text wherever this has none."""
        return Phrase(words=self.words or other.words, explanation=self.explanation or other.explanation)

    def filled(self, values: Mapping[str, str]) -> str:
        return _BLANK.sub(lambda blank: values.get(blank[1], blank[0]), self.explanation)
