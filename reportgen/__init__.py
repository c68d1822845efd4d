"""Reports that test classifiers against the null-error baseline."""

from reportgen.api import build_site, evaluate, load, plan
from reportgen.errors import InputError, OutputWarning
from reportgen.report import Report
from reportgen.version import VERSION as __version__
lazy from reportgen.loader.plan import Plan

__all__ = ["InputError", "OutputWarning", "Plan", "Report", "__version__", "build_site", "evaluate", "load", "plan"]
