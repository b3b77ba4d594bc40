"""Render a face in motion, and say exactly where each pixel went."""

from copy import copy
from functools import cached_property

import cv2
import numpy as np

from skfer._params import check_number
from skfer.datasets.synthetic._action_units import (
    Activation,
    Intensities,
    sample_pulls,
    skin_movement,
)
from skfer.datasets.synthetic._anatomy import Anatomy
from skfer.datasets.synthetic._canvas import Canvas, Grid, as_pairs, look_up, ramp, to_bytes
from skfer.datasets.synthetic._checks import Seed, check_generator, check_pair
from skfer.datasets.synthetic._creases import Creases
from skfer.datasets.synthetic._manner import PLAIN_MANNER, Relief, improvise_pulls, sample_manner
from skfer.datasets.synthetic._openings import (
    Slide,
    jaw_drop,
    mouth_interior,
    near_eyes,
    near_mouth,
    slide_lids,
    slide_lips,
    turn_eyeballs,
)
from skfer.datasets.synthetic._pose import HeadPose, in_plane_motion, turning_movement
from skfer.datasets.synthetic._warp import SmoothWarp
from skfer.datasets.synthetic._wrinkles import Wrinkles
from skfer.exceptions import SkferError
from skfer.faces import CROP_PUPILS

# What a pixel shows, which decides how it moves.
_SKIN, _EYEBALL, _SKULL, _JAW = range(4)

_Pixels = tuple[np.ndarray, ...]  # rows and columns


class Face:
    """A neutral face that can be moved. Get one from `draw_face` or `wrap_photograph`.

    Attributes
    ----------
    image : ndarray of shape (H, W, 3), uint8
        The face at rest, in RGB.
    pupils : ndarray of shape (2, 2)
        ``(x, y)`` of the pupil on the picture's left, then of the other.
    pupil_distance : float
        In pixels.

    Examples
    --------
    >>> from skfer.datasets.synthetic import HeadPose, draw_face
    >>> face = draw_face(random_state=3)
    >>> smile = face.render({6: 0.8, 12: 1.0, 25: 1.0}, pose=HeadPose(roll=3))
    >>> smile.frame.shape, smile.displacement.shape
    ((240, 320, 3), (240, 320, 2))
    """

    def __init__(
        self,
        image: np.ndarray,
        eyeballs: Canvas,
        origin: complex,
        axis: complex,
        anatomy: Anatomy,
        teeth_light: float,
        rng: np.random.Generator,
    ) -> None:
        self.pupil_distance = abs(axis)
        self._origin, self._axis, self._anatomy = origin, axis, anatomy
        self._teeth_light = teeth_light
        self._pixel = 1 / abs(axis)
        self.pupils = self.to_pixels([(-0.5, 0), (0.5, 0)])
        self._skin = _double(image)
        self._eye_grid, self._eyeballs = eyeballs, eyeballs.to_image()
        self._pulls = sample_pulls(anatomy, rng)
        self._wrinkles: Wrinkles | Creases = Wrinkles(anatomy, self._pixel, rng)
        self._manner = PLAIN_MANNER
        self._relief: Relief | None = None
        self._pixels = Grid.spanning(0j, image.shape[:2], 1.0).points
        self._warp_grid = Grid.between(-2 - 2.2j, 2 + 2.8j, min(1.8 * self._pixel, 1 / 24))

    @property
    def image(self) -> np.ndarray:
        return self._at_rest.frame

    def to_pixels(self, points: np.ndarray | list[tuple[float, float]]) -> np.ndarray:
        """Turn ``(x, y)`` in face units, in which the pupils are (±0.5, 0), into pixels at rest."""
        pixels = self._origin + self._axis * (np.asarray(points, float) @ [1, 1j])
        return np.stack([pixels.real, pixels.imag], axis=-1)

    def improvise(self, random_state: Seed = 0) -> "Face":
        """Return the same face with another way of moving, drawn from a wide range.

        The muscles, wrinkles, lids, lips and teeth all vary, and skin that bunches is shaded. Use a
        new one for each training sample, so that a model cannot learn one way by heart.
        """
        rng, face = check_generator(random_state), copy(self)
        vars(face).pop("_at_rest", None)  # a rendering belongs to one Face
        face._pulls = improvise_pulls(self._anatomy, rng)
        face._wrinkles = Creases(self._anatomy, self._pixel, rng)
        face._manner, face._relief = sample_manner(rng), Relief(self._warp_grid, rng)
        return face

    def render(
        self,
        action_units: Intensities | None = None,
        *,
        pose: HeadPose | None = None,
        blink: float = 0.0,
        gaze: tuple[float, float] = (0.0, 0.0),
    ) -> "Rendering":
        """Move the face.

        Parameters
        ----------
        action_units : dict, optional
            Number of a unit in `ACTION_UNITS` to its intensity, or to its intensities on the
            person's ``(left, right)``; their left is on the picture's right. 0 is at rest, 1 is a
            full posed expression, and 2 is the most allowed.
        pose : HeadPose, optional
            Movement of the head.
        blink : float, default=0
            Closure of both eyes, from 0 to 1.
        gaze : (float, float), default=(0, 0)
            A glance to the picture's right and downward, each from -1 to 1. 1 is about 30 degrees
            sideways, or 15 up or down.

        Returns
        -------
        Rendering
            The frame, free of noise, and its true motion.
        """
        if not isinstance(pose, HeadPose | None):
            raise SkferError(f"pose must be a HeadPose or None; got {pose!r}.")
        activation = Activation({} if action_units is None else action_units)
        check_number("blink", blink, 0, 1)
        glance = check_pair("gaze", gaze, "(x, y)")
        for share in glance:
            check_number("gaze", share, -1, 1)
        return Rendering(self, activation, pose or HeadPose(), float(blink), complex(*glance))

    @cached_property
    def _at_rest(self) -> "Rendering":
        return self.render()


