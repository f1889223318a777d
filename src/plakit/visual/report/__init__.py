"""The report: one HTML file that needs no network, and no Matplotlib to write."""

from plakit.visual.report.pages import write_check_report, write_training_report

__all__ = ["write_check_report", "write_training_report"]
