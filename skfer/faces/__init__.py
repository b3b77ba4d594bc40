"""Finding, following, unwrapping and cropping faces.

Users need `FaceCropper`, `find_faces`, `Face` and `locate_face`. The rest serves skfer's other
packages.
"""

from skfer import _opencv  # noqa: F401 (first, since it explains a damaged OpenCV)
from skfer.faces._crop import OpenClip, Sighting
from skfer.faces._cropper import FaceCropper
from skfer.faces._detectors import MeshDetector, locate_face
from skfer.faces._geometry import Pyramid, center_of, side_of, square_pose
from skfer.faces._head import Head
from skfer.faces._head_flow import Leftover, leftover_of
from skfer.faces._landmarks import CROP_PUPILS, PUPIL_DISTANCE
from skfer.faces._light import exposure, normalize_contrast
from skfer.faces._mesh import MEAN_MESH, Face, fit_mesh, moved
from skfer.faces._mesh_follower import MeshFollower, RestingFace, degrees_between
from skfer.faces._movement import MovementMeter, SkinMotion
from skfer.faces._regions import correlation
from skfer.faces._search import EVERY_SWEEP, QUICK_SWEEPS, find_faces, search
from skfer.faces._unwrap import Skin, mirrored, mirrored_alike, shared_mirroring, still_crop

__all__ = [
    "CROP_PUPILS",
    "EVERY_SWEEP",
    "MEAN_MESH",
    "PUPIL_DISTANCE",
    "QUICK_SWEEPS",
    "Face",
    "FaceCropper",
    "Head",
    "Leftover",
    "MeshDetector",
    "MeshFollower",
    "MovementMeter",
    "OpenClip",
    "Pyramid",
    "RestingFace",
    "Sighting",
    "Skin",
    "SkinMotion",
    "center_of",
    "correlation",
    "degrees_between",
    "exposure",
    "find_faces",
    "fit_mesh",
    "leftover_of",
    "locate_face",
    "mirrored",
    "mirrored_alike",
    "moved",
    "normalize_contrast",
    "search",
    "shared_mirroring",
    "side_of",
    "square_pose",
    "still_crop",
]
