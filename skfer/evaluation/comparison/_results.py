"""The results of a comparison, as tables."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import Bunch

from skfer._files import StrPath, write_text
from skfer.evaluation._scores import Evaluation
from skfer.evaluation.comparison._bootstrap import draw_weights, tail_share, weighted_scores
from skfer.evaluation.comparison._crops import describe_crop
from skfer.evaluation.comparison._paper_table import PaperTable
from skfer.evaluation.comparison._study import METRICS, NONE, Method, Parts
from skfer.evaluation.comparison._trials import Trial
from skfer.io import to_csv


class Outcome(NamedTuple):
    trial: Trial
    method: Method
    evaluation: Evaluation
    seconds: float

    def names(self) -> dict[str, str]:
        return {"dataset": self.trial.name, **self.method._asdict()}


def rank_sum(scores: pd.DataFrame, metric: str = "auc") -> pd.DataFrame:
    """Allaert et al.'s overall score: each flow's rank on each dataset, and their sum.

    A flow is ranked by its mean over all its rows of a table such as `Comparison.scores`. Rank 1 is
    best, and ties share their mean rank.

    Examples
    --------
    >>> table = pd.DataFrame({"dataset": list("aabb"), "flow": list("xyxy"), "auc": [1, 0, 1, 1]})
    >>> rank_sum(table)["rank_sum"].to_dict()
    {'x': 2.5, 'y': 3.5}
    """
    means = scores[scores["flow"] != NONE].groupby(["flow", "dataset"])[metric].mean().unstack()
    ranks = means.round(12).rank(ascending=False).rename_axis(columns=None)
    return ranks.assign(rank_sum=ranks.sum(axis=1)).sort_values("rank_sum", kind="stable")


@dataclass(repr=False)
class Comparison:
    """What `compare` returns. Scores are fractions of 1, and times are a clip, from its file."""

    parts: Parts
    datasets: dict[str, Bunch]
    croppers: dict[str, Any]
    trials: list[Trial]
    outcomes: list[Outcome]
    templates: dict[str, Any]
    notes: list[str]

    FILES: ClassVar = ("scores.csv", "table.csv", "table.md", "table.tex", "report.html")

    @property
    def metric(self) -> str:
        return self.parts.study.metric

    @cached_property
    def crops(self) -> dict[str, str]:
        """In words, how the faces were cropped, for each `dataset` of the tables."""
        own = {
            name: describe_crop(self.croppers[name], self.datasets[name]) for name in self.datasets
        }
        return {
            trial.name: " → ".join(dict.fromkeys(own[source] for source in trial.sources))
            for trial in self.trials
        }

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The tidy table: a row for each dataset, method and split."""
        return pd.DataFrame(
            outcome.names()
            | {"split": split, **scores, "ms_per_clip": 1000 * outcome.seconds}
            | {"subject_independent": outcome.evaluation.subject_independent}
            | {"crop": self.crops[outcome.trial.name]}
            for outcome in self.outcomes
            for split, scores in outcome.evaluation.split_scores.to_dict("index").items()
        )

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Each dataset's methods, best first: `score`, `rank`, `behind_best`, 95% intervals.

        The intervals come from drawing the subjects again, the same draws for every method. Methods
        with extra flows are in `augmentation` instead.
        """
        tables = []
        for trial in self.trials:
            places = [
                place
                for place in self._places(trial)
                if self.outcomes[place].method in self.parts.ranked
            ]
            draws = self._draws(places)
            ranks = rankdata(-np.nan_to_num(draws, nan=-1).round(9), axis=0)
            seconds = [self.outcomes[place].seconds for place in places]
            best = draws[np.lexsort((seconds, ranks[:, 0]))[0]]  # Of tied ones, the first listed.
            columns = (
                _interval(trial, "score", draws)
                | _interval(trial, "rank", ranks)
                | _interval(trial, "behind_best", best - draws)
            )
            table = pd.DataFrame([self.outcomes[place].names() for place in places], places)
            table = table.drop(columns="extra_flows").assign(**columns)
            table["ms_per_clip"] = [1000 * self.outcomes[place].seconds for place in places]
            table["crop"] = self.crops[trial.name]
            tables.append(table.sort_values(["rank", "ms_per_clip"]))
        return pd.concat(tables)

    @cached_property
    def paper_table(self) -> PaperTable:
        """Methods by datasets, with intervals: `to_csv`, `to_markdown` and `to_latex` give it."""
        mixed = {one.trial.name for one in self.outcomes if not one.evaluation.subject_independent}
        return PaperTable(self.ranking.sort_index(), METRICS[self.metric], self.crops, mixed)

    @cached_property
    def published(self) -> pd.DataFrame:
        """Each `measured` mean recall beside the `published` one, where the study has that.

        Only a public dataset that skfer's loader recognised has any, whatever others are called.
        """
        rows = []
        for trial, method, evaluation, _ in self.outcomes:
            dataset = self.datasets[trial.sources[0]]
            paper = self.parts.study.published.get(dataset.get("name"))
            is_that_dataset = len(trial.sources) == 1 and dataset.get("cohort")
            if paper and is_that_dataset and method in self.parts.ranked:
                rows += [
                    {
                        "dataset": trial.name,
                        **method._asdict(),
                        "measured": evaluation.scores["balanced_accuracy"],
                        "published": recall,
                        "published_on": f"{paper.clips} clips of {paper.classes} classes",
                        "source": paper.source,
                    }
                    for descriptor, recall in paper.recalls.items()
                    if descriptor == method.descriptor
                ]
        figures = ["measured", "published", "published_on", "source"]
        return pd.DataFrame(rows, columns=["dataset", *Method._fields, *figures])

    @cached_property
    def flow_ranks(self) -> pd.DataFrame:
        """`rank_sum` of the flows, over all descriptors and classifiers."""
        return rank_sum(self.ranking, "score")

    @cached_property
    def augmentation(self) -> pd.DataFrame:
        """The gain from each set of extra flows, over none and over as many copies of the base."""
        rows = []
        for trial in self.trials:
            by_method = {self.outcomes[place].method: place for place in self._places(trial)}
            for method, place in by_method.items():
                if method not in self.parts.augmented:
                    continue
                count = len(method.training_flows()) - 1
                plain = method._replace(extra_flows=NONE)
                control = method._replace(extra_flows="+".join([method.flow] * count) or NONE)
                own, base, copies = self._draws([place, by_method[plain], by_method[control]])[
                    :, None
                ]
                columns = (
                    _interval(trial, "score", own)
                    | _interval(trial, "gain", own - base)
                    | _interval(trial, "over_control", own - copies)
                )
                facts = {"extras": count, "control": bool(count) and method == control}
                rows.append(
                    self.outcomes[place].names()
                    | facts
                    | {name: value[0] for name, value in columns.items()}
                )
        return pd.DataFrame(rows)

    def misread(self, place: int) -> pd.DataFrame:
        """The clips that a method got wrong, the most often first. `place` indexes `ranking`."""
        trial, _, evaluation, _ = self.outcomes[place]
        rows = evaluation.predictions
        wrong = rows[rows["label"] != rows["predicted"]].groupby("sample")["predicted"]
        table = pd.DataFrame(
            {"read_as": wrong.agg(lambda labels: labels.mode()[0]), "wrong": wrong.size()}
        )
        table.insert(0, "clip", [trial.names[sample] for sample in table.index])
        table.insert(1, "label", trial.y[table.index])
        table["tests"] = rows["sample"].value_counts().reindex(table.index)
        return table.sort_values("wrong", ascending=False, kind="stable")

    def save(self, folder: StrPath, *, faces: bool = False) -> None:
        """Write `scores.csv`, `report.html`, and `paper_table` as `table.csv`, `.md` and `.tex`.

        With `faces`, the report shows the misread ones.
        """
        from skfer.evaluation.comparison._report import render_report  # Matplotlib is slow to load.

        table = self.paper_table
        writers = (
            lambda: to_csv(self.scores),
            table.to_csv,
            table.to_markdown,
            table.to_latex,
            lambda: render_report(self, faces),
        )
        for name, text in zip(self.FILES, writers, strict=True):
            write_text(Path(folder) / name, text())

    def _places(self, trial: Trial) -> list[int]:
        return [place for place, outcome in enumerate(self.outcomes) if outcome.trial is trial]

    def _draws(self, places: list[int]) -> np.ndarray:
        """`(methods, 1 + draws)` scores, of methods that share a trial."""
        trial = self.outcomes[places[0]].trial
        weights = draw_weights(_subjects(trial), self.parts.study.random_state)
        evaluations = (self.outcomes[place].evaluation for place in places)
        return np.array([weighted_scores(each, self.metric, weights) for each in evaluations])


def _subjects(trial: Trial) -> np.ndarray:
    return np.arange(len(trial.y)) if trial.groups is None else trial.groups


def _interval(trial: Trial, name: str, draws: np.ndarray) -> dict[str, np.ndarray]:
    tail = tail_share(len(np.unique(_subjects(trial))))
    low, high = pd.DataFrame(draws[:, 1:].T).quantile([tail, 1 - tail]).to_numpy()
    return {name: draws[:, 0], f"{name}_low": low, f"{name}_high": high}
