"""Failures that are explained to the user."""

from typing import NamedTuple

from xlregress.host import say


class UserError(Exception):
    """Says where, what was found, and what to do, in at most 255 characters: Excel's limit for text in an array."""

    code = "VALUE"  # An ExcelError's name. That module needs numpy, and `addin check` must run without it.

    def __init__(self, en: str, ja: str) -> None:
        super().__init__(say(en, ja))


class FitError(UserError):
    """The input is well formed, but has no answer that can be trusted, or is past a limit."""

    code = "NUM"


class Answer(NamedTuple):
    label: str  # As a button would say it.
    options: str  # To add to the options that were given.


class Doubt(UserError):
    """A table that can be read in two ways. A formula shows the message, and a button asks the question."""

    def __init__(self, question: str, yes: Answer, no: Answer) -> None:
        self.question, self.yes, self.no = question, yes, no
        advice = say(
            f" If so, add {yes.options} to the options. If not, add {no.options} to them.",
            f"そうならオプション {yes.options} を、違うなら {no.options} を加えてください。",
        )
        super().__init__(question + advice, question + advice)
