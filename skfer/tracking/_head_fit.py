"""Parting a face's flow into its head's motion and its skin's."""

import numpy as np

from skfer.faces._regions import EYE_COVER, FACE, SIZE, X, Y
from skfer.tracking._head_shape import RIGID_FLOWS, bell
from skfer.tracking._kernels import fit_fields, fit_head_motion

# The flow is smooth, so every other pixel each way says as much as all of them. Half of those are
# enough for the head's few numbers, and come first.
_ROW, _COLUMN = np.indices(FACE.shape)
_SKIN = FACE & (EYE_COVER < 0.5) & (_ROW % 2 == 0)
_FITTED, _OTHERS = (np.flatnonzero(_SKIN & (phase == (_ROW + _COLUMN) % 4)) for phase in (0, 2))
POINT_INDEX = np.concatenate([_FITTED, _OTHERS])
POINTS = np.unravel_index(POINT_INDEX, FACE.shape)
_RIGIDITY = np.interp(Y.flat[_FITTED], [0.2, 0.3, 0.6, 0.7], [0.5, 1, 1, 0.25]).astype(np.float32)

# Rough shapes of the large expressions, as u and v. Each would pass for a nod if it were not
# fitted beside the head's motion.
_LEFT, _RIGHT = (bell(x, 0.7, 0.1, 0.11) for x in (0.17, -0.17))
_SMILE = [(_LEFT - _RIGHT, 0 * X), (0 * X, _LEFT + _RIGHT)]
_BROWS = 0 * X, bell(0.15, 0.22, 0.13, 0.07) + bell(-0.15, 0.22, 0.13, 0.07)
_JAW = 0 * X, np.interp(Y, [0.7, 0.84], [0, 1]) * bell(0, 0.9, 0.22, 1)


def _fields_and_products(shapes: list) -> tuple[np.ndarray, np.ndarray]:
    expressive = np.moveaxis(np.array(shapes, np.float32), 1, -1)
    flows = np.concatenate([RIGID_FLOWS, expressive]).reshape(-1, SIZE * SIZE, 2)
    products = np.einsum("ipc,jpc->ijp", flows[:, _FITTED], flows[:, _FITTED])
    fields = flows[:, POINT_INDEX].reshape(len(flows), -1)
    return fields.copy(), products[np.triu_indices(len(flows))].copy()


# Each shape makes the fit of a still face noisier, so measuring allows only for smiles.
_FOR_MEASURING = _fields_and_products(_SMILE)
_FOR_UNDOING = _fields_and_products([*_SMILE, _BROWS, _JAW])


def split_flow(flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of `RIGID_FLOWS`, and the flow that they leave at `POINTS`, in face widths."""
    return fit_head_motion(flow, POINT_INDEX, *_FOR_MEASURING, _RIGIDITY, len(RIGID_FLOWS))


def head_to_undo(head: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """A head fitted again, so that undoing it takes less of a strong expression away."""
    return head + fit_fields(*_FOR_UNDOING, skin, _RIGIDITY)[: len(head)]
