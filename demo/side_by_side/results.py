"""A study's report as HTML."""

from annotation.labels import COMPARED
from annotation.report import Report, wording
from demo.markup import markup


def render_results(report: Report) -> str:
    return markup("results", report=report, wording=wording, COMPARED=COMPARED)
