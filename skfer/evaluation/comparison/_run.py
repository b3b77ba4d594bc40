"""Running a comparison."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils import Bunch

from skfer._files import StrPath
from skfer._fingerprint import digest
from skfer._samples import announce, report_progress
from skfer.datasets import NO_FACE, select
from skfer.evaluation._evaluate import is_stateless, run_splits, take
from skfer.evaluation._scores import Evaluation
from skfer.evaluation.comparison._crops import cropper_for
from skfer.evaluation.comparison._extract import Extraction, Product
from skfer.evaluation.comparison._jobs import Job, run_jobs
from skfer.evaluation.comparison._presets import make_study
from skfer.evaluation.comparison._results import Comparison, Outcome
from skfer.evaluation.comparison._store import Record, Store, identity
from skfer.evaluation.comparison._study import NONE, STILL, Method, Parts, Study
from skfer.evaluation.comparison._trials import Trial, check_for_copies, make_trials, named_datasets
from skfer.exceptions import InputError
from skfer.features import FlowTemplateCorrelator
from skfer.io import as_clips
from skfer.models import stacked

_TEMPLATE_SIZE = 32


def compare(
    datasets: Any,
    study: Study | str | None = None,
    *,
    train_on: str | None = None,
    same_people: bool | None = None,
    skip_no_face: bool = False,
    n_jobs: int | None = None,
    cache: Any = None,
    progress_folder: StrPath | None = None,
    **settings: Any,
) -> Comparison:
    """Score flows × descriptors × classifiers on each dataset, all on the same splits.

    Parameters
    ----------
    datasets : a dataset or a path, a list of them, or a dict from names to them
    study : Study, "paper-a" or "paper-b", optional
    train_on : str, optional
        Train on the dataset of this name and test on each other one, instead of splitting each.
    same_people : bool, optional
        Whether a subject id that is in both those datasets is one person, who is then left out of
        training. It is needed only where ids coincide and skfer does not know the datasets.
    skip_no_face : bool
        Leave out and list the clips with no face, instead of stopping.
    n_jobs : int, optional
        Threads, or workers under `joblib.parallel_config`.
    cache : "memory", path or None
        For crops and flows. One comparison computes each just once without it.
    progress_folder : path, optional
        Keep features and results here, so that a later call computes only what is missing.
    **settings
        Fields of `Study` to change.

    Examples
    --------
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(4, labels=["happiness", "surprise"])
    >>> result = compare(clips, flows=["brox", "dis"], descriptors=["hof"], n_splits=3)
    >>> result.scores[["flow", "split"]].shape
    (6, 2)
    """
    study = (
        Study(**vars(study) | settings)
        if isinstance(study, Study)
        else make_study(study, **settings)
    )
    parts, named = Parts(study), named_datasets(datasets, study)
    trials = make_trials(named, study, train_on, same_people)  # Fails before the long work does.
    for trial in () if skip_no_face else trials:
        check_for_copies(trial, n_jobs)
    with ExitStack() as cleanup:
        folder = progress_folder or cleanup.enter_context(tempfile.TemporaryDirectory())
        run = _Run(parts, Store(Path(folder)), n_jobs)
        found = {name: run.extract(name, named[name], cache, skip_no_face) for name in named}
        if any(len(found[name].data) < len(named[name].data) for name in named):
            trials = make_trials(found, study, train_on, same_people)
        for trial in trials if skip_no_face else ():  # Copies of a faceless picture do no harm.
            check_for_copies(trial, n_jobs)
        outcomes = run.test(trials)
        templates = {trial.name: run.templates(trial) for trial in trials}
    notes = [*study.notes, *run.notes]
    return Comparison(parts, found, run.croppers, trials, outcomes, templates, notes)


class _Run:
    def __init__(self, parts: Parts, store: Store, n_jobs: int | None) -> None:
        self._parts, self._store, self._n_jobs = parts, store, n_jobs
        # By dataset and choice of frames: the extraction, and which of its samples are kept.
        self._extractions: dict[tuple[str, str], tuple[Extraction, np.ndarray]] = {}
        self._names: dict[tuple[str, str, str, str], str] = {}
        self.croppers: dict[str, Any] = {}
        self.notes: list[str] = []

    def extract(self, name: str, dataset: Bunch, cache: Any, skip_no_face: bool) -> Bunch:
        """Compute all that the methods need of a dataset, and return it less its faceless clips."""
        all_frames, digests = self._frames_for(name, dataset), []
        clips = as_clips(dataset.data, allow_still=list(all_frames) == [STILL])
        for clip in clips:
            with clip.named_errors():
                digests.append(clip.digest())
            announce(f"Reading {name}", len(digests), len(clips))
        found = {}
        for frames, choice in all_frames.items():
            cropper = cropper_for(dataset, self._parts.study, choice, cache)
            self.croppers.setdefault(name, cropper)
            extraction = Extraction(
                clips, digests, np.asarray(dataset.target), cropper, self._store
            )
            for (flow, descriptor), product in self._products(frames).items():
                self._names[name, frames, flow, descriptor] = extraction.want(product)
            found[frames] = (
                extraction,
                extraction.run(f"Describing {name} ({frames})", self._n_jobs, skip_no_face),
            )
        keep = np.logical_and.reduce([has_face for _, has_face in found.values()])
        if not keep.any():
            raise InputError(f"No face was found in any clip of {name}.")
        for frames, (extraction, has_face) in found.items():
            self._extractions[name, frames] = extraction, np.flatnonzero(keep[has_face])
        return select(dataset, keep, NO_FACE)

    def test(self, trials: list[Trial]) -> list[Outcome]:
        cases = [
            (trial, method, self._key(trial, method))
            for trial in trials
            for method in self._parts.methods
            if all((source, method.frames) in self._extractions for source in trial.sources)
        ]
        missing = {key: (trial, method) for trial, method, key in cases if key not in self._store}
        for done, (key, record) in enumerate(run_jobs(self._jobs(missing), self._n_jobs), 1):
            self._store[key] = record
            announce("Training and testing", len(cases) - len(missing) + done, len(cases))
        return [self._outcome(trial, method, self._store[key]) for trial, method, key in cases]

    def templates(self, trial: Trial) -> FlowTemplateCorrelator | None:
        """Each class's mean flows by the first flow method, for the report's figure."""
        frames, flow = next(iter(self._parts.frames)), next(iter(self._parts.flows))
        if (trial.sources[0], frames, flow, "") not in self._names:
            return None
        flows = self._values(trial, Method(frames, flow, "", ""), flow)
        return FlowTemplateCorrelator(template_size=20).fit(flows, trial.y, trial.groups)

    def _frames_for(self, name: str, dataset: Bunch) -> dict[str, Any]:
        """The choices of frames that a dataset's clips are long enough to tell apart."""
        choices = self._parts.frames
        moving = [choice for choice in choices if choice != STILL]
        lengths = {clip.length for clip in as_clips(dataset.data, allow_still=True)}
        if lengths == {1} and STILL not in choices:
            raise InputError(
                f"{name} holds single photographs, and these methods need motion. Use the "
                "descriptor 'still' (--descriptors still)."
            )
        if lengths == {1} and moving:
            self.notes.append(f"{name} holds only stills, so just the methods for those were run.")
            return {STILL: STILL}
        if lengths == {2} and moving[1:]:
            self.notes.append(
                f"{name} holds only pairs, so just its first choice of frames was run."
            )
            return {key: choice for key, choice in choices.items() if key not in moving[1:]}
        return choices

    def _products(self, frames: str) -> dict[tuple[str, str], Product]:
        parts, products = self._parts, {}
        for method in (method for method in parts.methods if method.frames == frames):
            steps, size = parts.steps(method.descriptor), parts.study.flow_size
            if method.descriptor == NONE:
                size = getattr(parts.classifiers[method.classifier], "size", size)
            stateless = steps if all(map(is_stateless, steps)) else ()
            for flow in method.training_flows():
                products[flow, method.product] = Product(parts.flows.get(flow), size, stateless)
        flow = next(iter(parts.flows))
        if any(key[0] == flow for key in products) and frames == next(iter(parts.frames)):
            products[flow, ""] = Product(parts.flows[flow], _TEMPLATE_SIZE, ())
        return products

    def _sources(
        self, trial: Trial, method: Method, flow: str
    ) -> Iterator[tuple[Extraction, np.ndarray, str]]:
        for source in trial.sources:
            yield (
                *self._extractions[source, method.frames],
                self._names[source, method.frames, flow, method.product],
            )

    def _values(self, trial: Trial, method: Method, flow: str) -> list[np.ndarray]:
        sources = self._sources(trial, method, flow)
        return [
            row for extraction, kept, name in sources for row in take(extraction.values(name), kept)
        ]

    def _model(self, method: Method) -> Any:
        steps, classifier = (
            self._parts.steps(method.descriptor),
            self._parts.classifiers[method.classifier],
        )
        if all(map(is_stateless, steps)):
            return classifier
        return make_pipeline(steps[0] if len(steps) == 1 else make_union(*steps), classifier)

    def _key(self, trial: Trial, method: Method) -> str:
        inputs = [
            digest(extraction.key(name), kept)
            for flow in method.training_flows()
            for extraction, kept, name in self._sources(trial, method, flow)
        ]
        subjects = None if trial.groups is None else trial.groups.tolist()
        sides = (side for split in trial.splits for side in split)
        return digest(identity(self._model(method)), inputs, trial.y.tolist(), subjects, *sides)

    def _jobs(self, missing: dict[str, tuple[Trial, Method]]) -> Iterator[Job]:
        for key, (trial, method) in missing.items():
            flows = method.training_flows()
            loaded = {flow: self._values(trial, method, flow) for flow in set(flows)}
            versions = [loaded[flow] for flow in flows]
            model, name = self._model(method), f"Testing {' + '.join(method[1:4])} on {trial.name}"
            yield name, partial(_test, key, model, versions, trial.y, trial.groups, trial.splits)

    def _outcome(self, trial: Trial, method: Method, record: Record) -> Outcome:
        evaluation = _from_record(record, trial.y)
        *_, (extraction, _, name) = self._sources(trial, method, method.flow)
        seconds = extraction.seconds(name) + evaluation.seconds_per_sample
        return Outcome(trial, method, evaluation, seconds)


