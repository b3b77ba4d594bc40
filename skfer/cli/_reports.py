"""Printing and writing an evaluation, for each kind of target."""

from pathlib import Path
from typing import Any

import pandas as pd

from skfer.cli._console import emit, print_table
from skfer.evaluation import Evaluation, NumberEvaluation, UnitEvaluation

Result = Evaluation | UnitEvaluation | NumberEvaluation


def report(result: Result, style: str, output: Path | None, **facts: Any) -> None:
    """The JSON form has the `facts` too."""
    rows = _class_rows(result) if isinstance(result, Evaluation) else _target_rows(result)
    emit(rows, style, output, facts | result.summary())
    if style != "table":
        return
    if isinstance(result, Evaluation):
        headline = _print_classes(result)
    elif isinstance(result, UnitEvaluation):
        headline = _print_units(result)
    else:
        headline = _print_numbers(result)
    kind = "by subject" if result.subject_independent else "NOT subject-independent"
    print(f"\n{headline} ({len(result.split_scores)} splits, {kind})")


def _class_rows(result: Evaluation) -> pd.DataFrame:
    spread = result.split_scores.std(ddof=0)
    totals = pd.DataFrame(
        {"recall": result.scores, "std": spread, "tests": len(result.predictions)}
    ).loc[["balanced_accuracy", "accuracy"]]
    totals.index = ["(mean recall)", "(accuracy)"]
    rows = result.recall.join(result.confusion.add_prefix("as_").astype("Int64"))
    return pd.concat([rows, totals]).rename_axis("class").reset_index()


def _target_rows(result: UnitEvaluation | NumberEvaluation) -> pd.DataFrame:
    means = [result.scores.to_frame("(mean)").T] if len(result.by_target) > 1 else []
    return pd.concat([result.by_target, *means]).rename_axis("target").reset_index()


def _print_classes(result: Evaluation) -> str:
    percent = (100 * result.recall[["recall", "std"]]).round(1).add_suffix(" %")
    table = pd.concat([percent, result.confusion], axis=1).rename_axis("true class")
    print_table(table.reset_index(allow_duplicates=True), "Recall, and how often each was read as:")
    scores, spread = 100 * result.scores, 100 * result.split_scores.std(ddof=0)
    return (
        f"Mean recall {scores['balanced_accuracy']:.1f}% ± {spread['balanced_accuracy']:.1f}, "
        f"accuracy {scores['accuracy']:.1f}%"
    )


def _print_units(result: UnitEvaluation) -> str:
    percent = (100 * result.by_target[["f1", "auc", "precision", "recall"]]).round(1)
    table = percent.add_suffix(" %").join(result.by_target[["present", "tests"]])
    print_table(table.rename_axis("unit").reset_index())
    return f"Mean F1 {100 * result.scores['f1']:.1f}%, mean AUC {100 * result.scores['auc']:.1f}%"


def _print_numbers(result: NumberEvaluation) -> str:
    print_table(result.by_target.reset_index())
    scores = result.scores
    return f"Mean absolute error {scores['mae']:.3g}, correlation {scores['correlation']:.2f}"
