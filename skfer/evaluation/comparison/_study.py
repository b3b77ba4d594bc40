"""What a comparison compares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any, NamedTuple

from sklearn.utils import get_tags

from skfer._params import check_choice
from skfer.evaluation._evaluate import is_stateless
from skfer.evaluation._splits import PROTOCOLS
from skfer.evaluation.comparison._catalog import CLASSIFIERS, DESCRIPTORS
from skfer.exceptions import SkferError
from skfer.faces import FaceCropper
from skfer.flow import resolve_method
from skfer.models import FlowCNN, FlowRNN, torch_modules

METRICS = {
    "balanced_accuracy": "balanced accuracy",
    "accuracy": "accuracy",
    "f1": "unweighted F1",
    "auc": "AUC",
}
NONE = "none"
Choices = Sequence[Any] | Mapping[str, Any]
AUTO = "auto"
STILL = "still"


class Published(NamedTuple):
    """A paper's mean recalls on one dataset, by descriptor, as fractions of 1."""

    source: str
    clips: int
    classes: int
    recalls: Mapping[str, float]


class Method(NamedTuple):
    """One way from clips to labels. `extra_flows` are added in training, joined by "+"."""

    frames: str
    flow: str
    descriptor: str
    classifier: str
    extra_flows: str = NONE

    @property
    def product(self) -> str:
        """The name of whatever takes its flows."""
        return self.classifier if self.descriptor == NONE else self.descriptor

    def training_flows(self) -> list[str]:
        return [self.flow, *([] if self.extra_flows == NONE else self.extra_flows.split("+"))]


@dataclass(frozen=True)
class Study:
    """The settings of a comparison.

    Attributes
    ----------
    flows, descriptors, classifiers
        Names, or a dict from names of your own to objects. A descriptor takes flows, unless its
        `takes_faces` is true. A classifier of flows, such as "cnn", goes without a descriptor.
    frames
        Values of `FaceCropper`'s `frames`: "apex" is TIM2, and 10 is TIM10. "still" goes with
        the descriptors that `takes_stills`, and the descriptor "still" always goes with it.
    cropper
        Its `frames` and `cache` are not used.
    detector
        A detector of `FaceCropper`, for every dataset. "auto" takes the cropper's own, unless a
        dataset is cropped already or is among `whole_frames`.
    whole_frames
        The names of datasets that are not cropped.
    flow_size
        The side to which flows are resampled before they are described.
    protocol, n_splits, by_subject, random_state
        As in `ProtocolSplit`. All methods share the splits.
    metric
        What methods are ranked by: "balanced_accuracy", "accuracy", "f1" or "auc".
    labels, min_frames
        Leave out other classes, and shorter sequences.
    augment, augment_classifier
        A base flow and up to four others. Adds a method for each subset of the others, and controls
        that repeat the base. A classifier of features goes with the first flow descriptor.
    as_published
        Pair descriptors and networks with TIM2 or TIM10 only as the papers do.
    published
        By dataset, figures to show beside the measured ones.
    notes
        Shown in the report.
    """

    flows: Choices = ("brox", "farneback", "tvl1", "dis")
    descriptors: Choices = ("polar", "hof", "hoof", "lmp", "fusion")
    classifiers: Choices = ("svm",)
    frames: Sequence[str | int] = ("apex",)
    cropper: FaceCropper = field(default_factory=lambda: FaceCropper(size=128))
    flow_size: int | None = None
    protocol: str = "60-40"
    n_splits: int | None = None
    by_subject: bool = True
    random_state: int = 0
    metric: str = "balanced_accuracy"
    labels: Sequence[str] | None = None
    min_frames: int = 2
    augment: Sequence[str] = ()
    augment_classifier: str = "cnn"
    as_published: bool = False
    notes: Sequence[str] = ()
    detector: Any = AUTO
    whole_frames: Sequence[str] = ()
    published: Mapping[str, Published] = field(default_factory=dict)

    def loader_options(self) -> dict[str, Any]:
        """The arguments of `load_dataset` that give what this study's methods take."""
        detector = self.cropper.detector if self.detector == AUTO else self.detector
        return {"landmarks": detector == "landmarks", "stills": list(Parts(self).frames) == [STILL]}