def _test(
    key: str, model: Any, versions: list[list[np.ndarray]], y: np.ndarray, groups: Any, splits: Any
) -> tuple[str, Record]:
    """One job: a method on every split."""
    with report_progress(lambda *_: None):
        evaluation = run_splits(model, stacked(versions[0]), y, groups, splits, versions[1:])
    rows = evaluation.predictions
    scores = rows.filter(regex="^score_")
    return key, {
        "split": rows["split"].to_numpy(),
        "sample": rows["sample"].to_numpy(),
        "predicted_class": np.searchsorted(np.unique(y), rows["predicted"]),
        "scores": scores.to_numpy(float),
        "score_names": scores.columns.to_numpy(str),
        "subject_independent": np.array(evaluation.subject_independent),
        "seconds": np.array(evaluation.seconds_per_sample),
    }


def _from_record(record: Record, y: np.ndarray) -> Evaluation:
    table = {
        "split": record["split"],
        "sample": record["sample"],
        "label": y[record["sample"]],
        "predicted": np.unique(y)[record["predicted_class"]],
        **dict(zip(record["score_names"].tolist(), record["scores"].T, strict=True)),
    }
    independent, seconds = bool(record["subject_independent"]), float(record["seconds"])
    return Evaluation(pd.DataFrame(table), independent, seconds)
