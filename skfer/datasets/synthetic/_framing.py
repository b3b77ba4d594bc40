"""Find the face in a photograph, and frame it as a drawn one would be."""

from os import PathLike

import cv2
import numpy as np

from skfer.datasets.synthetic._canvas import Grid, bell, look_up
from skfer.datasets.synthetic._face import Face
from skfer.datasets.synthetic._photograph import wrap_photograph
from skfer.datasets.synthetic._portrait import frame_face
from skfer.exceptions import NoFaceError
from skfer.faces import CROP_PUPILS, locate_face
from skfer.io import read_frame


def frame_photograph(
    photograph: str | PathLike[str] | np.ndarray,
    index: int,
    frame_size: tuple[int, int],
    rng: np.random.Generator,
) -> Face:
    image = read_frame(photograph, color=True)
    pupils = find_pupils(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    if pupils is None:
        name = "an array" if isinstance(photograph, np.ndarray) else str(photograph)
        raise NoFaceError(
            f"No face was found in photographs[{index}] ({name}); expected a frontal face. "
            "If it has one, give its pupils to wrap_photograph."
        )
    left, right = pupils
    origin, distance = frame_face(frame_size, rng)
    shrink = abs(right - left) / distance
    if shrink > 1:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 * shrink)
    points = Grid.spanning(-origin / distance, frame_size, 1 / distance).points
    framed = look_up(image, (left + right) / 2 + (right - left) * points)
    new_pupils = [(origin.real + side * distance, origin.imag) for side in (-0.5, 0.5)]
    return wrap_photograph(framed, new_pupils, random_state=rng)


def find_pupils(grey: np.ndarray) -> tuple[complex, complex] | None:
    """The dark spots nearest to where the aligned face has its pupils."""
    matrix = locate_face(grey)
    if matrix is None:
        return None
    left, right = (complex(*matrix @ (pupil.real, pupil.imag, 1)) for pupil in CROP_PUPILS)
    patch = Grid.between(-0.3 - 0.3j, 0.3 + 0.3j, 0.01)

    def refine(guess: complex) -> complex:
        points = guess + (right - left) * patch.points
        # An iris is darker than the white on both sides of it; lashes and brows are not.
        eye = cv2.GaussianBlur(look_up(grey, points).astype(np.float32), (0, 0), 4)
        beside = np.roll(eye, 13, axis=1) + np.roll(eye, -13, axis=1)
        score = (beside - 2 * eye) * bell(np.abs(patch.points) / 0.12)
        return complex(points.flat[np.argmax(score)])

    return refine(left), refine(right)