class Parts:
    """A study's names turned into objects, and the methods that they make."""

    def __init__(self, study: Study) -> None:
        check_choice("metric", study.metric, METRICS)
        check_choice("protocol", study.protocol, PROTOCOLS)
        self.study = study
        self.flows = _named("flows", study.flows, resolve_method)
        self.descriptors = _named(
            "descriptors", study.descriptors, _from("A descriptor", DESCRIPTORS)
        )
        self.classifiers = _named(
            "classifiers", study.classifiers, _from("A classifier", CLASSIFIERS)
        )
        for name in self.descriptors:
            steps = self.steps(name)
            kinds = {getattr(step, "takes_faces", False) for step in steps}
            if len(kinds) > 1 and not all(map(is_stateless, steps)):
                raise SkferError(
                    f"The descriptor {name!r} joins steps of faces and of flows, and one of them "
                    "learns. Compare them apart, or give `evaluate` a pipeline that joins them."
                )
        frames = [study.frames] if isinstance(study.frames, str | int) else study.frames
        self.frames = {str(choice): choice for choice in frames}
        for choice in frames:
            FaceCropper(frames=choice).fit(None)
        if study.detector != AUTO:
            FaceCropper(detector=study.detector).fit(None)
        self.ranked = list(dict.fromkeys(self._grid()))
        self.augmented = self._augmented()
        self.methods = list(dict.fromkeys(self.ranked + self.augmented))
        if not self.ranked:
            raise SkferError(
                "The paper has none of these combinations. Change frames, or the preset."
                if STILL not in self.frames
                else "None of these methods takes a single frame. Use the descriptor 'still'."
            )
        # Stills come last, since the first choice gives the report its flows and faces.
        used = {method.frames for method in self.methods}
        choices = sorted((self.frames | {STILL: STILL}).items(), key=lambda item: item[0] == STILL)
        self.frames = {name: choice for name, choice in choices if name in used}
        if any(isinstance(classifier, FlowCNN) for classifier in self.classifiers.values()):
            torch_modules()

    def steps(self, descriptor: str) -> tuple[Any, ...]:
        value = self.descriptors.get(descriptor, ())
        return value if isinstance(value, tuple) else (value,)

    def _takes_stills(self, descriptor: str) -> bool:
        steps = self.steps(descriptor)
        return bool(steps) and all(getattr(step, "takes_stills", False) for step in steps)

    def _grid(self) -> list[Method]:
        methods = []
        for frames, flow, descriptor, classifier in product(
            self.frames, self.flows, self.descriptors, self.classifiers
        ):
            model = self.classifiers[classifier]
            if takes_flows(model):
                descriptor = NONE
            elif all(getattr(step, "takes_faces", False) for step in self.steps(descriptor)):
                flow = NONE
            if descriptor == STILL:
                frames = STILL
            elif frames == STILL and not self._takes_stills(descriptor):
                continue
            is_tim2 = frames in ("apex", "last", "2")
            unpublished = (
                isinstance(model, FlowRNN) == is_tim2
                if takes_flows(model)
                else descriptor == "polar" and not is_tim2
            )
            if not (unpublished and self.study.as_published):
                methods.append(Method(frames, flow, descriptor, classifier))
        return methods

    def _augmented(self) -> list[Method]:
        if not self.study.augment:
            return []
        base, *others = self.study.augment
        if not 1 <= len(others) <= 4 or len({base, *others}) <= len(others):
            raise SkferError(
                f"augment must be a base flow and one to four others; got {self.study.augment!r}."
            )
        name, descriptor = self.study.augment_classifier, NONE
        self.flows |= {
            flow: resolve_method(flow) for flow in (base, *others) if flow not in self.flows
        }
        if name not in self.classifiers:
            self.classifiers[name] = _from("A classifier", CLASSIFIERS)(name)
        if not takes_flows(self.classifiers[name]):
            on_flows = (
                method for method in self.ranked if NONE not in (method.flow, method.descriptor)
            )
            descriptor = next((method.descriptor for method in on_flows), "hof")
            self.descriptors.setdefault(descriptor, DESCRIPTORS["hof"]())
        counts = range(1, len(others) + 1)
        extras = [subset for count in counts for subset in combinations(others, count)]
        extras += [(base,) * count for count in counts]
        frames = next((choice for choice in self.frames if choice != STILL), "apex")
        self.frames.setdefault(frames, frames)
        plain = Method(frames, base, descriptor, name)
        return [plain, *(plain._replace(extra_flows="+".join(subset)) for subset in extras)]


def takes_flows(classifier: Any) -> bool:
    return not get_tags(_first_step(classifier)).input_tags.two_d_array


def _first_step(model: Any) -> Any:
    return _first_step(model.steps[0][1]) if hasattr(model, "steps") else model


def _from(kind: str, catalog: Mapping[str, Callable[[], Any]]) -> Callable[[str], Any]:
    def build(name: str) -> Any:
        check_choice(kind, name, catalog)
        return catalog[name]()

    return build


def _named(kind: str, choices: Choices, build: Callable[[Any], Any]) -> dict[str, Any]:
    if not isinstance(choices, Mapping):
        items = [choices] if isinstance(choices, str) else choices
        choices = {item if isinstance(item, str) else repr(item): item for item in items}
    if not choices or NONE in choices or (kind == "flows" and any("+" in name for name in choices)):
        raise SkferError(
            f"Give one or more {kind}, with no {NONE!r} or '+' as names; got {list(choices)}."
        )
    return {name: build(item) if isinstance(item, str) else item for name, item in choices.items()}
