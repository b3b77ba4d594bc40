"""The first stage of a comparison: each crop, flow and feature, computed once for all splits."""

import time
from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from skfer._fingerprint import digest
from skfer._samples import announce, report_progress
from skfer.evaluation._evaluate import run_stateless
from skfer.evaluation.comparison._jobs import Job, run_jobs
from skfer.evaluation.comparison._store import Record, Store, identity
from skfer.exceptions import NoFaceError, SkferError
from skfer.faces import FaceCropper
from skfer.features import FlowResizer
from skfer.flow import OpticalFlow
from skfer.io import Clip, renamed

_CLIPS_A_JOB = 8


class Product(NamedTuple):
    """What to keep of each clip: the joined features of `steps`, or else its flows."""

    flow: Any
    flow_size: int | None
    steps: tuple[Any, ...]

    @property
    def is_faces(self) -> bool:
        return self.flow is None and not self.steps


class Extraction:
    """The products of one dataset's clips under one cropper, kept in a store chunk by chunk."""

    def __init__(
        self,
        clips: list[Clip],
        digests: list[str],
        labels: np.ndarray,
        cropper: FaceCropper,
        store: Store,
    ) -> None:
        self._store, self._cropper, self._labels = store, cropper, np.unique(labels)
        starts = range(0, len(clips), _CLIPS_A_JOB)
        settings = cropper.settings_digest() or identity(object())
        self._chunks = [clips[start : start + _CLIPS_A_JOB] for start in starts]
        self._keys = [digest(settings, digests[start : start + _CLIPS_A_JOB]) for start in starts]
        self._products: dict[str, Product] = {}

    def want(self, product: Product) -> str:
        """Ask for a product, and return its name."""
        name = identity(
            product.flow, product.flow_size, *product.steps, repr(self._labels.tolist())
        )
        self._products.setdefault(name, product)
        return name

    def key(self, name: str) -> str:
        """Identify a product's values."""
        return digest(name, self._keys)

    def run(self, task: str, n_jobs: int | None, skip_no_face: bool) -> np.ndarray:
        """Compute what the store lacks, and return whether each clip has a face."""
        wanted = []
        for key, clips in zip(self._keys, self._chunks, strict=True):
            missing = {
                name: product
                for name, product in self._products.items()
                if not all(digest(key, name, *part) in self._store for part in ([], ["time"]))
            }
            is_done = not missing and key in self._store
            if not (is_done and (skip_no_face or self._store[key]["has_face"].all())):
                wanted.append((key, clips, missing))
        left, total = sum(len(clips) for _, clips, _ in wanted), sum(map(len, self._chunks))
        jobs = (self._job(*one, skip_no_face) for one in wanted)
        for key, has_face, records in run_jobs(jobs, n_jobs):
            self._store[key] = {"has_face": has_face}
            for name, record in records.items():
                self._store[digest(key, name, "time")] = {"seconds": record.pop("seconds")}
                if self._products[name].is_faces:  # Nobody asked for faces on the disk.
                    self._store.hold(digest(key, name), record)
                else:
                    self._store[digest(key, name)] = record
            left -= len(has_face)
            announce(task, total - left, total)
        return np.concatenate([self._store[key]["has_face"] for key in self._keys])

    def values(self, name: str) -> list[np.ndarray]:
        """A product for each clip that has a face."""
        samples = []
        for key in self._keys:
            record = self._store[digest(key, name)]
            samples += np.split(record["values"], np.cumsum(record["lengths"]))[:-1]
        return samples

    def seconds(self, name: str) -> float:
        """Time a clip, from file to product. The median leaves out the first job's compiling."""
        records = (self._store[digest(key, name, "time")] for key in self._keys)
        return float(np.nanmedian([record["seconds"] for record in records]))

    def _job(
        self, key: str, clips: list[Clip], products: dict[str, Product], skip_no_face: bool
    ) -> Job:
        cropper = self._cropper
        if key == self._keys[len(self._keys) // 2]:  # Reading a cache is not the method's time.
            cropper = clone(cropper).set_params(cache=None)
        call = partial(_extract, key, clips, self._labels, cropper, products, skip_no_face)
        return _span(clips), call


def _extract(
    key: str,
    clips: list[Clip],
    labels: np.ndarray,
    cropper: FaceCropper,
    products: dict[str, Product],
    skip_no_face: bool,
) -> tuple[str, np.ndarray, dict[str, Record]]:
    """One job: its key, which of its clips have a face, and a record of each product."""
    with report_progress(lambda *_: None):
        found, crop_seconds = _timed(
            lambda: [_faces(cropper, clip, skip_no_face) for clip in clips]
        )
        has_face, records = np.array([faces is not None for faces in found]), {}
        faces = [sample for sample in found if sample is not None]
        flows_of: dict[int, tuple[Any, float]] = {}
        try:
            for name, product in products.items():
                samples: list[np.ndarray] = []
                flows, flow_seconds, seconds = None, 0.0, np.nan
                if faces and product.flow is not None:
                    if id(product.flow) not in flows_of:
                        step = OpticalFlow(product.flow, cache=cropper.cache)
                        flows_of[id(product.flow)] = _timed(step.transform, faces)
                    flows, flow_seconds = flows_of[id(product.flow)]
                if faces:
                    samples, own_seconds = _timed(_describe, product, faces, flows, labels)
                if faces and cropper.cache is None:
                    seconds = crop_seconds / len(clips) + (flow_seconds + own_seconds) / len(faces)
                records[name] = {
                    "values": np.concatenate(samples or [np.empty(0)]),
                    "lengths": np.array(list(map(len, samples)), int),
                    "seconds": np.array(seconds),
                }
        except SkferError as error:
            raise renamed(error, list(compress(clips, has_face))) from error
    return key, has_face, records


def _span(clips: list[Clip]) -> str:
    return f"The job of {len(clips)} clips from {clips[0].name}"


def _faces(cropper: FaceCropper, clip: Clip, skip_no_face: bool) -> np.ndarray | None:
    try:
        return cropper.transform([clip])[0]
    except NoFaceError:
        if not skip_no_face:
            raise
        return None


def _describe(product: Product, faces: Any, flows: Any, labels: np.ndarray) -> list[np.ndarray]:
    if flows is not None and product.flow_size:
        flows = FlowResizer(product.flow_size).transform(flows)
    if not product.steps:
        return list(faces if flows is None else flows)
    inputs = (faces if getattr(step, "takes_faces", False) else flows for step in product.steps)
    blocks = [run_stateless(step, X, labels) for step, X in zip(product.steps, inputs, strict=True)]
    return list(np.hstack(blocks))


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start
