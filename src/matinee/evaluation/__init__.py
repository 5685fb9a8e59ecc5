"""Comparing methods, on a library's own ratings or on judged pairs of films."""

from matinee.evaluation.export import write_split
from matinee.evaluation.recommend import evaluate
from matinee.evaluation.report import Report, SimilarReport
from matinee.evaluation.similar import evaluate_similar
from matinee.models.own import Known

__all__ = ["Known", "Report", "SimilarReport", "evaluate", "evaluate_similar", "write_split"]
