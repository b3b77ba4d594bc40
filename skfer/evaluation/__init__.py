"""Protocols, scores and cross-validation."""

from skfer.evaluation._column_scores import NumberEvaluation, UnitEvaluation
from skfer.evaluation._evaluate import evaluate
from skfer.evaluation._flow_benchmark import FlowBenchmark, benchmark_flow, flow_errors
from skfer.evaluation._leaks import check_subjects
from skfer.evaluation._metrics import macro_auc
from skfer.evaluation._scores import Evaluation
from skfer.evaluation._splits import (
    LeaveOneSubjectOut,
    ProtocolSplit,
    RandomHalves,
    RandomSixtyForty,
    SubjectKFold,
    SubjectSplit,
)
from skfer.evaluation.comparison import Comparison, Study, compare, make_study, rank_sum

__all__ = [
    "Comparison",
    "Evaluation",
    "FlowBenchmark",
    "LeaveOneSubjectOut",
    "NumberEvaluation",
    "ProtocolSplit",
    "RandomHalves",
    "RandomSixtyForty",
    "Study",
    "SubjectKFold",
    "SubjectSplit",
    "UnitEvaluation",
    "benchmark_flow",
    "check_subjects",
    "compare",
    "evaluate",
    "flow_errors",
    "macro_auc",
    "make_study",
    "rank_sum",
]