def _double(image: np.ndarray) -> np.ndarray:
    """Add the half-pixel positions, so that a moved frame is about as sharp as a still one."""
    height, width = image.shape[:2]
    return cv2.warpAffine(
        image,
        2 * np.eye(2, 3),
        (2 * width - 1, 2 * height - 1),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )


class Rendering:
    """One frame of a face, from `Face.render`.

    Attributes
    ----------
    frame : ndarray of shape (H, W, 3), uint8
        The picture, in RGB.
    displacement : ndarray of shape (H, W, 2), float32
        The true flow from the face at rest to this frame.
    box : tuple of float
        ``(x, y, side)`` of an upright square around the face, in pixels.

    Examples
    --------
    >>> from skfer.datasets.synthetic import draw_face
    >>> face = draw_face()
    >>> flow = face.render({1: 0.5}).flow_to(face.render({1: 1.0}))
    >>> x, y = face.to_pixels([(0.25, -0.35)])[0].astype(int)
    >>> bool(flow[y, x, 1] < -1)  # the inner brow goes on rising
    True
    """

    def __init__(
        self, face: Face, activation: Activation, pose: HeadPose, blink: float, gaze: complex
    ) -> None:
        self._face, self._activation, self._blink, self._gaze = face, activation, blink, gaze
        factor, offset = in_plane_motion(pose)
        self._origin, self._axis = face._origin + face._axis * offset, face._axis * factor
        self._warp, self._shading = None, None
        self._teeth_shift = 0j
        if activation.sides or pose.yaw or pose.pitch:
            movement = skin_movement(face._warp_grid, face._pulls, activation)
            if face._relief:
                self._shading = face._relief.gain(movement)
            turning = turning_movement(face._warp_grid, face._anatomy, pose)
            movement += turning
            self._warp = SmoothWarp(face._warp_grid, movement)
            mouth = face._warp_grid.to_cells(np.array([1j * face._anatomy.mouth_y]))
            self._teeth_shift = complex(look_up(turning, mouth)[0])
        self._trace_and_paint()

    @cached_property
    def displacement(self) -> np.ndarray:
        return self._face._at_rest.flow_to(self)

    @property
    def box(self) -> tuple[float, float, float]:
        left, right = CROP_PUPILS
        middle = np.array([[(0.5 + 0.5j - (left + right) / 2) / (right - left)]], np.complex64)
        centre, side = complex(self._place(middle)[0, 0]), abs(self._axis / (right - left))
        return centre.real - side / 2, centre.imag - side / 2, side

    def flow_to(self, other: "Rendering") -> np.ndarray:
        """The true flow from this frame to another of the same face.

        Returns
        -------
        ndarray of shape (H, W, 2), float32
            ``(u, v)`` such that ``self.frame[y, x] ≈ other.frame[y + v, x + u]``. A point that
            the other frame hides, such as an eye under its lid, has the motion it really made.
        """
        if not isinstance(other, Rendering) or other._face is not self._face:
            raise SkferError(f"other must be a Rendering of the same Face; got {other!r}.")
        points, anatomy, manner = self._sources.copy(), self._face._anatomy, self._face._manner
        skin = self._layers == _SKIN
        eyes, mouth = near_eyes(points) & skin, near_mouth(points, anatomy) & skin
        lids = other._slide_lids(points.real[eyes])
        points.imag[eyes] = lids.forward(points.imag[eyes])
        lips = slide_lips(points.real[mouth], anatomy, manner, other._activation)
        points.imag[mouth] = lips.forward(points.imag[mouth])
        points.imag[self._layers == _JAW] += jaw_drop(manner, other._activation)
        eyeballs = self._layers == _EYEBALL
        points[eyeballs] = turn_eyeballs(points[eyeballs], other._gaze)
        places = other._place(points)
        if manner.rigid_teeth:
            bone = self._layers >= _SKULL
            places[bone] = other._origin + other._axis * (points[bone] + other._teeth_shift)
        return as_pairs(places - self._face._pixels)

    def _slide_lids(self, x: np.ndarray) -> Slide:
        face = self._face
        return slide_lids(x, face._anatomy, face._manner, self._activation, self._blink, self._gaze)

    def _place(self, points: np.ndarray) -> np.ndarray:
        return self._origin + self._axis * (self._warp.forward(points) if self._warp else points)

    def _trace_and_paint(self) -> None:
        """Follow each pixel back to where it rests, undoing the steps of `flow_to` in reverse."""
        face, activation, anatomy = self._face, self._activation, self._face._anatomy
        points = unwarped = (face._pixels - self._origin) * (1 / self._axis)
        if self._warp:
            points = self._warp.backward(points)
        self._sources = points.copy()
        self._layers = np.full(points.shape, _SKIN, np.uint8)

        eyes = np.nonzero(near_eyes(points))
        lids = self._slide_lids(points.real[eyes])
        self._sources.imag[eyes] = lids.backward(points.imag[eyes])
        if activation.sides:
            mouth = np.nonzero(near_mouth(points, anatomy))
            lips = slide_lips(points.real[mouth], anatomy, face._manner, activation)
            self._sources.imag[mouth] = lips.backward(points.imag[mouth])

        self.frame = look_up(face._skin, 2 * face._origin + 2 * face._axis * self._sources)
        if activation.sides:
            gain = face._wrinkles.gain(self._sources, activation)
            if self._shading is not None:
                gain *= look_up(self._shading, face._warp_grid.to_cells(self._sources))
            self.frame = cv2.multiply(self.frame, cv2.merge([gain] * 3), dtype=cv2.CV_8U)
            behind = unwarped - self._teeth_shift if face._manner.rigid_teeth else points
            self._show_mouth(points, behind, mouth, lips)
        self._show_eyeballs(points, eyes, lids)

    def _show_eyeballs(self, points: np.ndarray, near: _Pixels, lids: Slide) -> None:
        face = self._face
        pixels, cover = self._within(lids, points, near)
        sources = turn_eyeballs(points[pixels], self._gaze, undo=True)
        colours = look_up(face._eyeballs, face._eye_grid.to_cells(sources))
        self._show(pixels, cover, colours, sources, np.full(len(cover), _EYEBALL))

    def _show_mouth(
        self, points: np.ndarray, behind: np.ndarray, near: _Pixels, lips: Slide
    ) -> None:
        face, jaw = self._face, jaw_drop(self._face._manner, self._activation)
        pixels, cover = self._within(lips, points, near)
        colours, on_jaw = mouth_interior(
            behind[pixels], face._anatomy, face._manner, jaw, face._pixel
        )
        # Little light gets in between lips that have barely parted.
        is_open = lips.cover(points.imag[near], face._pixel) > 0
        top, bottom = lips.upper_edge[is_open], lips.lower_edge[is_open]
        gap, y = bottom - top, points.imag[pixels]
        light = max(face._teeth_light, face._manner.least_light)
        colours *= light * (0.35 + 0.65 * ramp(gap, 0.02, 0.12))[:, None]
        shadow = np.maximum(ramp(y - top, 0.05, 0.0), 0.6 * ramp(bottom - y, 0.04, 0.0))
        colours *= (1 - face._manner.lip_shadow * shadow)[:, None]
        sources = behind[pixels] - 1j * jaw * on_jaw
        self._show(pixels, cover, colours, sources, np.where(on_jaw, _JAW, _SKULL))

    def _within(
        self, opening: Slide, points: np.ndarray, near: _Pixels
    ) -> tuple[_Pixels, np.ndarray]:
        cover = opening.cover(points.imag[near], self._face._pixel)
        return _select(near, cover > 0), cover[cover > 0]

    def _show(
        self,
        pixels: _Pixels,
        cover: np.ndarray,
        colours: np.ndarray,
        sources: np.ndarray,
        layers: np.ndarray,
    ) -> None:
        """Blend in what lies behind the skin. A pixel moves with whichever fills most of it."""
        skin = self.frame[pixels].astype(np.float32)
        self.frame[pixels] = to_bytes(skin + (colours - skin) * cover[:, None])
        behind = cover > 0.5
        self._sources[_select(pixels, behind)] = sources[behind]
        self._layers[_select(pixels, behind)] = layers[behind]


def _select(pixels: _Pixels, chosen: np.ndarray) -> _Pixels:
    return tuple(index[chosen] for index in pixels)
