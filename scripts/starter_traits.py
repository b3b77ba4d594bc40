"""Traits that the London people seldom have, drawn onto still crops: age, glasses, beards, covers.

A model of one photograph has no other way to learn that a lined face may be at rest.
"""

import cv2
import numpy as np

from skfer.faces import MEAN_MESH
from skfer.faces._unwrap import mean_surface

SIZE = 128
_Y, _X = (np.mgrid[:SIZE, :SIZE].astype(np.float32) + 0.5) / SIZE
_SIDES = (-1, 129, 61, 55), (1, 358, 291, 285)  # With the nose wing, mouth corner and inner brow.
COVERS = "mouth", "eyes"
_LIPS = [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91]


def with_traits(crops, shapes, rng):
    """The crops and meshes of one person, who is given the same new traits in each."""
    seed, changed = rng.integers(2**32), []
    for crop, shape in zip(crops, shapes, strict=True):
        own = np.random.default_rng(seed)
        grey, points = crop.astype(np.float32), shape[:, :2]
        for chance, trait in (0.5, _lines), (0.2, _beard), (0.2, _glasses), (0.6, _shading):
            if own.uniform() < chance:
                grey *= trait(points, own)
        changed.append(_reshaped(grey.clip(0, 255).astype(np.uint8), shape, own))
    return tuple(map(np.array, zip(*changed, strict=True)))


def with_cover(crop, shape, kind, rng):
    """A crop with something like a hand or a mask over the mouth, or over the eyes."""
    middle = shape[[0, 17], :2].mean(axis=0) if kind == "mouth" else np.array([0.5, 0.33])
    width, height = rng.uniform((0.26, 0.13), (0.6, 0.3))
    x, y = middle + rng.normal(0, (0.25 * (width - 0.2), 0.25 * (height - 0.08)))
    turned = (_X - x + 1j * (_Y - y)) * np.exp(1j * rng.normal(0, 0.35))
    power = rng.uniform(2, 4)
    inside = np.abs(turned.real / width) ** power + np.abs(turned.imag / height) ** power
    tone = np.median(crop[48:80, 32:96]) * rng.lognormal(0, rng.choice([0.15, 0.7]))
    along = (turned * np.exp(1j * rng.choice([0, rng.uniform(0, np.pi)]))).imag
    fingers = np.cos(np.pi * along / rng.uniform(0.06, 0.14) + rng.uniform(0, np.pi)) ** 20
    folds = cv2.resize(rng.normal(0, 0.06, (6, 6)), crop.shape, interpolation=cv2.INTER_CUBIC)
    surface = tone * (1 + folds - rng.uniform(0, 0.45) * fingers - rng.uniform(0, 0.2) * inside)
    surface = cv2.GaussianBlur(surface + rng.normal(0, rng.uniform(1, 4), crop.shape), (0, 0), 0.8)
    share = cv2.GaussianBlur(np.float32(inside < 1), (0, 0), rng.uniform(0.6, 1.5))
    return (crop + share * (surface - crop)).clip(0, 255).astype(np.uint8)


def _stroke(canvas, points, strength, thickness=1):
    """A smooth curve through three points, or a closed line through more."""
    points = np.array(points)
    if len(points) == 3:
        points = np.polyval(np.polyfit([0, 0.5, 1], points, 2), np.linspace(0, 1, 9)[:, None])
    pixels = np.rint(16 * (SIZE * points - 0.5)).astype(np.int32)
    cv2.polylines(canvas, [pixels], False, int(255 * strength), thickness, cv2.LINE_AA, 4)


