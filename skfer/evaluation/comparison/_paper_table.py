"""The table that a paper needs: methods by datasets, with intervals."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass

import pandas as pd

from skfer.evaluation.comparison._study import NONE
from skfer.io import to_csv

_PARTS = ["flow", "descriptor", "classifier", "frames"]
_FIGURES = {"score": "", "score_low": " low", "score_high": " high"}
_NOTHING = "\N{EM DASH}"
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|$~]")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After the end of a row, LaTeX would take these as its options.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "→": r"$\rightarrow$",
        _NOTHING: "---",
    }
)


@dataclass
class PaperTable:
    """A comparison's scores in percent, with methods down and datasets across."""

    ranking: pd.DataFrame
    metric: str
    crops: dict[str, str]
    mixed_subjects: Container[str]

    def to_csv(self) -> str:
        """Each dataset has its score, both ends of its interval and its crop as columns."""
        columns = []
        for dataset, rows in self._by_dataset().items():
            columns += [
                rows[name].round(2).rename(f"{dataset}{end}") for name, end in _FIGURES.items()
            ]
            columns += [
                rows.assign(crop=self._conditions(dataset))["crop"].rename(f"{dataset} crop")
            ]
        return to_csv(pd.concat(columns, axis=1).reset_index(allow_duplicates=True))

    def to_markdown(self) -> str:
        """A pipe table, and its caption."""
        head, *body = (f"| {' | '.join(map(_markdown, row))} |" for row in self._cells())
        rule = "|" + "---|" * len(self._shown_parts()) + "--:|" * len(self.crops)
        return "\n".join([head, rule, *body, "", _markdown(self._caption()), ""])

    def to_latex(self) -> str:
        """A `table` environment that needs no package."""
        head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in self._cells())
        alignment = "l" * len(self._shown_parts()) + "r" * len(self.crops)
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{_latex(self._caption())}}}"]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body]
        return "\n".join([*lines, r"\hline", r"\end{tabular}", r"\end{table}", ""])

    def _by_dataset(self) -> dict[str, pd.DataFrame]:
        """Each dataset's figures for every method, which are NaN where it was not run."""
        table = self.ranking.set_index(_PARTS)
        return {
            name: 100
            * table.loc[table["dataset"] == name, list(_FIGURES)].reindex(table.index.unique())
            for name in self.crops
        }

    def _shown_parts(self) -> list[str]:
        return [part for part in _PARTS if self.ranking[part].nunique() > 1] or _PARTS[:2]

    def _cells(self) -> Iterable[list[str]]:
        parts, figures = self._shown_parts(), self._by_dataset()
        yield [*(part.capitalize() for part in parts), *figures]
        methods = self.ranking.drop_duplicates(_PARTS)[parts].replace(NONE, _NOTHING).to_numpy()
        for place, method in enumerate(methods):
            yield [*method, *(_interval(*rows.iloc[place]) for rows in figures.values())]

    def _conditions(self, dataset: str) -> str:
        return self.crops[dataset] + "; NOT subject-independent" * (dataset in self.mixed_subjects)

    def _caption(self) -> str:
        shared = [
            f"{part.capitalize()}: {self.ranking[part].iloc[0]}."
            for part in _PARTS
            if part not in self._shown_parts()
        ]
        crops = [f"Crop of {name}: {self._conditions(name)}." for name in self.crops]
        opening = f"Scores are {self.metric} in percent, with 95% intervals over subjects."
        return " ".join([opening, *shared, *crops])


def _interval(score: float, low: float, high: float) -> str:
    return _NOTHING if pd.isna(score) else f"{score:.1f} ({low:.1f} to {high:.1f})"


def _markdown(text: object) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(text).split())).translate(_HTML)


def _latex(text: object) -> str:
    return " ".join(str(text).split()).translate(_LATEX)
