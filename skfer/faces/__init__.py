"""Finding, following, unwrapping and cropping faces.

Users need `FaceCropper`, `find_faces`, `Face` and `locate_face`. The rest serves skfer's other
packages.
"""

from skfer.faces._crop import OpenClip, Sighting
from skfer.faces._cropper import FaceCropper
from skfer.faces._detectors import MeshDetector, locate_face
from skfer.faces._geometry import Pyramid
from skfer.faces._key_frames import KeyFrameSpotter
from skfer.faces._landmarks import CROP_PUPILS, PUPIL_DISTANCE
from skfer.faces._mesh import MEAN_MESH, Face
from skfer.faces._mesh_follower import MeshFollower
from skfer.faces._movement import MovementMeter, SkinMotion
from skfer.faces._search import find_faces
from skfer.faces._unwrap import mirrored, mirrored_alike, shared_mirroring, still_crop

__all__ = [
    "CROP_PUPILS",
    "MEAN_MESH",
    "PUPIL_DISTANCE",
    "Face",
    "FaceCropper",
    "KeyFrameSpotter",
    "MeshDetector",
    "MeshFollower",
    "MovementMeter",
    "OpenClip",
    "Pyramid",
    "Sighting",
    "SkinMotion",
    "find_faces",
    "locate_face",
    "mirrored",
    "mirrored_alike",
    "shared_mirroring",
    "still_crop",
]
