"""The `FaceCropper` estimator."""

from typing import Any

import numpy as np

from skfer._base import GivesArrays, StatelessStep
from skfer._cache import open_cache
from skfer._fingerprint import computation_digest, digest, file_digest
from skfer._params import check_choice, check_integer
from skfer._samples import map_samples
from skfer.exceptions import NoFaceError
from skfer.faces._crop import OpenClip
from skfer.faces._detectors import BUILT_IN_DETECTORS, resolve_detector
from skfer.faces._light import normalize_grey
from skfer.io import Clip, as_clips, is_path

MAX_SIZE = 2048


class FaceCropper(GivesArrays, StatelessStep):
    """Turn clips into grey face crops `(n, T, size, size)`.

    The largest face of the first frame that has one is cropped, and that same face in the later
    frames. Frames in which it is lost are passed over.

    Parameters
    ----------
    size : int
        Side of a crop, in pixels.
    frames : {"apex", "last", "all", "still"} or int
        Which frames to keep: the first and the spotted peak, the first and the last, every one, or
        that many from the first to the peak (10 is TIM10). "still" keeps one: a photograph, or a
        clip's peak.
    detector : "mesh", "viola-jones", "landmarks", None, path or callable
        "mesh" unwraps a face in any pose onto the frontal mean face. The others give a flat crop.
        "landmarks" crops to the box of a face's points, as Allaert et al. do: those of a clip
        `WithLandmarks`, or else the mesh's. None takes the whole frame. A path names a YuNet
        `.onnx` model. A callable takes a grey uint8 frame and returns boxes
        `(x, y, width, height)`. A clip `WithLandmarks` needs no search for its face.
    align : bool
        Level, centre and scale a detected face. Without it the crop is a flat, upright box.
    stabilize : bool
        Move the crop with the head, so that only the skin's motion is left.
    face : int
        Which face to crop where there are several: 0 is the largest, 1 the next, and so on.
    spacing : {"motion", "even"}
        Where `frames` is a count: take those in which the face changes most, or space them evenly.
    normalize : bool
        Map each clip's grey levels so that its first crop has mean 128 and deviation 40.
    n_jobs : int, optional
        Threads across samples.
    cache : "memory", path or None
        Where to keep each sample's crops for the next call. Only a path puts faces on the disk.

    References
    ----------
    Kartynnik, Ablavatski, Grishchenko and Grundmann (2019). "Real-time Facial Surface Geometry from
    Monocular Video on Mobile GPUs". arXiv:1907.06724.

    Viola and Jones (2001). "Rapid Object Detection Using a Boosted Cascade of Simple Features".
    CVPR.

    Allaert, Ward, Bilasco, Djeraba and Bennamoun. "A comparative study on Optical Flow for Facial
    Expression Analysis". arXiv:1904.11592.

    Examples
    --------
    >>> from skfer.datasets import make_expressions
    >>> clips = make_expressions(1, labels=["fear"], n_frames=6)
    >>> FaceCropper(size=128).transform(clips.data).shape
    (1, 2, 128, 128)
    """

    def __init__(
        self,
        size: int = 256,
        frames: str | int = "apex",
        detector: Any = "mesh",
        align: bool = True,
        stabilize: bool = True,
        *,
        face: int = 0,
        spacing: str = "motion",
        normalize: bool = False,
        n_jobs: int | None = None,
        cache: Any = "memory",
    ) -> None:
        self.size = size
        self.frames = frames
        self.detector = detector
        self.align = align
        self.stabilize = stabilize
        self.face = face
        self.spacing = spacing
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.cache = cache

    def transform(self, X: Any) -> np.ndarray | list[np.ndarray]:
        """Return the faces: one uint8 array, or a list where the clips give different lengths."""
        return self._crop_all(X, skip_faceless=False)

    def has_face(self, X: Any) -> np.ndarray:
        """Return for each clip whether `transform` would find its face. The crops stay cached."""
        return np.array([len(faces) > 0 for faces in self._crop_all(X, skip_faceless=True)])

    def count_faces(self, X: Any) -> np.ndarray:
        """Return the number of faces in the frame that each clip starts at.

        Those under a quarter of the cropped one's width are not counted.
        """
        self._check_params()
        clips = self._clips(X)

        def count(indices: list[int]) -> list[np.ndarray]:
            (clip,) = (clips[index] for index in indices)
            with clip.named_errors():
                return [np.array(self.open(clip).count_faces())]

        return np.asarray(map_samples("Counting faces", count, len(clips), n_jobs=self.n_jobs))

    def open(self, clip: Clip) -> OpenClip:
        """Find the face that one clip starts with, for code that follows it frame by frame."""
        return OpenClip(clip, resolve_detector(self.detector, self.align), self.face)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the one channel of the crops."""
        return np.array(["grey"], dtype=object)

    def _crop_all(self, X: Any, skip_faceless: bool) -> np.ndarray | list[np.ndarray]:
        self._check_params()
        clips, cache = self._clips(X), open_cache(self.cache)
        settings = self.settings_digest() if cache else None

        def compute(indices: list[int]) -> list[np.ndarray]:
            (clip,) = (clips[index] for index in indices)
            with clip.named_errors():
                by_motion = self.spacing == "motion"
                faces = self.open(clip).crops(self.size, self.frames, by_motion, self.stabilize)
            return [normalize_grey(faces) if self.normalize else faces]

        def key(index: int) -> str:
            with clips[index].named_errors():
                return digest(settings, clips[index].digest())

        return map_samples(
            "Cropping faces",
            compute,
            len(clips),
            n_jobs=self.n_jobs,
            cache=cache if settings else None,
            key=key,
            tolerated=(NoFaceError,) if skip_faceless else (),
        )

    def _clips(self, X: Any) -> list[Clip]:
        return as_clips(X, allow_still=self.frames == "still")

    def settings_digest(self) -> str | None:
        """Identify what the crops depend on besides the clips, or return None if it cannot be."""
        params = self.get_params(deep=False)
        if is_path(self.detector) and self.detector not in BUILT_IN_DETECTORS:
            params["detector"] = file_digest(self.detector)
        names = sorted(params.keys() - {"n_jobs", "cache"})
        return computation_digest("faces", *(params[name] for name in names))

    def _check_params(self) -> None:
        check_integer("size", self.size, 16, MAX_SIZE)
        if isinstance(self.frames, str):
            check_choice("frames", self.frames, ("apex", "last", "all", "still"))
        else:
            check_integer("frames", self.frames, 2, 1000)
        check_integer("face", self.face, 0, 1000)
        check_choice("align", self.align, (True, False))
        check_choice("stabilize", self.stabilize, (True, False))
        check_choice("normalize", self.normalize, (True, False))
        check_choice("spacing", self.spacing, ("motion", "even"))
        resolve_detector(self.detector)
        open_cache(self.cache)
