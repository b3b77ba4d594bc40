"""Finding, following, unwrapping and cropping faces."""

from skfer.faces._cropper import FaceCropper
from skfer.faces._detectors import locate_face
from skfer.faces._landmarks import CROP_PUPILS, PUPIL_DISTANCE
from skfer.faces._mesh import MEAN_MESH, Face
from skfer.faces._movement import MovementMeter
from skfer.faces._search import find_faces
from skfer.faces._unwrap import mirrored, shared_mirroring

__all__ = [
    "CROP_PUPILS",
    "MEAN_MESH",
    "PUPIL_DISTANCE",
    "Face",
    "FaceCropper",
    "MovementMeter",
    "find_faces",
    "locate_face",
    "mirrored",
    "shared_mirroring",
]
