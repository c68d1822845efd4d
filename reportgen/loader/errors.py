"""The refusals that do not stop the reading of a folder."""

from reportgen.errors import InputError


class NotResults(InputError):
    """A file that holds something else. In a folder it is skipped."""


class UnclearResults(NotResults):
    """It has predictions but cannot be evaluated. In a folder it is skipped with a warning."""
