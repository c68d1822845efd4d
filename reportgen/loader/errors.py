"""The refusals that the reading of several files tells apart."""

from reportgen.errors import InputError


class NotResults(InputError):
    """A file that holds something else. In a folder it is skipped."""


class UnclearMatrix(NotResults):
    """Beside rows it is a summary of them, and skipped. Among other matrices it is a model."""


class NoTruth(InputError):
    """A model's outputs without true labels. It stops the run, since skipping it would drop a model."""
