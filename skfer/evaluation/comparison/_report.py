"""A comparison as one self-contained HTML page."""

import base64
import io
import platform
from importlib import metadata
from importlib.resources import files
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from sklearn import config_context

from skfer.evaluation.comparison._bootstrap import DRAWS
from skfer.evaluation.comparison._results import Comparison, rank_sum
from skfer.evaluation.comparison._study import METRICS
from skfer.evaluation.comparison._trials import Trial
from skfer.flow import installed_plugins
from skfer.plotting import method_names, plot_differences, plot_score_against_time, plot_templates

_MOST_FACES = 60
_LIBRARIES = {"numpy", "scipy", "numba", "scikit-learn", "av", "pillow", "torch"}


def render_report(comparison: Comparison, faces: bool) -> str:
    source = (files(__package__) / "report.html.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    experiments = {
        f"{frames}, {classifier}": rank_sum(rows, "score")["rank_sum"]
        for (frames, classifier), rows in comparison.ranking.groupby(["frames", "classifier"])
    }
    return environment.from_string(source).render(
        metric=METRICS[comparison.metric],
        draws=DRAWS,
        notes=comparison.notes,
        faces=faces,
        flow_ranks=comparison.flow_ranks.reset_index(allow_duplicates=True),
        experiments=pd.DataFrame(experiments).reset_index(),
        template_flow=next(iter(comparison.parts.flows)),
        trials=[_section(comparison, trial, faces) for trial in comparison.trials],
        skipped={name: dataset.skipped for name, dataset in comparison.datasets.items()},
        settings=_settings(comparison),
        versions=_versions(),
    )


def _section(comparison: Comparison, trial: Trial, faces: bool) -> dict[str, Any]:
    ranking = comparison.ranking[comparison.ranking["dataset"] == trial.name]
    evaluations = [comparison.outcomes[place].evaluation for place in ranking.index]
    counts = (evaluation.confusion for evaluation in evaluations)
    percents = (
        table.div(table.sum(axis=1).clip(lower=1) / 100, axis=0).round().astype(int)
        for table in counts
    )
    misread = comparison.misread(ranking.index[0]).to_dict("index")
    if faces:
        for sample in list(misread)[:_MOST_FACES]:
            crops = comparison.croppers[trial.sources[-1]].transform([trial.clips[sample]])[0]
            ends = crops[sorted({0, len(crops) - 1})]
            misread[sample]["faces"] = _data_url(
                Image.fromarray(np.hstack(ends)).resize((96 * len(ends), 96))
            )
    templates = comparison.templates[trial.name]
    return {
        "name": trial.name,
        "clips": len(trial.y),
        "subjects": None if trial.groups is None else len(set(trial.groups)),
        "splits": len(trial.splits),
        "independent": evaluations[0].subject_independent,
        "crop": comparison.crops[trial.name],
        "published": _rows_of(comparison.published, trial),
        "ranking": ranking.to_dict("records"),
        "differences": _data_url(plot_differences(ranking)),
        "timing": _data_url(plot_score_against_time(ranking)),
        "augmentation": _rows_of(comparison.augmentation, trial),
        "confusions": list(zip(method_names(ranking), percents, strict=True)),
        "templates": None if templates is None else _data_url(plot_templates(templates)),
        "misread": list(misread.values()),
        "listing": _listing(trial),
    }


def _rows_of(table: pd.DataFrame, trial: Trial) -> list[dict[str, Any]]:
    return [row for row in table.to_dict("records") if row["dataset"] == trial.name]


def _listing(trial: Trial) -> pd.DataFrame:
    """Every clip, with the splits that test it. The others train on it, unless it is unused."""
    tested: list[list[str]] = [[] for _ in trial.names]
    used = np.zeros(len(trial.names), bool)
    for number, (train, test) in enumerate(trial.splits):
        used[train] = used[test] = True
        for sample in test:
            tested[sample].append(str(number))
    return pd.DataFrame(
        {
            "clip": trial.names,
            "subject": "" if trial.groups is None else trial.groups.astype(str),
            "label": trial.y.astype(str),
            "tested in splits": np.where(used, [" ".join(numbers) for numbers in tested], "unused"),
        }
    )


def _settings(comparison: Comparison) -> str:
    parts = comparison.parts
    objects = {
        "cropper": comparison.croppers,
        "flows": parts.flows,
        "descriptors": parts.descriptors,
        "classifiers": parts.classifiers,
    }
    lines = [
        f"{name} = {value!r}"
        for name, value in vars(parts.study).items()
        if name not in {*objects, "notes", "published"}
    ]
    with config_context(print_changed_only=False):
        for kind, named in objects.items():
            lines += [
                f"{kind}[{name!r}] = {' '.join(repr(item).split())}" for name, item in named.items()
            ]
    return "\n".join(lines)


def _versions() -> pd.DataFrame:
    wanted = _LIBRARIES | {plugin.distribution for plugin in installed_plugins()}
    versions = {
        package.name: package.version
        for package in metadata.distributions()
        if (name := (package.name or "").lower()) in wanted or name.startswith("opencv")
    }
    rows = [
        ("Python", platform.python_version()),
        ("Platform", platform.platform()),
        *sorted(versions.items()),
    ]
    return pd.DataFrame(rows, columns=["Software", "Version"])


def _data_url(picture: Figure | Image.Image) -> str:
    buffer = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(buffer, format="png", dpi=96)
        plt.close(picture)
    else:
        picture.save(buffer, "png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
