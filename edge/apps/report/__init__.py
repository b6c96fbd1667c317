"""report.html: one self-contained page about a folder of results."""

from edge.apps.report.page import write_report

__all__ = ["write_report"]