def _lines(points, rng):
    """The folds of age: beside the mouth, under the eyes, on the forehead and between the brows."""
    canvas = np.zeros((SIZE, SIZE), np.uint8)
    folds, jowls, bags, forehead, frown = rng.uniform(0, 1, 5) ** [0.7, 2, 1, 1.5, 2]
    reach, drop, sag = rng.uniform(0.025, 0.07), rng.uniform(-0.03, 0.07), rng.uniform(0.4, 0.45)
    for side, wing, corner, brow in _SIDES:
        start, mouth = points[wing], points[corner]
        end = mouth + np.array([side * reach, drop])
        _stroke(canvas, [start, (start + end) / 2 + [side * 0.018, -0.005], end], folds, 2)
        _stroke(canvas, mouth + np.array([[0, 0], [0.018, 0.04], [0.022, 0.1]]) * [side, 1], jowls)
        bag = np.array([[0.1, 0.385], [0.18, sag], [0.27, sag - 0.02]]) * [side, 1] + [0.5, 0]
        _stroke(canvas, bag, bags, 2)
        _stroke(
            canvas, [(0.5 + side * 0.03, points[brow, 1] - up) for up in (0, 0.04, 0.08)], frown
        )
    for height in rng.uniform(0.02, 0.15, 3):
        _stroke(canvas, [(0.25, height + 0.01), (0.5, height), (0.75, height + 0.01)], forehead)
    groove = cv2.GaussianBlur(canvas.astype(np.float32) / 255, (0, 0), rng.uniform(0.7, 1.8))
    ridge = np.roll(cv2.GaussianBlur(groove, (0, 0), 2), 3, axis=0)
    return 1 - rng.uniform(0.15, 0.45) * (groove - 0.5 * ridge)


def _beard(points, rng):
    nose, mouth = points[2, 1], points[[0, 17], 1].mean()
    across = np.abs(_X - 0.5)
    moustache = (nose + 0.015 + 2 * across**2 < _Y) & (mouth > _Y) & (across < 0.17)
    chin = (mouth - rng.uniform(0, 1) * across < _Y) & (across < rng.choice([0, 0.17, 0.4, 0.4]))
    hair = (moustache | chin).astype(np.float32)
    cv2.fillPoly(hair, [np.rint(SIZE * points[_LIPS]).astype(np.int32)], 0)
    grain = cv2.GaussianBlur(rng.standard_normal(hair.shape, np.float32), (0, 0), 0.5, sigmaY=1)
    hair = cv2.GaussianBlur(hair, (0, 0), rng.uniform(1, 3))
    return 1 - hair * rng.uniform(-0.2, 0.6) * (1 + 0.6 * grain)


def _glasses(points, rng):
    canvas, turns = np.zeros((SIZE, SIZE), np.uint8), np.linspace(0, 2 * np.pi, 33)
    width, height, middle = rng.uniform((0.12, 0.06, 0.345), (0.165, 0.13, 0.4))
    circle, thickness = np.c_[np.cos(turns), np.sin(turns)], int(rng.integers(1, 4))
    rim = np.sign(circle) * np.abs(circle) ** rng.uniform(0.45, 1) * [width, height]
    for side in (-1, 1):
        _stroke(canvas, rim + np.array([0.5 + side * 0.2, middle]), 1, thickness)
        for inner, outer in (0, 0.2 - width), (0.2 + width, 0.45):
            _stroke(canvas, [(0.5 + side * x, middle - height / 2) for x in (inner, outer)], 1, 2)
    return 1 - rng.uniform(-0.3, 0.85) * cv2.GaussianBlur(canvas / np.float32(255), (0, 0), 0.6)


def _shading(points, rng):
    """Light from above or from one side, on the mean face's relief."""
    depth = cv2.resize(mean_surface().cells[..., 2], (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    depth = cv2.GaussianBlur(depth, (0, 0), 2)
    down, across = np.arctan(SIZE * np.array(np.gradient(depth)))
    return np.exp(rng.normal(0, 0.25) * across - rng.normal(0.15, 0.25) * down)


def _reshaped(crop, shape, rng):
    """Another build: a smooth warp of the crop and its mesh, alike on both sides."""
    field = sum(
        cv2.resize(
            rng.normal(0, spread, (cells, cells, 2)), (SIZE, SIZE), None, 0, 0, cv2.INTER_CUBIC
        )
        for cells, spread in ((4, 0.012), (9, 0.004))
    )
    field = ((field + field[:, ::-1] * [-1, 1]) / np.sqrt(2)).astype(np.float32)
    places = SIZE * (np.dstack([_X, _Y]) - field) - 0.5
    columns, rows = (SIZE * MEAN_MESH[:, :2]).astype(int).clip(0, SIZE - 1).T
    moved = shape + np.c_[field[rows, columns], np.zeros(len(shape))]
    return cv2.remap(crop, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), moved
