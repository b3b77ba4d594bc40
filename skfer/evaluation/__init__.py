"""Protocols, scores and cross-validation."""

from skfer.evaluation._evaluate import evaluate
from skfer.evaluation._flow_benchmark import FlowBenchmark, benchmark_flow, flow_errors
from skfer.evaluation._metrics import macro_auc
from skfer.evaluation._scores import Evaluation
from skfer.evaluation._splits import ProtocolSplit
from skfer.evaluation.comparison import Comparison, Study, compare, make_study, rank_sum

__all__ = [
    "Comparison",
    "Evaluation",
    "FlowBenchmark",
    "ProtocolSplit",
    "Study",
    "benchmark_flow",
    "compare",
    "evaluate",
    "flow_errors",
    "macro_auc",
    "make_study",
    "rank_sum",
]
