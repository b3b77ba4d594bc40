"""The `Tracker`: a frame in, its rows out."""

from typing import Any

from skfer._opencv import serial_opencv
from skfer._params import check_number
from skfer.exceptions import NoFaceError
from skfer.faces import Pyramid, search
from skfer.io import read_frame
from skfer.models import StarterClassifier, load_starter_model
from skfer.tracking._observations import OK, Observation, status_of
from skfer.tracking._own_model import OwnModel
from skfer.tracking._people import People
from skfer.tracking._rows import Answer, Row, RowMaker
from skfer.tracking._scene import CROWDED, Scene
from skfer.tracking._sources import TimedReader
from skfer.tracking._track import Track
from skfer.tracking._view import View

_JUMP = 0.008  # Face widths. A change of intensity between two frames that needs a new answer.
# While the intensity and each region have changed by less than these, the last answer stands.
_STIR, _REGION_STIR = 0.0015, 0.004
_MESH_AT_LEAST_EVERY = 0.4  # Seconds.


class Tracker:
    """Follows everyone in a stream of frames, and answers for each frame at once.

    `track_expressions` gives better rows, a moment later, since it also looks ahead.

    Parameters
    ----------
    model : fitted model, optional
        One that starts with a `FaceCropper`, and gives classes, action units or a number. By
        default, the starter model.
    neutral : image path or array, optional
        A photograph of one person's neutral face. Anyone else's is found in the frames.
    threshold : float, optional
        The intensity, in face widths, below which a face is neutral. By default the starter model
        needs none, and another follows its `MovementGate`, from 0.002 to 0.0028.
    classify_every : float
        Seconds between runs of the mesh and the model while a face moves; 0 runs them on every
        frame. They also run after a sudden change, and at least every 0.4 seconds. Motion is
        measured on every frame.
    landmarks : bool
        Add the mesh's points to each row, as `x_0`, `y_0`, `z_0` to `z_467`.

    Attributes
    ----------
    columns : list of str
        The keys of every row, which docs/video.md explains.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> (row,) = Tracker().update(draw_face().render({6: 1, 12: 1, 25: 1}).frame, time=0.0)
    >>> row["person"], row["label"]
    (1, 'happiness')
    """

    def __init__(
        self,
        model: Any = None,
        *,
        neutral: Any = None,
        threshold: float | None = None,
        classify_every: float = 0.2,
        landmarks: bool = False,
    ) -> None:
        check_number("classify_every", classify_every, 0)
        if threshold is not None:
            check_number("threshold", threshold, 0, 1)
        is_starter = isinstance(model, StarterClassifier)
        self._judge = (model if is_starter else load_starter_model()).judge()
        own = None if model is None or is_starter else OwnModel(model, threshold)
        self.rows = RowMaker(self._judge, own, threshold, landmarks)
        self.people = People(self._judge, None if neutral is None else _face_in(neutral))
        self.columns = self.rows.columns
        self._scene = Scene(self.people, _MESH_AT_LEAST_EVERY if classify_every else 0)
        self._read = TimedReader()
        self._latest: dict[Track, Observation] = {}
        self._keys: dict[Track, Observation] = {}
        self._classify_every = classify_every
        self._answers: dict[int, Answer | None] = {}

    def update(self, frame: Any, time: float) -> list[Row]:
        """Take an RGB or grey frame and its time in seconds, and return a row for each person.

        With nobody in view, the one row has the status "no_face".
        """
        number, rows, answers = self._read.count, [], {}
        with serial_opencv():
            for seen in self.observe(frame, time):
                person = seen.person.number
                is_fresh = seen.look is not None and seen.status == OK
                answers[person] = self.rows.answer(seen) if is_fresh else self._answers.get(person)
                rows.append(self.rows.row(seen, answers[person], seen.intensity))
                seen.person.speech.forget(time)
        self._answers = answers
        return rows or [self.rows.empty(number, time)]

    def observe(self, frame: Any, time: float) -> list[Observation]:
        """The first half of `update`, for code that makes the rows later."""
        number, pyramid = self._read.count, Pyramid(self._read(frame, time))
        tracks = sorted(self._scene.advance(pyramid, time), key=lambda track: track.person.number)
        self._latest = {track: self._observe(track, tracks, pyramid, number) for track in tracks}
        self._keys = {track: self._keys[track] for track in tracks}
        return list(self._latest.values())

    def _observe(
        self, track: Track, tracks: list[Track], frame: Pyramid, number: int
    ) -> Observation:
        person, last, time = track.person, self._latest.get(track), self._read.time
        seen = Observation(number, time, person, track.view)
        if last and not track.view.is_meshed and self._is_due(last, self._keys[track]):
            track.mesh_now(frame, time)
        if last and not track.view.is_meshed:
            seen.status, motion = last.status, seen.measure()
            has_left = seen.status == OK != status_of(seen.view, is_covered=False)
            if has_left or abs(seen.intensity - last.intensity) > _JUMP:
                track.mesh_now(frame, time)
        if track.view.is_meshed:
            view, self._keys[track] = track.view, seen
            seen.view = view
            look = seen.look = self._judge.look(view.pyramid, view.face)
            seen.status = status_of(view, look.is_covered or _is_behind(track, tracks))
            if seen.status == OK:
                person.consider(view, look, number, time)
            motion = seen.measure()
        if seen.status == OK:
            person.speech.add(time, motion)
        return seen

    def _is_due(self, last: Observation, key: Observation) -> bool:
        """Whether the face had changed by the last frame since the model's last answer, `key`."""
        if self._read.time - key.time < self._classify_every - 1e-3:
            return False
        changes = (abs(now - then) for now, then in zip(last.regions, key.regions, strict=True))
        is_fading = _STIR < key.intensity > 2 * last.intensity
        has_changed = abs(last.intensity - key.intensity) > _STIR or max(changes) > _REGION_STIR
        return is_fading or has_changed


def _is_behind(track: Track, tracks: list[Track]) -> bool:
    """Of two heads that overlap, the hidden one is the one that has changed more."""
    near = [one for one in tracks if one.distance_to(track.view.pose) < CROWDED]
    return len(near) > 1 and track is min(near, key=Track.resemblance_to_rest)


def _face_in(photograph: Any) -> View:
    pyramid = Pyramid(read_frame(photograph))
    with serial_opencv():
        faces = search(pyramid, largest=True)
    if not faces:
        raise NoFaceError(
            "No face was found in the neutral photograph. Give a clear one, or leave it out."
        )
    return View.of(pyramid, faces[0])
